"""How many tricks the makers take when every card is known and both sides play their best.

The search asks yes-or-no questions ("can they take three?"), so the first move that works ends a
node. For speed it renumbers the cards: each suit gets a lane of bits, a higher bit is a stronger
card, and trumps have the top lane. A card is then one bit, and comparing two is comparing integers.
"""

from typing import Any, TypeAlias

import numpy as np

from euchre_env.engine.bits import count, first, last
from euchre_env.engine.cards import NUM_CARDS, PLACE, SUIT_OF
from euchre_env.engine.endings import NO_SHAPE, recall, remember, shared_endings
from euchre_env.engine.jit import compiled
from euchre_env.engine.moves import active_seats
from euchre_env.engine.seats import is_making, next_active
from euchre_env.engine.state import MAX_SEATS, Array, RulesRecord, State

LANE = 0x1FF  # nine trumps at most, and the lanes start 16 bits apart
TRUMP_SHIFT = 48
TRUMPS = LANE << TRUMP_SHIFT
LANE_STARTS = 0x0001_0001_0001_0001
EVERY_GOAL = (1 << 13) - 2  # a mask of trick counts, from 1 to 12

# [trump, card]: the card's bit. `suit ^ trump` is 0 for trumps and 1 to 3 for the other suits.
BIT = 1 << (TRUMP_SHIFT - 16 * (SUIT_OF ^ np.arange(4)[:, None]) + 8 - PLACE)


def _sure_trump_tricks() -> Array:
    """[mine, theirs]: how many of my trumps are left once each of theirs has captured one."""
    mine, theirs = np.ogrid[: LANE + 1, : LANE + 1]
    sure, waiting = np.zeros((2, LANE + 1, LANE + 1), np.int8)
    for bit in reversed(range(9)):
        held = (mine >> bit & 1).astype(bool)
        sure += held & (waiting == 0)
        waiting += (theirs >> bit & 1).astype(np.int8) - (held & (waiting > 0))
    return sure


SURE_TRUMP_TRICKS = _sure_trump_tricks()

Search: TypeAlias = Any
SEARCH = np.dtype(
    [
        ("playable", "i8", MAX_SEATS),
        ("owned", "i8", MAX_SEATS),  # with the face-down cards
        ("after", "i8", MAX_SEATS),  # the next active seat
        ("making", "i8", MAX_SEATS),
        ("live", "i8"),  # every card that is owned
        ("makers_cards", "i8"),
        ("players", "i8"),
        ("covering", "i8"),  # the cards that lie on another
        ("beneath", "i8", 64),  # by the place of a covering card's bit
        ("exact_tricks", "i8"),  # with more tricks left, only the likeliest move is tried
    ],
    align=True,
)

# A position on the line being searched. Cached Numba functions cannot recurse, hence a stack.
Node: TypeAlias = Any
NODE = np.dtype(
    [
        ("seat", "i8"),
        ("to_play", "i8"),  # cards still due in this trick
        ("led", "i8"),  # the lane to follow
        ("best", "i8"),
        ("best_seat", "i8"),
        ("need", "i8"),  # tricks that the makers still need
        ("tricks_left", "i8"),
        ("untried", "i8"),
        ("promising", "i8"),  # try these first
        ("card", "i8"),  # the one being tried
        ("shape", "i8"),  # its entry among the endings, if it has one
    ]
)


def new_workspace(exact_tricks: int = 12) -> tuple[Search, Array, Array]:
    """Scratch memory for `tricks_for_makers`, which is exact over the last `exact_tricks`."""
    search = np.zeros(1, SEARCH)[0]
    search["exact_tricks"] = exact_tricks
    return search, np.zeros(NUM_CARDS, NODE), shared_endings()


@compiled
def tricks_for_makers(
    rules: RulesRecord, state: State, goals: int, search: Search, line: Array, endings: Array
) -> int:
    """The largest of the trick counts in the mask `goals` that the makers reach, or else 0."""
    set_up(rules, state, search, line[0])
    taken = state.tricks[rules.team[state.maker]]
    goals &= (2 << rules.tricks) - 1
    reached, goal = 0, rules.majority
    while True:
        line[0].need = goal - taken
        if makers_succeed(search, line, endings):
            reached = goal
            goals &= -2 << goal
            goal = first(goals)
        else:
            goals &= (1 << goal) - 1
            goal = last(goals)
        if not goals:
            return reached


@compiled
def set_up(rules: RulesRecord, state: State, search: Search, root: Node) -> None:
    trump = state.trump
    search.players = active_seats(rules, state)
    search.covering = search.live = search.makers_cards = 0
    for seat in range(MAX_SEATS):
        search.playable[seat] = search.owned[seat] = 0
    for seat in range(rules.seats):
        search.after[seat] = next_active(rules, state, seat)
        search.making[seat] = is_making(rules, state, seat)
        cards = 0 if state.sitting_out >> seat & 1 else state.hands[seat] | state.face_up[seat]
        while cards:
            search.playable[seat] |= BIT[trump, first(cards)]
            cards &= cards - 1
        search.owned[seat] = search.playable[seat]
        for pile in range(rules.piles):
            if not state.played >> state.tops[seat, pile] & 1:
                top = BIT[trump, state.tops[seat, pile]]
                search.covering |= top
                search.beneath[first(top)] = BIT[trump, state.bottoms[seat, pile]]
                search.owned[seat] |= search.beneath[first(top)]
        search.live |= search.owned[seat]
        search.makers_cards |= search.owned[seat] if search.making[seat] else 0
    root.seat = state.seat
    root.to_play = search.players - state.trick_size
    root.tricks_left = rules.tricks - state.tricks_played
    if state.trick_size:
        root.led = LANE << (TRUMP_SHIFT - 16 * (state.led_suit ^ trump))
        root.best = BIT[trump, state.best_card]
        root.best_seat = state.best_seat


@compiled
def makers_succeed(search: Search, line: Array, endings: Array) -> bool:
    """Whether the makers can force `line[0].need` more tricks."""
    depth = 0
    while True:
        node = line[depth]
        node.shape, settled, success = NO_SHAPE, False, False
        if node.to_play == search.players:
            settled, success = verdict(node, *sure_tricks(search))
            if not settled:
                node.shape = shape_of(search, node)
                settled, success = verdict(node, *recall(endings, node.shape))
        if settled:
            # Back up to the last seat that dislikes this result and has another card to try.
            while True:
                depth -= 1
                if depth < 0:
                    return success
                node = line[depth]
                toggle(search, node.seat, node.card)
                if node.untried and search.making[node.seat] != success:
                    break
                if node.shape != NO_SHAPE:
                    stoppers = node.tricks_left - node.need + 1
                    remember(endings, node.shape, node.need * success, stoppers * (not success))
        else:
            list_moves(search, node)
        try_next_card(search, node, line[depth + 1])
        depth += 1


@compiled
def verdict(node: Node, for_makers: int, for_defenders: int) -> tuple[bool, bool]:
    """Whether the tricks that each side is sure of settle the question, and the answer if so."""
    success = for_makers >= node.need
    return success or node.tricks_left - for_defenders < node.need, success


@compiled
def sure_tricks(search: Search) -> tuple[int, int]:
    """The trump tricks that the makers and the defenders take however the cards are played."""
    makers = (search.live & search.makers_cards) >> TRUMP_SHIFT
    defenders = search.live >> TRUMP_SHIFT ^ makers
    for_makers = for_defenders = 0
    for seat in range(MAX_SEATS):
        mine = search.owned[seat] >> TRUMP_SHIFT
        for_makers = max(for_makers, SURE_TRUMP_TRICKS[mine & makers, defenders])
        for_defenders = max(for_defenders, SURE_TRUMP_TRICKS[mine & defenders, makers])
    return for_makers, for_defenders


@compiled
def shape_of(search: Search, node: Node) -> int:
    """A position in 56 bits: who is making, each suit's length, and each card's owner in turn."""
    live, width = search.live, last(search.players - 1) + 1
    if live & search.covering or count(live) * width > 36 or node.tricks_left > search.exact_tricks:
        return NO_SHAPE
    seat, sides, owners = node.seat, 2 + search.making[node.seat], 0
    for place in range(1, search.players):
        seat = search.after[seat]
        sides = 2 * sides + search.making[seat]
        cards = search.owned[seat]
        for _ in range(node.tricks_left):
            owners |= place << width * count(live & (cards & -cards) - 1)
            cards &= cards - 1
    lengths = count(live & TRUMPS)
    for shift in range(0, TRUMP_SHIFT, 16):
        lengths = 9 * lengths + count(live & LANE << shift)
    return (sides << 13 | lengths) << 36 | owners


@compiled
def list_moves(search: Search, node: Node) -> None:
    cards = search.playable[node.seat]
    leading = node.to_play == search.players
    if not leading and cards & node.led:
        cards &= node.led
    node.untried = node.promising = cards
    if cards & (cards - 1):
        node.untried = distinct(search, cards, 0 if leading else node.best)
        node.promising = promising_leads(search, node) if leading else promising_plays(search, node)


@compiled
def distinct(search: Search, cards: int, best: int) -> int:
    """One card from each run that no card still in play separates: the rest play the same."""
    live = search.live | best
    plain = cards & ~search.covering
    dividers = live ^ plain
    gaps = LANE_STARTS * LANE & ~live
    # Adding a one at the start of each run carries through the gaps up to its first card.
    return (gaps + (dividers << 1 | LANE_STARTS)) & plain | cards & search.covering


@compiled
def later_cards(search: Search, node: Node, led: int) -> tuple[int, int]:
    """The cards that could take the trick, for the friends and the foes who have yet to play."""
    friends = foes = 0
    seat = node.seat
    for _ in range(node.to_play - 1):
        seat = search.after[seat]
        cards = search.playable[seat]
        cards = cards & led if cards & led else cards & TRUMPS
        is_friend = search.making[seat] == search.making[node.seat]
        friends |= cards if is_friend else 0
        foes |= 0 if is_friend else cards
    return friends, foes


@compiled
def promising_leads(search: Search, node: Node) -> int:
    """The leads with which the leader's side can be sure of the trick."""
    winners = 0
    for shift in range(0, TRUMP_SHIFT + 1, 16):
        cards = node.untried & LANE << shift
        if cards:
            friends, foes = later_cards(search, node, LANE << shift)
            winners |= cards & -cards if friends > foes else cards & above(foes)
    return winners


@compiled
def promising_plays(search: Search, node: Node) -> int:
    """The cards that win a trick which the side would otherwise lose, or else spare ones."""
    friends, foes = later_cards(search, node, node.led)
    if search.making[node.best_seat] == search.making[node.seat]:
        friends |= node.best
    else:
        foes |= node.best
    winners = node.untried & (node.led | TRUMPS) & above(foes)
    if winners and friends < foes:
        return winners
    # Spare a card that an opponent can beat before one that may yet take a trick.
    theirs = search.owned[search.after[node.seat]]
    for shift in (1, 2, 4):
        theirs |= theirs >> shift
    return node.untried & theirs & ~TRUMPS


@compiled
def above(cards: int) -> int:
    """Every bit higher than all of `cards`."""
    return -2 << last(cards) if cards else -1


@compiled
def try_next_card(search: Search, node: Node, child: Node) -> None:
    leading = node.to_play == search.players
    choices = node.untried & node.promising
    if choices and leading:
        card = 1 << last(choices)
    else:
        choices = choices if choices else node.untried
        card = choices & -choices
    node.card = card
    node.untried = node.untried ^ card if node.tricks_left <= search.exact_tricks else 0
    toggle(search, node.seat, card)

    child.led = LANE << (first(card) & TRUMP_SHIFT) if leading else node.led
    takes_over = leading or card & (node.led | TRUMPS) > node.best
    child.best = card if takes_over else node.best
    child.best_seat = node.seat if takes_over else node.best_seat
    if node.to_play > 1:
        child.seat, child.to_play = search.after[node.seat], node.to_play - 1
        child.need, child.tricks_left = node.need, node.tricks_left
    else:
        child.seat, child.to_play = child.best_seat, search.players
        child.need = node.need - search.making[child.best_seat]
        child.tricks_left = node.tricks_left - 1


@compiled
def toggle(search: Search, seat: int, card: int) -> None:
    """Play a card, or take it back."""
    search.live ^= card
    search.owned[seat] ^= card
    search.playable[seat] ^= card
    if card & search.covering:
        search.playable[seat] ^= search.beneath[first(card)]
