"""Magnetic mirror descent (Sokota et al., 2023).

Each update maximises
    E[advantage] - temperature KL(policy | magnet) - KL(policy | old policy) / step_size.
The magnet keeps self-play from cycling. The paper's guarantee is for two players.

Departures from the paper:
- The magnet is always the uniform policy, and its pull fades as the run goes on.
- One pass of gradient steps stands in for the exact maximum.
- The shared policy, the centralised critic and Muon are as for PPO.
"""

from typing import Annotated

from torch import Tensor

from euchre_env.learn.algorithms import base
from euchre_env.learn.algorithms.base import anneal, chosen, decay, means
from euchre_env.learn.rollout import Rollout, masked_log_softmax
from euchre_env.learn.settings import Positive, Refining


class MMDSettings(base.ActorCriticSettings):
    learning_rate: Annotated[base.LearningRate, Refining(4e-5)] = 4e-3
    temperature: Annotated[Positive, Refining(0.01)] = 0.5
    """The pull towards the magnet at the start, in points a nat. It decays exponentially."""
    final_temperature: Annotated[Positive, Refining(0.005)] = 0.01
    """That pull at the end."""
    step_size: Positive = 10
    """Smaller keeps each update closer to the policy that played the batch."""


class MMD(base.ActorCritic):
    """Magnetic mirror descent (Sokota et al., 2023)."""

    Settings = MMDSettings
    defaults = {"hidden": [128, 128], "batch_hands": 256}
    gpu_batch_hands = 65_536

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        settings, logs = self.settings, []
        temperature = decay(settings.temperature, settings.final_temperature, progress)
        rate = anneal(settings.learning_rate, 0, progress)
        returns, advantages = self._returns(rollout)
        for rows in rollout.minibatches(settings.minibatch):
            mask, old, actions = rollout.mask[rows], rollout.log_probs[rows], rollout.action[rows]
            log_probs = masked_log_softmax(outputs := rollout.outputs(self.policy, rows), mask)
            log = mmd_losses(log_probs, old, mask, actions, advantages[rows, 0])
            actor_loss = log["policy_loss"] + temperature * log["magnet_kl"]
            actor_loss = actor_loss + log["step_kl"] / settings.step_size
            log["value_loss"] = self._critic_loss(rollout, returns, rows)
            terms = self.extra_losses(rollout, rows, outputs, progress)
            actor_loss = actor_loss + base.add_terms(log, terms, rows)
            self._step_both(actor_loss, log["value_loss"], rate, progress)
            logs.append(log)
        return means(logs)


def mmd_losses(
    log_probs: Tensor, old_log_probs: Tensor, mask: Tensor, actions: Tensor, advantages: Tensor
) -> dict[str, Tensor]:
    """The means of -A p(a) / p_old(a), of KL(p | uniform over the mask) and of KL(p | p_old).

    The first three arguments are `[n, outputs]`, and the others `[n]`.
    """
    probs, log_ratios = log_probs.softmax(1), log_probs - old_log_probs
    return {
        "policy_loss": -(chosen(log_ratios, actions).exp() * advantages).mean(),
        "magnet_kl": ((probs * log_probs).sum(1) + mask.sum(1).log()).mean(),
        "step_kl": (probs * log_ratios).sum(1).mean(),
    }
