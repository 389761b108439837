"""Deep Monte Carlo, the method of DouZero (Zha et al., 2021).

The network's outputs are action values. Each move made is regressed on how its hand ended, with no
critic and no bootstrapping, and play is epsilon-greedy.

Departures from the paper:
- One network plays every seat. It has an output for each move, and no LSTM over the history.
- It learns from each batch once and at once, with Muon, and epsilon falls as the run goes on.
"""

from typing import Annotated

from torch import Tensor

from euchre_env.agents.neural.weights import read_policy
from euchre_env.learn.algorithm import Setup
from euchre_env.learn.algorithms import base
from euchre_env.learn.algorithms.base import anneal, chosen, means, value_loss
from euchre_env.learn.optimizer import MuonAdam
from euchre_env.learn.rollout import Decisions, Rollout, epsilon_greedy
from euchre_env.learn.settings import Fraction, Refining, Settings


class DeepMonteCarloSettings(Settings):
    learning_rate: base.LearningRate = 4e-3
    epsilon: Annotated[Fraction, Refining(0.03)] = 0.15
    """The share of random moves at the start. It falls linearly."""
    final_epsilon: Fraction = 0.03
    """That share at the end."""
    minibatch: base.Minibatch = 2048


class DeepMonteCarlo(base.BuiltIn):
    """Deep Monte Carlo (Zha et al., 2021)."""

    Settings = DeepMonteCarloSettings
    defaults = {"hidden": [128, 128], "batch_hands": 256}

    def __init__(self, setup: Setup, settings: DeepMonteCarloSettings) -> None:
        super().__init__(setup, settings)
        self.optimizer = MuonAdam(self.policy)
        self.epsilon = settings.epsilon
        if setup.start_from and read_policy(setup.start_from)[0].algorithm != "dmc":
            self._refuse_start("dmc", "action values")

    def act(self, decisions: Decisions) -> Tensor:
        return epsilon_greedy(self.policy(decisions.features), decisions.mask, self.epsilon)

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        settings, logs = self.settings, []
        self.epsilon = anneal(settings.epsilon, settings.final_epsilon, progress)
        for rows in rollout.minibatches(settings.minibatch):
            q_values = chosen(self.policy(rollout.features[rows]), rollout.action[rows])
            loss = value_loss(q_values, rollout.rewards[rows, 0])
            self._gradient_step(loss, anneal(settings.learning_rate, 0, progress))
            logs.append({"value_loss": loss})
        return means(logs)
