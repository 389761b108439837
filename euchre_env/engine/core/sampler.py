"""Deals that fit a view, each as likely as any other.

The unseen cards go to holders: other hands, the dealer's discard, face-down places and the kitty.
A holder draws among the cards it may have. Earlier holders may have left it few or many of those,
which would favour some deals, so each draw is out of the most there could be, and the whole attempt
starts again if it falls past those that are left. Every fitting deal then has the same chance.
"""

import numpy as np

from euchre_env.engine.core.bits import count, first, nth
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.knowledge import dealers_upcard, unseen_cards
from euchre_env.engine.core.rng import below, fork
from euchre_env.engine.core.state import (
    MAX_SEATS,
    PILES,
    PLAY,
    Array,
    RulesRecord,
    State,
    new_states,
)

# Holders are numbered: the seats, then these.
DISCARD_PLACE = MAX_SEATS
KITTY = DISCARD_PLACE + 1
FACE_DOWN = KITTY + 1  # plus seat * PILES + pile
HOLDERS = FACE_DOWN + 2 * PILES

HOLDER = np.dtype([("number", "i8"), ("size", "i8"), ("allowed", "i8"), ("most", "i8")])


def sample_states(rules: RulesRecord, views: Array, count: int, key: int) -> Array:
    """`count` complete states that fit the first view, then as many for the next, and so on."""
    states = new_states(count * len(views))
    _sample(rules, views, count, key, np.zeros(HOLDERS + 1, HOLDER), states)
    return states


@kernel
def _sample(
    rules: RulesRecord, views: Array, count: int, key: int, holders: Array, states: Array
) -> None:
    for row in range(len(views)):
        pool, used = list_holders(rules, views[row], holders)
        for sample in range(row * count, (row + 1) * count):
            attempt = 0
            while True:
                states[sample] = views[row]
                if try_deal(states[sample], holders[:used], pool, fork(fork(key, sample), attempt)):
                    break
                attempt += 1
            states[sample].key = fork(key, -1 - sample)


@compiled
def list_holders(rules: RulesRecord, view: State, holders: Array) -> tuple[int, int]:
    """Fill `holders`, the choosiest first. Return the cards to deal and the number of holders."""
    unseen = unseen_cards(rules, view)
    upcard = 0 if view.viewer == view.dealer else dealers_upcard(view)
    pool, used = unseen | upcard, 0
    spare = count(pool)
    for number in range(HOLDERS):
        size, allowed = 0, unseen
        if number < rules.seats and number != view.viewer:
            size = view.hand_sizes[number]
            allowed = (pool if number == view.dealer else unseen) & ~view.voids[number]
        elif number == DISCARD_PLACE:
            size = int(view.picked_up and view.phase >= PLAY and view.discard == NONE)
            allowed = pool if rules.discard_upcard else unseen
        elif number >= FACE_DOWN and rules.piles:
            seat, pile = divmod(number - FACE_DOWN, PILES)
            size = int(view.bottoms[seat, pile] == NONE)
        used = add_holder(holders, used, number, size, allowed)
        spare -= size
    used = add_holder(holders, used, KITTY, spare, unseen)

    dealt = 0
    for index in range(used):
        holder = holders[index]
        holder.most = count(holder.allowed)
        for earlier in range(index):
            if not holders[earlier].allowed & ~holder.allowed:
                holder.most -= holders[earlier].size
        holder.most = min(holder.most, count(pool) - dealt)
        dealt += holder.size
    return pool, used


@compiled
def add_holder(holders: Array, used: int, number: int, size: int, allowed: int) -> int:
    """Insert a holder that is due any cards, in order of choice, and return the new length."""
    if size == 0:
        return used
    index = used
    while index and count(holders[index - 1].allowed) > count(allowed):
        holders[index] = holders[index - 1]
        index -= 1
    holders[index].number, holders[index].size, holders[index].allowed = number, size, allowed
    return used + 1


@compiled
def try_deal(state: State, holders: Array, pool: int, key: int) -> bool:
    for index in range(len(holders)):
        holder, cards = holders[index], 0
        for drawn in range(holder.size):
            place = below(fork(key, count(pool)), holder.most - drawn)
            if place >= count(pool & holder.allowed):
                return False
            cards |= 1 << nth(pool & holder.allowed, place)
            pool &= ~cards
        if holder.number < MAX_SEATS:
            state.hands[holder.number] = cards
        elif holder.number == DISCARD_PLACE:
            state.discard = state.moves[state.first_play - 1] = first(cards)
        elif holder.number >= FACE_DOWN:
            seat, pile = divmod(holder.number - FACE_DOWN, PILES)
            state.bottoms[seat, pile] = first(cards)
    return True
