"""Many copies of the Gymnasium environment, stepped together on arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces, vector

from euchre_env.agents.loading import AgentSource
from euchre_env.engine.batch import GameBatch, checked_actions
from euchre_env.engine.core.cards import NUM_ACTIONS
from euchre_env.engine.core.observation import observation_layout
from euchre_env.engine.core.rng import MAX_SEED, resolve_seed
from euchre_env.engine.core.state import Array
from euchre_env.engine.episodes import Episode
from euchre_env.engine.rules import Rules
from euchre_env.engine.vector import checked_batch_size
from euchre_env.engine.view_batch import ViewBatch
from euchre_env.envs.aec import binary
from euchre_env.envs.one_seat import OneSeatGames
from euchre_env.errors import EuchreError


class EuchreSeatVectorEnv(vector.VectorEnv[Array, Array, Array]):
    """As is usual in Gymnasium, the step after an episode ends ignores its action and deals."""

    metadata = {"autoreset_mode": vector.AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | str = "four_player",
        opponent: AgentSource = "heuristic",
        partner: AgentSource | None = None,
        episode: str = "match",
        reward: str | None = None,
        on_illegal: str = "forfeit",
        render_mode: None = None,
        *,
        idle_mask: str = "empty",
        **house_rules: Any,
    ) -> None:
        if render_mode is not None:
            raise EuchreError("The vector form does not render. Use gymnasium.make instead.")
        self.rules = Rules.parse(rules, **house_rules)
        self.num_envs = checked_batch_size(self.rules, num_envs)
        self.single_observation_space = binary(observation_layout(self.rules).size)
        self.single_action_space = spaces.Discrete(NUM_ACTIONS)
        self.observation_space = vector.utils.batch_space(self.single_observation_space, num_envs)
        self.action_space = vector.utils.batch_space(self.single_action_space, num_envs)
        kind = Episode.parse(episode, reward)
        self._play = OneSeatGames(
            self.rules, num_envs, opponent, partner, kind, on_illegal, idle_mask
        )
        self._play.seat_agents(self.np_random)
        self._own_streams: list[np.random.Generator] = []

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """With a list of seeds, each game is dealt what `gymnasium.make` deals from its seed."""
        if options:
            raise EuchreError("The vector form takes no reset options. Use gymnasium.make instead.")
        if np.ndim(seed):  # type: ignore[arg-type]
            self._seed_each(seed)  # type: ignore[arg-type]
        elif seed is not None:
            super().reset(seed=resolve_seed(seed))  # type: ignore[arg-type]
            self._own_streams = []
        if seed is not None:
            self._play.seat_agents(self.np_random)
        self._play.deal(np.arange(self.num_envs), self._new_games)
        return self.views().observation(), self._infos()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        due = np.flatnonzero(self._play.ended)
        rewards, truncated = self._play.step(checked_actions(actions, self.num_envs))
        self._play.deal(due, self._new_games)
        terminated = self._play.ended & ~truncated
        return self.views().observation(), rewards, terminated, truncated, self._infos()

    def views(self) -> ViewBatch:
        """What the learner knows in each game, in the form that `Agent.act_batch` takes."""
        return self._play.views()

    def action_masks(self) -> Array:
        """`bool [games, 39]`, or the idle mask where the episode has just ended."""
        return self._play.masks()

    def close_extras(self, **options: Any) -> None:
        if hasattr(self, "_play"):  # Gymnasium closes even one whose constructor failed
            self._play.close()

    def _seed_each(self, seeds: Sequence[int | None]) -> None:
        if len(seeds) != self.num_envs:
            raise EuchreError(f"Give one seed, or {self.num_envs}, not {len(seeds)}.")
        keys = [resolve_seed(seed) for seed in seeds]
        self.np_random = np.random.default_rng(keys)
        self._own_streams = [np.random.default_rng(key) for key in keys]
        for stream in self._own_streams:
            stream.integers(MAX_SEED, size=self.rules.seats - 1)  # one game's agents draw these

    def _new_games(self, rows: Array) -> Array:
        if not self._own_streams:
            return self._dealt(len(rows), self.np_random).states
        return GameBatch.of([self._dealt(1, self._own_streams[row]).game(0) for row in rows]).states

    def _dealt(self, count: int, stream: np.random.Generator) -> GameBatch:
        return GameBatch.deal(self.rules, count, int(stream.integers(MAX_SEED)))

    def _infos(self) -> dict[str, Array]:
        infos = {
            "action_mask": self.action_masks().astype(np.int8),
            "forfeit": self._play.forfeited.copy(),
        }
        return infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}
