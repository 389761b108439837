"""The Gymnasium environment: one seat, at a table of fixed agents."""

from typing import Any

import gymnasium
import numpy as np

from euchre_env.agents.base import choose, sees_all_cards
from euchre_env.agents.loading import AgentSource
from euchre_env.engine.chance import MAX_SEED
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import Array
from euchre_env.engine.view import View
from euchre_env.envs.aec import EuchreEnv, binary
from euchre_env.envs.rendering import RENDER_MODES
from euchre_env.envs.seating import MAX_REDEALS, never_asked, seat_agents
from euchre_env.errors import EuchreError, IllegalActionError

LEARNER = "player_0"


class EuchreSeatEnv(gymnasium.Env[Array, Any]):
    """The learner has seat 0, and the deal goes round. Other keywords are those of `env`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}

    def __init__(
        self,
        rules: Rules | str = "four_player",
        opponent: AgentSource = "heuristic",
        partner: AgentSource | None = None,
        **options: Any,
    ) -> None:
        options = {"on_illegal": "forfeit", "render_view": 0, **options}
        self._table = EuchreEnv(rules, **options)
        self.rules, self.render_mode = self._table.rules, self._table.render_mode
        self.observation_space = binary(self._table.layout.size)
        self.action_space = self._table.action_space(LEARNER)
        self._sources = opponent, partner
        self._agents = seat_agents(self.rules, *self._sources, self.np_random)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """An episode that ends before the learner has had a move is dealt again."""
        super().reset(seed=seed)
        if seed is not None:
            self._agents = seat_agents(self.rules, *self._sources, self.np_random)
        for _ in range(MAX_REDEALS):
            self._table.reset(int(self.np_random.integers(MAX_SEED)), options)
            self._unpaid = self._let_others_play()
            if not self._ended():
                return self._observe()
        raise never_asked()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        table = self._table
        if not table.agents or self._ended():
            raise EuchreError("No episode is under way. Call reset().")
        table.step(action)
        reward, self._unpaid = self._unpaid + table.rewards[LEARNER] + self._let_others_play(), 0.0
        observation, info = self._observe()
        return observation, reward, table.terminations[LEARNER], table.truncations[LEARNER], info

    def action_masks(self) -> Array:
        """`bool [39]`, as sb3-contrib asks for it."""
        return self._table.observe(LEARNER)["action_mask"].astype(np.bool_)

    def view(self) -> View:
        """What the learner knows, in the form that `Agent.act` takes."""
        return self._table.view(LEARNER)

    def render(self) -> Any:
        return self._table.render()

    def _let_others_play(self) -> float:
        """Play up to the learner's next turn, and return what it earns meanwhile."""
        table, game, earned = self._table, self._table.game, 0.0
        while not self._ended() and game.seat != 0:
            agent = self._agents[game.seat]
            view = game.view(game.seat, all_cards=sees_all_cards(agent))
            action = choose(agent, view)
            # Only the learner may forfeit, or it would be paid for another agent's bug.
            if action not in view.legal_actions:
                raise IllegalActionError(f"{type(agent).__name__} played {action} from {view}.")
            table.step(action)
            earned += table.rewards[LEARNER]
        return earned

    def _ended(self) -> bool:
        return self._table.terminations[LEARNER] or self._table.truncations[LEARNER]

    def _observe(self) -> tuple[Array, dict[str, Any]]:
        seen = self._table.observe(LEARNER)
        return seen["observation"], {"action_mask": seen["action_mask"]}
