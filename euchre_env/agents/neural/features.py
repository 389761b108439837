"""A view as the built-in networks see it, with the game's symmetries taken out.

Suits are put in a canonical order: trump, then the rest by what the seat holds. Before trump is
made, the suit on offer stands in for it. Within a suit, a card's slot is its rank among the cards
still in play, so a king is an ace once the ace has gone. The network's outputs use the same slots.

Saved weights depend on every entry here: a change needs a new encoder name.
"""

from functools import cache
from typing import Any, TypeAlias

import numpy as np

from euchre_env.engine import Array, Rules
from euchre_env.engine.core.bits import count, first
from euchre_env.engine.core.cards import (
    ALONE,
    BEATEN_BY,
    CALL,
    NONE,
    NUM_CARDS,
    PARTNER,
    PASS,
    PLACE,
    POWER,
    RANKING,
    SUIT_CARDS,
    SUIT_OF,
    next_suit,
)
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.knowledge import dealers_upcard, own_cards, unseen_cards
from euchre_env.engine.core.layout import Layout, Offsets, Section
from euchre_env.engine.core.moves import active_seats, legal_moves
from euchre_env.engine.core.observation import write_roles
from euchre_env.engine.core.seats import clockwise
from euchre_env.engine.core.state import HAND_OVER, ORDER_UP, PLAY, RulesRecord, State

Canonical: TypeAlias = Any  # where one view's suits and cards go
CANONICAL = np.dtype(
    [("trump", "i8"), ("suit", "i8", 4), ("holding", "i8", 4), ("slot", "i8", NUM_CARDS)]
)
SCORE_MARK = 0.5  # many are set at once, so each counts for less than a card does
LENGTHS = 4  # a suit's length is 0, 1, 2, or 3 and more


def new_canon() -> Canonical:
    return np.zeros(1, CANONICAL)[0]


@cache
def feature_layout(rules: Rules) -> Layout:
    slots, seats, ranks = rules.deck_size + 1, rules.seats, rules.deck_size // 4
    kitty, table = (0, slots) if rules.piles else (1, 0)
    return Layout(
        Section("mine", slots, "the cards that the seat can play, now or later"),
        Section("unseen", slots, "the cards that it has not seen"),
        Section("winners", slots, "its legal cards that would take the trick over"),
        Section("upcard", kitty * (ranks + 1), "the up card, while on offer or with the dealer"),
        Section("table", 3 * table, "its face-up cards, the opponent's, and those that cover one"),
        Section("length", 4 * LENGTHS, "by suit, how many cards it holds"),
        Section("out", 4, "by suit, how many are unseen"),
        Section("next", 4, "the other suit of trump's colour"),
        Section("upcard_suit", kitty * 4, "the up card's suit"),
        Section("upcard_rank", kitty * ranks, "the up card's rank"),
        Section("voids", seats * 4, "by seat and suit, whether it has shown out"),
        Section("played", seats * 4, "by seat and suit, how many cards it has played"),
        Section("height", seats * 4, "by seat and suit, how high the last of them was"),
        Section("led", seats * 4, "by seat and suit, whether it has led the suit"),
        Section("led_suit", 4, "the suit to follow"),
        Section("best_suit", 4, "the suit of the winning card"),
        Section("threats", 3, "how many unseen cards of its suit beat it: 0, 1, or more"),
        Section("winning", seats, "the seat that played it"),
        Section("to_play", seats, "how many seats are yet to play after this one"),
        Section("phase", HAND_OVER, "the kind of decision"),
        Section("dealer", seats, "the dealer"),
        Section("maker", seats, "the maker"),
        Section("alone", seats, "the seats playing alone"),
        Section("picked_up", kitty, "whether the dealer took the up card"),
        Section("tricks", rules.teams * rules.tricks, "by team, how many tricks it has"),
    )


def score_size(rules: Rules) -> int:
    """For each team, a mark for each number of points short of the preset's longest match."""
    return rules.teams * (31 if rules.piles else 10)


def critic_layout(rules: Rules) -> Layout:
    slots = rules.deck_size + 1
    return Layout(
        Section("hands", (rules.seats - 1) * slots, "the other seats' hands"),
        Section("face_down", 2 * slots if rules.piles else 0, "by seat, its face-down cards"),
        Section("lengths", (rules.seats - 1) * 4, "by other seat and suit, how many cards it has"),
        Section(
            "tricks", 2 * (rules.tricks + 1), "by side, the makers' tricks if played double-dummy"
        ),
        Section("rewards", rules.teams, "by team, the reward if played double-dummy"),
    )


@compiled
def write_score(rules: RulesRecord, start: int, end: int, view: State, row: Array) -> None:
    """Fill that part of the row: by team, whether it needs at most 0, 1, 2... points."""
    marks = (end - start) // rules.teams
    for team in range(rules.teams):
        own = start + clockwise(rules.team[view.viewer], team, rules.teams) * marks
        for needed in range(max(rules.target - view.score[team], 0), marks):
            row[own + needed] = SCORE_MARK


@compiled
def canonicalise(rules: RulesRecord, view: State, canon: Canonical) -> None:
    trump = canon.trump = suit_in_question(rules, view)
    mine, live = own_cards(view), live_cards(rules, view)
    for suit in range(4):
        # Longer suits sort first, and then those with higher cards.
        holding, place = count(mine & SUIT_CARDS[trump, suit]) << 9, 0
        for card in RANKING[trump, suit]:
            if card != NONE and live >> card & 1:
                canon.slot[card] = place
                holding |= (mine >> card & 1) << (8 - place)
                place += 1
        tie_break = (place << 2) + (suit ^ trump)
        canon.holding[suit] = 1 << 30 if suit == trump else (holding << 6) + tie_break
    for suit in range(4):
        order = 0
        for other in range(4):
            order += canon.holding[other] > canon.holding[suit]
        canon.suit[suit] = order
    while live:
        order = canon.suit[SUIT_OF[trump, first(live)]]
        canon.slot[first(live)] += order * (rules.deck_size // 4) + (order > 0)
        live &= live - 1


@compiled
def live_cards(rules: RulesRecord, view: State) -> int:
    """Those that have slots, as they may yet be played for all that the viewer knows."""
    shown = own_cards(view) | view.face_up[0] | view.face_up[1] | upcard_due(view)
    return shown | unseen_cards(rules, view)


@compiled
def write_slots(rules: RulesRecord, view: State, canon: Canonical, row: Array) -> None:
    live = live_cards(rules, view)
    for card in range(NUM_CARDS):
        row[card] = canon.slot[card] if live >> card & 1 else NONE


@compiled
def suit_in_question(rules: RulesRecord, view: State) -> int:
    """Trump, or else the suit that the seat could call with the most and highest trumps."""
    if view.trump != NONE:
        return view.trump
    choice, best = 0, -1
    for suit in range(4):
        trumps, total = own_cards(view) & SUIT_CARDS[suit, suit], 0
        while trumps:
            total += POWER[suit, first(trumps)]
            trumps &= trumps - 1
        if legal_moves(rules, view) >> (CALL + suit) & 1 and total > best:
            choice, best = suit, total
    return choice


@compiled
def upcard_due(view: State) -> int:
    """The up card, as a mask, while it is on offer or in the dealer's hand."""
    return 1 << view.upcard if view.phase == ORDER_UP else dealers_upcard(view)


@compiled
def mark_slots(row: Array, start: int, canon: Canonical, cards: int) -> None:
    while cards:
        row[start + canon.slot[first(cards)]] = 1
        cards &= cards - 1


@compiled
def write_cards(rules: RulesRecord, at: Offsets, view: State, canon: Canonical, row: Array) -> None:
    trump, mine, unseen = canon.trump, own_cards(view), unseen_cards(rules, view)
    if view.phase == ORDER_UP and view.viewer == view.dealer:
        mine |= 1 << view.upcard
    mark_slots(row, at.mine, canon, mine)
    mark_slots(row, at.unseen, canon, unseen)
    for suit in range(4):
        order, cards = canon.suit[suit], SUIT_CARDS[trump, suit]
        row[at.length + order * LENGTHS + min(count(mine & cards), LENGTHS - 1)] = 1
        row[at.out + order] = count(unseen & cards) / 4
    row[at.next + canon.suit[next_suit(trump)]] = 1
    if view.upcard != NONE:
        mark_slots(row, at.upcard, canon, upcard_due(view))
        row[at.upcard_suit + canon.suit[view.upcard & 3]] = 1
        row[at.upcard_rank + count(rules.deck & (1 << view.upcard) - 1) // 4] = 1
        row[at.picked_up] = view.picked_up
    if rules.piles:
        slots = rules.deck_size + 1
        for seat in range(2):
            mark_slots(row, at.table + (seat ^ view.viewer) * slots, canon, view.face_up[seat])
            for top in view.tops[seat]:
                mark_slots(row, at.table + 2 * slots, canon, view.face_up[seat] & 1 << top)


@compiled
def write_plays(rules: RulesRecord, at: Offsets, view: State, canon: Canonical, row: Array) -> None:
    if view.phase != PLAY:
        return
    trump, players, to_play = canon.trump, active_seats(rules, view), 0
    for move in range(view.first_play, view.move_count):
        card, seat = view.moves[move], view.movers[move]
        cell = clockwise(view.viewer, seat, rules.seats) * 4 + canon.suit[SUIT_OF[trump, card]]
        row[at.played + cell] += 0.5
        row[at.height + cell] = 1 - PLACE[trump, card] / 8
        if to_play == 0:
            row[at.led + cell], to_play = 1, players
        to_play -= 1
    for seat in range(rules.seats):
        start = at.voids + clockwise(view.viewer, seat, rules.seats) * 4
        for suit in range(4):
            row[start + canon.suit[suit]] = view.voids[seat] & SUIT_CARDS[trump, suit] != 0
    row[at.to_play + players - view.trick_size - 1] = 1
    if view.trick_size:
        higher, suit = BEATEN_BY[trump, view.best_card], SUIT_OF[trump, view.best_card]
        threats = (unseen_cards(rules, view) | upcard_due(view)) & ~own_cards(view) & higher
        mark_slots(row, at.winners, canon, legal_moves(rules, view) & higher)
        row[at.led_suit + canon.suit[view.led_suit]] = 1
        row[at.best_suit + canon.suit[suit]] = 1
        row[at.threats + min(count(threats & SUIT_CARDS[trump, suit]), 2)] = 1
        row[at.winning + clockwise(view.viewer, view.best_seat, rules.seats)] = 1


@compiled
def write_contract(rules: RulesRecord, at: Offsets, view: State, row: Array) -> None:
    write_roles(rules, at, view, row)
    if view.maker == NONE:
        return
    for team in range(rules.teams):
        place = clockwise(rules.team[view.viewer], team, rules.teams)
        row[at.tricks + place * rules.tricks + view.tricks[team]] = 1


@compiled
def write_actions(rules: RulesRecord, view: State, canon: Canonical, actions: Array) -> None:
    legal, bids = legal_moves(rules, view), rules.deck_size + 1
    while legal:
        action = first(legal)
        legal &= legal - 1
        if action < PASS:
            actions[canon.slot[action]] = action
        elif action in (PASS, ALONE, PARTNER):
            actions[bids + action - PASS] = action
        else:
            actions[bids + 1 + canon.suit[action - CALL]] = action
