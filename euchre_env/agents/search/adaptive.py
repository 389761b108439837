"""Search that works out whom it is playing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from euchre_env.agents.base import Agent, close_agent
from euchre_env.agents.loading import AgentSource
from euchre_env.agents.search.belief_search import SearchAgent
from euchre_env.agents.search.inference import EPSILON, log_evidence
from euchre_env.engine import Rules, View
from euchre_env.engine.view import fair_view

HEAD_START = 4  # the network's, in log-odds, on each of the other models
_DEALS = 32  # at a hand's end few cards are still unknown


class AdaptiveAgent(SearchAgent):
    """`search`, with a mixture of `models` of the other players, and its network as one more.

    After each hand it weights the models by the chance that they would have moved as its opponents
    did, and apart from that as its partner did. Each trial draws a model for both by those weights.
    """

    keeps_memory = True

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        samples: int | None = None,
        policy: AgentSource = "pretrained",
        models: AgentSource | Sequence[AgentSource] = ("heuristic", "simple", "random"),
    ) -> None:
        super().__init__(rules, seed, samples, policy)
        if isinstance(models, str) and "=" not in models:
            models = models.split(",")
        sources: Any = models if isinstance(models, list | tuple) else [models]
        self.models: list[Agent] = [self._policy, *map(self._supposed, sources)]
        self._log_odds = np.zeros((2, len(self.models)))  # for its partner, and its opponents
        self._log_odds[:, 0] = HEAD_START

    @property
    def weights(self) -> dict[str, list[float]]:
        """For `partner` and `opponents`, the chance of each model, the network first."""
        odds = np.exp(self._log_odds - self._log_odds.max(1, keepdims=True))
        partner, opponents = (odds / odds.sum(1, keepdims=True)).tolist()
        return {"partner": partner, "opponents": opponents}

    def end_hand(self, view: View) -> None:
        models = [self._model(agent)._replace(epsilon=EPSILON) for agent in self.models]
        for seat, logs in enumerate(log_evidence(fair_view(view), models, _DEALS, self.rng)):
            self._log_odds[int(seat % view.rules.teams != view.team)] += logs

    def close(self) -> None:
        for agent in self.models:
            close_agent(agent)

    def _lineup(self, view: View) -> list[Agent]:
        self._partner, self._opponents = (
            self.models[self.rng.choice(len(self.models), p=probs)]
            for probs in self.weights.values()
        )
        return super()._lineup(view)
