"""Thousands of games stepped by one compiled call."""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from euchre_env.engine.batch import MAX_GAMES, GameBatch, checked_actions, illegal_move
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS
from euchre_env.engine.core.dealing import NEXT_MATCH, next_hand, start_match
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.kernels import ALL_LEGAL, start_matches
from euchre_env.engine.core.knowledge import conceal
from euchre_env.engine.core.layout import Offsets
from euchre_env.engine.core.moves import legal_moves, make_move
from euchre_env.engine.core.observation import observation_layout, write_mask, write_observation
from euchre_env.engine.core.rng import fork, resolve_seed
from euchre_env.engine.core.scoring import hand_reward, match_over, match_reward
from euchre_env.engine.core.state import HAND_OVER, STATE, Array, RulesRecord, State, new_states
from euchre_env.engine.rules import Rules, record_of
from euchre_env.engine.view_batch import ViewBatch, critic_rows, views_of
from euchre_env.errors import EuchreError, one_of, true_or_false, whole_number
from euchre_env.support.system import require_memory


class Episode(NamedTuple):
    """What an environment's episode spans, and what it pays."""

    is_match: bool
    pays_points: bool  # after every hand; otherwise the match pays a win or a loss

    @classmethod
    def parse(cls, episode: str, reward: str | None) -> "Episode":
        is_match = one_of("episode", episode, ("hand", "match")) == "match"
        if reward is None:
            return cls(is_match, pays_points=not is_match)
        pays_points = one_of("reward", reward, ("win", "points")) == "points"
        if not is_match and not pays_points:
            raise EuchreError("reward='win' pays for the match, so it needs episode='match'.")
        return cls(is_match, pays_points)


class Batch(NamedTuple):
    """One row per game."""

    observation: Array  # int8 [games, observation size], for the seat to move
    action_mask: Array  # int8 [games, 39]
    seat: Array  # int64 [games], the seat to move
    reward: Array  # float32 [games, seats], for the step just taken
    terminated: Array  # bool [games]; the other fields then show the next episode
    truncated: Array  # bool [games]; a match that reached `rules.max_hands`


class VectorEnv:
    """Independent games, stepped together. One that ends is dealt afresh within the same step.

    Args:
        rules: A preset's name, or any rules.
        num_envs: How many games, up to 16,777,216.
        seed: Decides the deals. By default it is fresh.
        episode: `hand` or `match`.
        reward: For matches, `win` or `points`.
        copy: Return new arrays each time. Without it, every step writes into the same ones.

    Raises:
        EuchreError: An argument is unknown, or the batch would not fit in memory.
    """

    def __init__(
        self,
        rules: Rules | str,
        num_envs: int,
        seed: int | None = None,
        episode: str = "hand",
        reward: str | None = None,
        copy: bool = True,
    ) -> None:
        self.rules = Rules.parse(rules)
        self.num_envs = checked_batch_size(self.rules, num_envs)
        self.layout = observation_layout(self.rules)
        self._episode = Episode.parse(episode, reward)
        self._seed, self._dealt = resolve_seed(seed), 0  # how many of its matches resets have used
        self._copies = true_or_false("copy", copy)
        self._states = new_states(num_envs)
        self._view = new_states(1)
        self._legal = np.zeros(num_envs, np.int64)  # callers can edit the masks, but not these
        self._batch = Batch(
            observation=np.zeros((num_envs, self.layout.size), np.int8),
            action_mask=np.zeros((num_envs, NUM_ACTIONS), np.int8),
            seat=np.zeros(num_envs, np.int64),
            reward=np.zeros((num_envs, self.rules.seats), np.float32),
            terminated=np.zeros(num_envs, np.bool_),
            truncated=np.zeros(num_envs, np.bool_),
        )

    def reset(self, seed: int | None = None) -> Batch:
        """Start a new episode in every game. With a `seed`, they are that seed's first."""
        if seed is not None:
            self._seed, self._dealt = resolve_seed(seed), 0
        start_matches(record_of(self.rules), self._states, self._seed, self._dealt)
        self._dealt += self.num_envs
        self._advance(np.empty(0, np.int64))
        return self._batch

    def step(self, actions: Any) -> Batch:
        """Play `int [games]` actions, one in each game.

        Raises:
            IllegalActionError: An action is illegal. No game has then moved.
        """
        self._require_reset()
        actions = checked_actions(actions, self.num_envs)
        game = self._advance(actions)
        if game != ALL_LEGAL:
            raise illegal_move(GameBatch(self.rules, self._states), game, int(actions[game]))
        return self._batch

    def views(self) -> ViewBatch:
        """The view of the seat to move in each game, for `Agent.act_batch`."""
        self._require_reset()
        return views_of(self.rules, self._states, np.arange(self.num_envs), self._movers())

    def state(self) -> Array:
        """Every card, relative to the seat to move, for a critic: a new `int8` array each time."""
        self._require_reset()
        return critic_rows(self.rules, self._states, self._movers())

    def __copy__(self) -> "VectorEnv":
        return deepcopy(self)

    def _movers(self) -> Array:
        return self._states["seat"].astype(np.int64)

    def _require_reset(self) -> None:
        if not self._dealt:
            raise EuchreError("Nothing has been dealt yet. Call reset() first.")

    def _advance(self, actions: Array) -> int:
        if self._copies:
            self._batch = Batch(*map(np.empty_like, self._batch))
        rules, offsets = record_of(self.rules), self.layout.offsets
        games = self._states, self._view, self._legal
        return _step(rules, offsets, *self._episode, *games, actions, self._batch)


def checked_batch_size(rules: Rules, num_envs: int) -> int:
    """Refuse a batch that cannot fit, before any of it is allocated."""
    games = whole_number("num_envs", num_envs, 1, MAX_GAMES)
    row = STATE.itemsize + observation_layout(rules).size + NUM_ACTIONS + 4 * rules.seats + 18
    require_memory(games * row, f"A batch of {games:,} games", "Lower num_envs.")
    return games


@kernel
def _step(
    rules: RulesRecord,
    at: Offsets,
    is_match: bool,
    pays_points: bool,
    states: Array,
    view: Array,
    legal: Array,
    actions: Array,
    batch: Batch,
) -> int:
    """Play `actions`, if there are any, and fill `batch`; or return the game of an illegal one."""
    for game, action in enumerate(actions):
        if not (0 <= action < NUM_ACTIONS and legal[game] >> action & 1):
            return game
    for game in range(len(states)):
        state = states[game]
        batch.terminated[game] = batch.truncated[game] = False
        for seat in range(rules.seats):
            batch.reward[game, seat] = 0
        if len(actions):
            make_move(rules, state, actions[game])
        if state.phase == HAND_OVER:
            _settle(rules, is_match, pays_points, state, batch, game)
        view[0] = state
        conceal(rules, view[0], state.seat, False)
        write_observation(rules, at, view[0], batch.observation[game])
        legal[game] = legal_moves(rules, state)
        write_mask(batch.action_mask[game], legal[game])
        batch.seat[game] = state.seat
    return ALL_LEGAL


@compiled
def _settle(
    rules: RulesRecord, is_match: bool, pays_points: bool, state: State, batch: Batch, game: int
) -> None:
    """Pay for a finished hand, and deal the next."""
    for seat in range(rules.seats):
        if pays_points:
            batch.reward[game, seat] = hand_reward(rules, state, rules.team[seat])
        else:
            batch.reward[game, seat] = match_reward(rules, state, rules.team[seat])
    if is_match and not match_over(rules, state):
        next_hand(rules, state)
    else:
        batch.truncated[game] = is_match and state.winner == NONE
        batch.terminated[game] = not batch.truncated[game]
        start_match(rules, state, fork(state.key, NEXT_MATCH))
