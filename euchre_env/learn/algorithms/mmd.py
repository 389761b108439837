"""Magnetic mirror descent (Sokota et al., 2023), with the uniform policy as the magnet.

Each update maximises
    E[advantage] - temperature KL(policy | magnet) - KL(policy | old policy) / step_size.
The magnet keeps self-play from cycling, and its pull fades as the run goes on.
"""

from torch import Tensor

from euchre_env.learn.algorithm import Algorithm, Count, Fraction, Positive, Settings, Setup, Widths
from euchre_env.learn.optimisers import MuonAdam
from euchre_env.learn.rollout import Rollout, masked_log_softmax
from euchre_env.learn.updates import anneal, critic_first, decay, means


class MMDSettings(Settings):
    learning_rate: Positive = 4e-3
    temperature: Positive = 0.5
    final_temperature: Positive = 0.01
    step_size: Positive = 10
    gae_lambda: Fraction = 0.5
    minibatch: Count = 2048
    critic_hidden: Widths = [64, 64]
    critic_warmup: Fraction = 0


class MMD(Algorithm):
    """Magnetic mirror descent (Sokota et al., 2023). configs/mmd.yaml has its settings."""

    Settings = MMDSettings
    uses_hidden_cards = True

    def __init__(self, setup: Setup, settings: MMDSettings) -> None:
        super().__init__(setup, settings)
        self.critic = setup.new_critic(settings.critic_hidden)
        self.descent = MuonAdam(self.policy, self.critic)

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        settings = self.settings
        temperature = decay(settings.temperature, settings.final_temperature, progress)
        rate = anneal(settings.learning_rate, 0, progress)
        values = rollout.values(self.critic)
        returns = rollout.lambda_returns(values, settings.gae_lambda)
        advantages = (returns - values)[:, 0]

        logs = []
        for rows in rollout.minibatches(settings.minibatch):
            mask = rollout.mask[rows]
            log_probs = masked_log_softmax(self.policy(rollout.features[rows]), mask)
            probs, moved = log_probs.softmax(1), log_probs - rollout.log_probs[rows]
            ratio = moved.gather(1, rollout.action[rows, None])[:, 0].exp()
            policy_loss = -(ratio * advantages[rows]).mean()
            magnet_kl = ((probs * log_probs).sum(1) + mask.sum(1).log()).mean()
            step_kl = (probs * moved).sum(1).mean()
            value_loss = (self.critic(rollout.critic_inputs(rows)) - returns[rows]).square().mean()

            loss = policy_loss + temperature * magnet_kl + step_kl / settings.step_size + value_loss
            self.descent.step(*critic_first(settings, progress, loss, value_loss, rate))
            logs.append(
                {
                    "policy_loss": policy_loss,
                    "value_loss": value_loss,
                    "magnet_kl": magnet_kl,
                    "step_kl": step_kl,
                }
            )
        return means(logs)
