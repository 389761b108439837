"""The Gymnasium environment: one seat, among fixed agents."""

from typing import Any

import gymnasium
import numpy as np

from euchre_env.agents.loading import AgentSource
from euchre_env.engine import Action, Array, Game, Rules, View
from euchre_env.engine.core.cards import NUM_ACTIONS
from euchre_env.engine.core.observation import observation_layout
from euchre_env.engine.core.rng import MAX_SEED
from euchre_env.engine.game import states_of
from euchre_env.engine.vector import Episode
from euchre_env.envs.aec import binary, deal_options
from euchre_env.envs.one_seat import OneSeatGames
from euchre_env.envs.rendering.renderer import RENDER_MODES, Renderer
from euchre_env.errors import EuchreError


class EuchreSeatEnv(gymnasium.Env[Array, Any]):
    """The learner has seat 0, and the deal goes round. Its other keywords are as for `env`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}

    def __init__(
        self,
        rules: Rules | str = "four_player",
        opponent: AgentSource = "heuristic",
        partner: AgentSource | None = None,
        *,
        episode: str = "match",
        reward: str | None = None,
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        render_view: int | str = 0,
        idle_mask: str = "empty",
        **house_rules: Any,
    ) -> None:
        self.rules = Rules.parse(rules, **house_rules)
        self.observation_space = binary(observation_layout(self.rules).size)
        self.action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)
        self._renderer = Renderer(self.rules, render_mode, render_view)
        self.render_mode = self._renderer.mode
        self._play = OneSeatGames(
            self.rules, 1, opponent, partner, Episode.parse(episode, reward), on_illegal, idle_mask
        )
        self._play.seat_agents(self.np_random)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """An episode that ends before the learner has had a move is dealt again."""
        super().reset(seed=seed)
        deal = deal_options(options)
        if seed is not None:
            self._play.seat_agents(self.np_random)

        def new_game(_: Array) -> Array:
            seed = int(self.np_random.integers(MAX_SEED))
            return states_of(Game.from_deal(self.rules, **deal, seed=seed))

        self._play.deal(np.zeros(1, np.int64), new_game)
        return self._observe()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._play.ended[0]:
            raise EuchreError("No episode is under way. Call reset().")
        rewards, truncations = self._play.step(np.array([int(Action.parse(action))]))
        reward, truncated = rewards.item(), truncations.item()
        observation, info = self._observe()
        terminated = self._play.ended.item() and not truncated
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> Array:
        """`bool [39]`, as sb3-contrib asks for it."""
        return self._play.shown()[1][0]

    def view(self) -> View:
        """What the learner knows, in the form that `Agent.act` takes."""
        return self._play.shown()[0][0]

    def render(self) -> Any:
        self.view()  # which refuses before the first deal
        return self._renderer.render(self._play.games.game(0))

    def close(self) -> None:
        self._play.close()

    def _observe(self) -> tuple[Array, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        views, masks = self._play.shown()
        info = {"action_mask": masks[0].view(np.int8), "forfeit": self._play.forfeited.item()}
        return views.observation()[0], info
