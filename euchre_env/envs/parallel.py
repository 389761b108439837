"""The game in PettingZoo's Parallel form, for trainers that take no other."""

from typing import Any, ClassVar

from gymnasium import spaces
from pettingzoo import ParallelEnv

from euchre_env.engine import Array
from euchre_env.envs.aec import EuchreEnv
from euchre_env.errors import EuchreError

ByAgent = dict[str, Any]


class EuchreParallelEnv(ParallelEnv):
    """Each step takes the action of the seat on turn, and ignores the others.

    The arguments are those of `EuchreEnv`, but a cycle of `max_cycles` is one step.
    """

    metadata: ClassVar[dict[str, Any]] = EuchreEnv.metadata | {"is_parallelizable": True}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self.aec = EuchreEnv(*arguments, **options)
        self.aec.max_moves /= self.aec.rules.seats
        self.possible_agents = self.aec.possible_agents
        self.observation_spaces = self.aec.observation_spaces
        self.action_spaces = self.aec.action_spaces
        self.state_space = self.aec.state_space
        self.render_mode = self.aec.render_mode
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: ByAgent | None = None
    ) -> tuple[ByAgent, ByAgent]:
        self.aec.reset(seed, options)
        self.agents = self.possible_agents.copy()
        return self._observations(), self.aec.infos.copy()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        aec = self.aec
        if not self.agents:
            raise EuchreError("No episode is under way. Call reset().")
        if aec.agent_selection not in actions:
            raise EuchreError(f"It is the turn of {aec.agent_selection}. Give it an action.")
        aec.step(actions[aec.agent_selection])
        terminations, truncations = aec.terminations.copy(), aec.truncations.copy()
        self.agents = [
            name for name in self.agents if not (terminations[name] or truncations[name])
        ]
        return self._observations(), aec.rewards.copy(), terminations, truncations, aec.infos.copy()

    def _observations(self) -> ByAgent:
        return {agent: self.aec.observe(agent) for agent in self.possible_agents}

    def state(self) -> Array:
        return self.aec.state()

    def render(self) -> str | Array | None:
        return self.aec.render()


parallel_env = EuchreParallelEnv
"""The Parallel environment, by the name that PettingZoo expects."""
