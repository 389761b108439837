"""Deep Monte Carlo, the method of DouZero (Zha et al., 2021).

The network's outputs are action values. Each move made is regressed on how its hand ended, with no
critic and no bootstrapping, and play is greedy but for a share of random moves.
"""

from torch import Tensor

from euchre_env.agents.neural.networks import policy_head
from euchre_env.learn.algorithm import Algorithm, Count, Fraction, Positive, Settings, Setup
from euchre_env.learn.optimisers import MuonAdam
from euchre_env.learn.rollout import Decisions, Rollout, epsilon_greedy
from euchre_env.learn.updates import anneal, means


class DeepMonteCarloSettings(Settings):
    learning_rate: Positive = 4e-3
    epsilon: Fraction = 0.15
    final_epsilon: Fraction = 0.03
    minibatch: Count = 2048


class DeepMonteCarlo(Algorithm):
    """Deep Monte Carlo (Zha et al., 2021). configs/dmc.yaml has its settings."""

    Settings = DeepMonteCarloSettings

    def __init__(self, setup: Setup, settings: DeepMonteCarloSettings) -> None:
        super().__init__(setup, settings)
        self.descent = MuonAdam(self.policy)
        self.epsilon = settings.epsilon

    def act(self, decisions: Decisions) -> Tensor:
        return epsilon_greedy(self.policy(decisions.features), decisions.mask, self.epsilon)

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        settings, logs = self.settings, []
        self.epsilon = anneal(settings.epsilon, settings.final_epsilon, progress)
        for rows in rollout.minibatches(settings.minibatch):
            values = policy_head(self.policy(rollout.features[rows]))
            values = values.gather(1, rollout.action[rows, None])
            loss = (values - rollout.rewards[rows, :1]).square().mean()
            self.descent.step(loss, anneal(settings.learning_rate, 0, progress))
            logs.append({"value_loss": loss})
        return means(logs)
