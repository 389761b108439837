"""Many copies of the Gymnasium environment, stepped together on arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces, vector

from euchre_env.agents.loading import AgentSource
from euchre_env.engine import Array, GameBatch, Rules, ViewBatch
from euchre_env.engine.batch import checked_actions
from euchre_env.engine.core.cards import NUM_ACTIONS
from euchre_env.engine.core.observation import observation_layout
from euchre_env.engine.core.rng import MAX_SEED, resolve_seed
from euchre_env.engine.vector import Episode, checked_batch_size
from euchre_env.envs.aec import binary
from euchre_env.envs.one_seat import OneSeatGames
from euchre_env.errors import EuchreError, one_of, whole_number


class EuchreSeatVectorEnv(vector.VectorEnv[Array, Array, Array]):
    """By default, as in Gymnasium, the step after an episode ends ignores its action and deals."""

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
        autoreset_mode: vector.AutoresetMode | str = vector.AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **house_rules: Any,
    ) -> None:
        if render_mode is not None:
            raise EuchreError("The vector form does not render. Use gymnasium.make instead.")
        modes = {mode.value.lower(): mode for mode in vector.AutoresetMode}
        asked = str(getattr(autoreset_mode, "value", autoreset_mode)).replace("_", "")
        self._mode = modes[one_of("autoreset_mode", asked, modes)]
        self.metadata = self.metadata | {"autoreset_mode": self._mode}
        self._max_steps = 2**62
        if max_episode_steps is not None:
            self._max_steps = whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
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
        self._steps = np.zeros(num_envs, np.int64)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """With a list of seeds, each game is dealt what `gymnasium.make` deals from its seed."""
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, np.bool_)))
        if options or mask.dtype != bool or mask.shape != (self.num_envs,):
            raise EuchreError(
                "The vector form's one reset option is reset_mask, a bool for each game. "
                "For any other, use gymnasium.make instead."
            )
        if np.ndim(seed):  # type: ignore[arg-type]
            self._seed_each(seed)  # type: ignore[arg-type]
        elif seed is not None:
            super().reset(seed=resolve_seed(seed))  # type: ignore[arg-type]
            self._own_streams = []
        if seed is not None and mask.all():
            self._play.seat_agents(self.np_random)
        self._deal(np.flatnonzero(mask))
        return self._observe()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        play, due, final = self._play, np.flatnonzero(self._play.ended), dict[str, Any]()
        if len(due) and self._mode == vector.AutoresetMode.DISABLED:
            raise EuchreError(f"Game {due[0]} has ended. Call reset() with a reset_mask first.")
        rewards, truncated = play.step(checked_actions(actions, self.num_envs))
        self._steps += 1
        self._deal(due)
        terminated, late = play.ended & ~truncated, self._steps >= self._max_steps
        play.abandon(np.flatnonzero(late & ~play.ended))
        if self._mode == vector.AutoresetMode.SAME_STEP and (ended := play.ended.copy()).any():
            self.final, (seen, infos) = play.shown(), self._observe(ended)
            final = {"final_obs": final_observations(seen, ended), "final_info": infos}
            final |= {"_final_obs": ended, "_final_info": ended}
            self._deal(np.flatnonzero(ended))
        seen, infos = self._observe()
        return seen, rewards, terminated, truncated | late, infos | final

    def _deal(self, rows: Array) -> None:
        self._play.deal(rows, self._new_games)
        self._steps[rows] = 0

    def views(self) -> ViewBatch:
        """What the learner knows in each game, in the form that `Agent.act_batch` takes."""
        return self._play.shown()[0]

    def action_masks(self) -> Array:
        """`bool [games, 39]`, or the idle mask where the episode has just ended."""
        return self._play.shown()[1]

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

    def _observe(self, rows: Array | bool = True) -> tuple[Array, dict[str, Any]]:
        views, masks = self._play.shown()
        infos = {"action_mask": masks.view(np.int8), "forfeit": self._play.forfeited.copy()}
        marks = {f"_{key}": np.full(self.num_envs, rows) for key in infos}
        return views.observation(), infos | marks


def final_observations(observations: Array, ended: Array) -> Array:
    """As Gymnasium gives them: an object for each game, None where it goes on."""
    rows = zip(observations, ended, strict=True)
    return np.fromiter((row if has_ended else None for row, has_ended in rows), object)
