"""The rules as Python calls them, over an array of states or views.

Where `rules` is an `Array`, it holds the one record: Numba takes microseconds to read a bare one,
which a call for a single game cannot spare.
"""

from euchre_env.engine.core.cards import NONE, NUM_ACTIONS
from euchre_env.engine.core.dealing import next_hand, start_match
from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.knowledge import conceal, unseen_cards, viewer_moves
from euchre_env.engine.core.layout import Offsets
from euchre_env.engine.core.moves import legal_moves, make_move, play_forced
from euchre_env.engine.core.observation import write_hidden_cards, write_mask, write_observation
from euchre_env.engine.core.rng import fork
from euchre_env.engine.core.scoring import hand_reward, is_settled, match_over, match_reward
from euchre_env.engine.core.state import Array, RulesRecord

ALL_LEGAL = -1
ILLEGAL = -2  # in place of a seat


@kernel
def start_matches(rules: RulesRecord, states: Array, seed: int, first_match: int) -> None:
    """Start the seed's matches, from number `first_match` on."""
    for game in range(len(states)):
        start_match(rules, states[game], fork(fork(seed, 0), first_match + game))


@kernel
def deal_next(rules: RulesRecord, states: Array, games: Array) -> None:
    for game in games:
        next_hand(rules, states[game])


@kernel
def play_moves(rules: Array, states: Array, games: Array, actions: Array) -> int:
    """Play one action in each of `games`, or play none and return the first illegal one's row."""
    for row, action in enumerate(actions):
        if not (
            0 <= action < NUM_ACTIONS and legal_moves(rules[0], states[games[row]]) >> action & 1
        ):
            return row
    for row, action in enumerate(actions):
        make_move(rules[0], states[games[row]], action)
    return ALL_LEGAL


@kernel
def play_forced_moves(rules: Array, states: Array, games: Array, most: int) -> None:
    for game in games:
        play_forced(rules[0], states[game], most)


@kernel
def take_views(
    rules: Array, states: Array, games: Array, seats: Array, all_cards: bool, views: Array
) -> None:
    for row, game in enumerate(games):
        views[row] = states[game]
        conceal(rules[0], views[row], seats[row], all_cards)


@kernel
def draw_uniforms(views: Array, games: Array, keys: Array, rows: Array) -> None:
    """By each view's move and its game's key, which is then used up."""
    for row, game in enumerate(games):
        keys[game] = fork(fork(keys[game], views[row].hands_played), views[row].move_count)
        for column in range(rows.shape[1]):
            rows[row, column] = ((fork(keys[game], -2 - column) & 2**52 - 1) + 0.5) / 2**52


@kernel
def write_observations(rules: Array, at: Array, views: Array, rows: Array) -> None:
    for row in range(len(views)):
        write_observation(rules[0], at[0], views[row], rows[row])


@kernel
def write_all_cards(rules: RulesRecord, at: Offsets, views: Array, rows: Array) -> None:
    for row in range(len(views)):
        write_hidden_cards(rules, at, views[row], rows[row])


@kernel
def write_masks(rules: Array, views: Array, rows: Array) -> None:
    for row in range(len(views)):
        write_mask(rows[row], viewer_moves(rules[0], views[row]))


@kernel
def write_matches_over(rules: RulesRecord, states: Array, over: Array) -> None:
    for game in range(len(states)):
        over[game] = match_over(rules, states[game])


@kernel
def write_settled(rules: RulesRecord, states: Array, settled: Array) -> None:
    for game in range(len(states)):
        settled[game] = is_settled(rules, states[game])


@kernel
def write_rewards(rules: RulesRecord, states: Array, for_match: bool, rows: Array) -> None:
    """Each team's reward for the hand just ended, or for the match."""
    for game in range(len(states)):
        for team in range(rules.teams):
            if for_match:
                rows[game, team] = match_reward(rules, states[game], team)
            else:
                rows[game, team] = hand_reward(rules, states[game], team)


@kernel
def legal_mask(rules: Array, state: Array) -> int:
    return legal_moves(rules[0], state[0])


@kernel
def unseen_mask(rules: Array, view: Array) -> int:
    return unseen_cards(rules[0], view[0])


@kernel
def play_if_legal(rules: Array, state: Array, action: int) -> bool:
    if not legal_moves(rules[0], state[0]) >> action & 1:
        return False
    make_move(rules[0], state[0], action)
    return True


@kernel
def observe_seat(
    rules: Array, at: Array, state: Array, seat: int, view: Array, row: Array, mask: Array
) -> None:
    """Fill a seat's observation and mask. `view` is scratch."""
    view[0] = state[0]
    conceal(rules[0], view[0], seat, False)
    write_observation(rules[0], at[0], view[0], row)
    write_mask(mask, viewer_moves(rules[0], view[0]))


@kernel
def play_and_mask(rules: Array, state: Array, action: int, mask: Array) -> int:
    """Play an action, unless it is NONE, and fill the next seat's mask. Return that seat."""
    if action != NONE:
        if not legal_moves(rules[0], state[0]) >> action & 1:
            return ILLEGAL
        make_move(rules[0], state[0], action)
    write_mask(mask, legal_moves(rules[0], state[0]))
    return state[0].seat


@kernel
def play_through(rules: Array, start: Array, moves: Array, states: Array) -> int:
    """Fill in the state before each move, and after the last. Return how many were legal."""
    states[0] = start[0]
    for turn, move in enumerate(moves):
        if not (0 <= move < NUM_ACTIONS and legal_moves(rules[0], states[turn]) >> move & 1):
            return turn
        states[turn + 1] = states[turn]
        make_move(rules[0], states[turn + 1], move)
    return len(moves)
