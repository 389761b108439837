"""The rules as Python calls them for a single game, where the call itself is the cost.

Every record here comes in an array of one, which Numba reads several times faster.
"""

from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.knowledge import conceal, unseen_cards
from euchre_env.engine.core.layout import Offsets
from euchre_env.engine.core.moves import legal_moves, make_move
from euchre_env.engine.core.observation import write_mask, write_observation
from euchre_env.engine.core.scoring import match_over
from euchre_env.engine.core.state import Array, RulesRecord

ILLEGAL = -2


@kernel
def legal_mask(rules: Array, state: Array) -> int:
    return legal_moves(rules[0], state[0])


@kernel
def unseen_mask(rules: Array, view: Array) -> int:
    return unseen_cards(rules[0], view[0])


@kernel
def is_match_over(rules: Array, state: Array) -> bool:
    return match_over(rules[0], state[0])


@kernel
def play_if_legal(rules: Array, state: Array, action: int) -> bool:
    if not legal_moves(rules[0], state[0]) >> action & 1:
        return False
    make_move(rules[0], state[0], action)
    return True


@kernel
def take_view(rules: Array, state: Array, seat: int, all_cards: bool, view: Array) -> None:
    view[0] = state[0]
    conceal(rules[0], view[0], seat, all_cards)


@kernel
def play_and_observe(
    rules: Array, at: Array, state: Array, action: int, view: Array, row: Array, mask: Array
) -> int:
    """Play any action, and fill in what the next seat sees. Return that seat, or ILLEGAL."""
    if action != NONE:
        if not legal_moves(rules[0], state[0]) >> action & 1:
            return ILLEGAL
        make_move(rules[0], state[0], action)
    if state[0].seat != NONE:
        _observe(rules[0], at[0], state, state[0].seat, view, row)
        write_mask(mask, legal_moves(rules[0], state[0]))
    return state[0].seat


@kernel
def observe_seat(rules: Array, at: Array, state: Array, seat: int, view: Array, row: Array) -> None:
    _observe(rules[0], at[0], state, seat, view, row)


@compiled
def _observe(
    rules: RulesRecord, at: Offsets, state: Array, seat: int, view: Array, row: Array
) -> None:
    """`view` is scratch."""
    view[0] = state[0]
    conceal(rules, view[0], seat, False)
    write_observation(rules, at, view[0], row)


@kernel
def play_through(rules: Array, start: Array, moves: Array, states: Array) -> int:
    """Fill in the state before each move, and after the last. Return how many were legal."""
    states[0] = start[0]
    for turn, move in enumerate(moves):
        if not legal_moves(rules[0], states[turn]) >> move & 1:
            return turn
        states[turn + 1] = states[turn]
        make_move(rules[0], states[turn + 1], move)
    return len(moves)
