"""The function that steps, conceals and encodes one game.

A loop runs it on a CPU and a grid runs it on a GPU, so tests on a CPU cover its logic. Nothing in
it checks an index, and every move that it is given must be legal.
"""

from typing import Any, NamedTuple

from euchre_env.agents.equity import pay_equity
from euchre_env.agents.neural.critic_features import write_hands
from euchre_env.agents.neural.encoding import encode_view
from euchre_env.agents.neural.features import write_slots
from euchre_env.engine import Array
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.dealing import FIRST_SCORE, NEXT_MATCH, start_match
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.knowledge import conceal
from euchre_env.engine.core.moves import make_move, play_forced
from euchre_env.engine.core.places import write_places
from euchre_env.engine.core.rng import below, fork
from euchre_env.engine.core.scoring import hand_reward
from euchre_env.engine.core.seats import clockwise
from euchre_env.engine.core.state import HAND_OVER, MAX_MOVES, State


class Tables(NamedTuple):
    """What never changes. The arrays go by rule set, and game n plays set n, counting round."""

    rules: Any
    house: Any
    offsets: Any
    critic_offsets: Any
    equity: Any  # each is a `MatchEquity.table`
    scores: Any  # some to start a hand at, from the dealer's team on
    for_match: bool
    for_critic: bool
    deals_again: bool  # or a finished hand stays as it is
    for_rollout: bool


class Games(NamedTuple):
    states: Any
    canons: Any  # scratch
    seed: int


class Turns(NamedTuple):
    """A row for each game that is stepped. `actions` starts as NONE, and the rest as zeros."""

    views: Any
    features: Any
    actions: Any
    critic_features: Any
    cards: Any  # for a rollout: by card, its place and then its slot
    seat: Any
    terminated: Any
    reward: Any


@compiled
def advance(row: int, tables: Tables, games: Games, live: Array, moves: Array, out: Turns) -> None:
    """Make game `live[row]`'s move and the forced ones after it. The move NONE deals a game."""
    game = live[row]
    which, state = game % len(tables.rules), games.states[game]
    rules, key = tables.rules[which], fork(games.seed, game)
    if moves[row] != NONE:
        make_move(rules, state, moves[row])
        play_forced(rules, state, MAX_MOVES)
        if state.phase == HAND_OVER:
            out.terminated[row], key = True, fork(state.key, NEXT_MATCH)
            _pay(tables, which, state, out.reward[row])
            if not tables.deals_again:
                return
    if moves[row] == NONE or state.phase == HAND_OVER:
        _deal(tables, which, state, key)

    out.seat[row] = state.viewer = state.seat
    out.views[row] = games.states[game]
    view, canon = out.views[row], games.canons[game]
    conceal(rules, view, state.seat, False)
    house, at = tables.house[which], tables.offsets[which]
    encode_view(rules, house, at, view, canon, out.features[row], out.actions[row])
    if tables.for_critic:
        write_hands(rules, tables.critic_offsets[which], state, canon, out.critic_features[row])
    if tables.for_rollout:
        write_places(rules, state, state.seat, out.cards[row, 0])
        write_slots(rules, view, canon, out.cards[row, 1])


@compiled
def _pay(tables: Tables, which: int, state: State, reward: Array) -> None:
    rules = tables.rules[which]
    if tables.for_match:
        for team in range(rules.teams):
            state.score[team] -= state.points[team]
        pay_equity(rules, tables.equity[which], state.score, state.dealer, state.points, reward)
    else:
        for team in range(rules.teams):
            reward[team] = hand_reward(rules, state, team)


@compiled
def _deal(tables: Tables, which: int, state: State, key: int) -> None:
    rules = tables.rules[which]
    start_match(rules, state, key)
    score = tables.scores[which, below(fork(key, FIRST_SCORE), tables.scores.shape[1])]
    for team in range(rules.teams):
        state.score[team] = score[clockwise(rules.team[state.dealer], team, rules.teams)]


@kernel
def advance_all(tables: Tables, games: Games, live: Array, moves: Array, out: Turns) -> None:
    for row in range(len(live)):
        advance(row, tables, games, live, moves, out)
