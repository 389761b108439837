"""The two records that compiled code works on: the rules, and the state of one game."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

MAX_SEATS = 6
MAX_TEAMS = 3
MAX_MOVES = 48  # six seats: 12 bids, 4 questions about going alone, a discard and 30 cards
MAX_TRICKS = 12
PILES = 4  # on the table in front of each of two players

# The phases of a hand, in order.
ORDER_UP, NAME_TRUMP, GO_ALONE, DEFEND_ALONE, DISCARD, PLAY, HAND_OVER = range(7)
PHASE_NAMES = ("order_up", "name_trump", "go_alone", "defend_alone", "discard", "play", "over")

# Numba's records have no static type, so these aliases only tell the reader which one is meant.
RulesRecord: TypeAlias = Any
State: TypeAlias = Any
Array: TypeAlias = np.ndarray[Any, Any]

RULES = np.dtype(
    [
        ("seats", "i8"),
        ("teams", "i8"),
        ("team", "i8", MAX_SEATS),  # each seat's team; a table is faster than `%`
        ("left", "i8", MAX_SEATS),  # the seat on each seat's left
        ("deck", "i8"),  # the mask of the cards in play
        ("deck_size", "i8"),
        ("card_span", "i8"),  # one more than the highest card's number
        ("hand_size", "i8"),
        ("piles", "i8"),
        ("tricks", "i8"),
        ("majority", "i8"),
        ("target", "i8"),
        ("max_hands", "i8"),
        ("euchre_points", "i8"),
        ("march_points", "i8"),
        ("lone_march_points", "i8"),
        ("lone_defence_points", "i8"),
        ("loner_euchred_points", "i8"),
        ("super_euchre_points", "i8"),
        ("turns_upcard", "?"),
        ("stick_the_dealer", "?"),
        ("go_alone", "?"),
        ("scores_tricks", "?"),
        ("loner_left_leads", "?"),
        ("canadian_loner", "?"),
        ("discard_upcard", "?"),
        ("defend_against_loner", "?"),
        ("defend_against_team", "?"),
    ],
    align=True,
)

STATE = np.dtype(
    [
        # Secret, in whole or in part: see `knowledge.conceal`.
        ("key", "i8"),  # every deal of the match is forked from it
        ("hands", "i8", MAX_SEATS),
        ("bottoms", "i1", (2, PILES)),  # the cards dealt face down
        ("discard", "i1"),
        ("moves", "i1", MAX_MOVES),  # the hand's actions so far
        # Public: the cards.
        ("face_up", "i8", MAX_SEATS),  # table cards that can be played now
        ("voids", "i8", MAX_SEATS),  # the suits that a seat failed to follow
        ("played", "i8"),
        ("played_by", "u4", MAX_SEATS),
        ("played_in", "u4", MAX_TRICKS + 1),  # by trick; the one after the last stays empty
        ("tops", "i1", (2, PILES)),  # the cards dealt face up
        ("hand_sizes", "i1", MAX_SEATS),
        ("upcard", "i1"),
        # Public: whose turn it is, and what came before.
        ("phase", "i1"),
        ("seat", "i1"),
        ("dealer", "i1"),
        ("movers", "i1", MAX_MOVES),
        ("move_count", "i1"),
        ("first_play", "i1"),  # where card play starts in `moves`; MAX_MOVES until it does
        # Public: the contract.
        ("passes", "i1"),
        ("trump", "i1"),
        ("maker", "i1"),
        ("picked_up", "?"),
        ("alone", "?"),
        ("lone_defender", "i1"),
        ("sitting_out", "i1"),  # a mask of seats
        # Public: the tricks.
        ("trick_size", "i1"),  # cards in the trick under way
        ("led_suit", "i1"),
        ("best_card", "i1"),
        ("best_seat", "i1"),
        ("tricks_played", "i1"),
        ("tricks", "i1", MAX_TEAMS),
        # Public: the match.
        ("points", "i4", MAX_TEAMS),  # for the hand just ended
        ("score", "i4", MAX_TEAMS),
        ("hands_played", "i4"),
        ("winner", "i1"),
        # In a view only: whose it is, and whether it shows every card.
        ("viewer", "i1"),
        ("all_cards", "?"),
    ],
    align=True,
)
_BYTES = np.dtype((np.void, STATE.itemsize))


def new_states(count: int) -> Array:
    """Blank states. Their padding is zero too, so equal states have equal bytes."""
    return np.frombuffer(np.zeros(count * STATE.itemsize, np.uint8), STATE)  # the quickest way


def copy_rows(states: Array, rows: Any) -> Array:
    """`states[rows]`, copied as whole bytes: NumPy would go field by field, and skip padding."""
    picked = states.view(_BYTES)[rows]
    return (picked.copy() if isinstance(rows, slice) else picked).view(STATE)


def concatenated(parts: Sequence[Array]) -> Array:
    """As whole bytes, like `copy_rows`."""
    return np.concatenate([part.view(_BYTES) for part in parts]).view(STATE)


def states_from(data: bytes) -> Array:
    """A writable copy of the states in `data`."""
    return np.frombuffer(bytearray(data), STATE)
