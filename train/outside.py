"""What the scripts for outside trainers share: fixed opponents, and the final measurement."""

from typing import Any

from pettingzoo.utils import BaseWrapper
from torch import nn

from euchre_env.agents import make_agent
from euchre_env.arena import evaluate
from euchre_env.learn import network_agent

SEED = 1_000_003  # for measuring. A seed that training used would deal the same cards again.


class Against(BaseWrapper):
    """Makes the moves of every seat outside team 0. It is for episodes of one hand."""

    def __init__(self, env: Any, opponent: str, seed: int) -> None:
        super().__init__(env)
        self._table = table = env.unwrapped
        self._fixed = {
            name: make_agent(opponent, table.rules, seed + seat)
            for seat, name in enumerate(table.possible_agents)
            if seat % table.rules.teams
        }

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        super().reset(seed, options)
        self._play_on()

    def step(self, action: Any) -> None:
        super().step(action)
        self._play_on()

    def _play_on(self) -> None:
        while self.agent_selection in self._fixed and not self._table.game.hand_over:
            move = self._fixed[self.agent_selection].act(self._table.view(self.agent_selection))
            self.env.step(self.env.output_for(move))


def measure(network: nn.Module, rules: str, deals: int = 10_000) -> None:
    """Play a team of the network's copies against each baseline."""
    for baseline in "random", "simple", "heuristic":
        print(evaluate(network_agent(network, rules), baseline, rules, deals=deals, seed=SEED))
