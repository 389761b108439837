"""The rules as Python calls them for a single game, where the call itself is the cost.

Every record here comes in an array of one, which Numba reads several times faster.
"""

from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.knowledge import conceal, unseen_cards, viewer_moves
from euchre_env.engine.core.moves import legal_moves, make_move
from euchre_env.engine.core.observation import write_mask, write_observation
from euchre_env.engine.core.scoring import match_over
from euchre_env.engine.core.state import Array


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
def observe_seat(
    rules: Array, at: Array, state: Array, seat: int, view: Array, row: Array, mask: Array
) -> None:
    """Fill a seat's observation and mask. `view` is scratch."""
    view[0] = state[0]
    conceal(rules[0], view[0], seat, False)
    write_observation(rules[0], at[0], view[0], row)
    write_mask(mask, viewer_moves(rules[0], view[0]))
