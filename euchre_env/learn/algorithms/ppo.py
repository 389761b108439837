"""Proximal policy optimisation (Schulman et al., 2017), with a critic that sees every hand."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from euchre_env.learn.algorithm import (
    Algorithm,
    Count,
    Fraction,
    NonNegative,
    Positive,
    Settings,
    Setup,
    Widths,
)
from euchre_env.learn.optimisers import MuonAdam
from euchre_env.learn.rollout import Rollout, masked_log_softmax
from euchre_env.learn.updates import anneal, critic_first, decay, importance_sample, means


class PPOSettings(Settings):
    learning_rate: Positive = 4e-3
    final_learning_rate: NonNegative = 5e-5
    entropy: NonNegative = 0.4
    final_entropy: NonNegative = 0.015
    gae_lambda: Fraction = 0.85
    clip: Positive = 0.2
    epochs: Count = 1
    minibatch: Count = 4096
    learn_share: Annotated[float, Field(gt=0, le=1)] = 0.3
    critic_hidden: Widths = [64, 64]
    critic_warmup: Fraction = 0


class PPO(Algorithm):
    """Proximal policy optimisation (Schulman et al., 2017). configs/ppo.yaml has its settings."""

    Settings = PPOSettings
    uses_hidden_cards = True

    def __init__(self, setup: Setup, settings: PPOSettings) -> None:
        super().__init__(setup, settings)
        self.critic = setup.new_critic(settings.critic_hidden)
        self.descent = MuonAdam(self.policy, self.critic)

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        settings = self.settings
        rate = anneal(settings.learning_rate, settings.final_learning_rate, progress)
        entropy_bonus = decay(settings.entropy, settings.final_entropy, progress)

        values = rollout.values(self.critic)
        returns = rollout.lambda_returns(values, settings.gae_lambda)
        advantages = (returns - values)[:, 0]  # left in points, the entropy bonus's unit
        old_log_prob = rollout.log_probs.gather(1, rollout.action[:, None])[:, 0]
        sizes = gradient_sizes(rollout, advantages, entropy_bonus)

        logs, parts = [], max(1, round(len(rollout) / settings.minibatch))
        for _ in range(settings.epochs):
            for (rows, weights), (critic_rows, critic_weights) in zip(
                importance_sample(sizes, settings.learn_share, parts),
                importance_sample((returns - values).norm(dim=1), settings.learn_share, parts),
                strict=True,
            ):
                logits = self.policy(rollout.features.index_select(0, rows))
                log_probs = masked_log_softmax(logits, rollout.mask[rows])
                log_prob = log_probs.gather(1, rollout.action[rows, None])[:, 0]
                log_ratio = log_prob - old_log_prob[rows]
                ratio, advantage = log_ratio.exp(), advantages[rows]
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                policy_loss = -weights @ torch.min(ratio * advantage, clipped * advantage)
                entropy = -weights @ (log_probs.softmax(1) * log_probs).sum(1)

                errors = self.critic(rollout.critic_inputs(critic_rows)) - returns[critic_rows]
                value_loss = critic_weights @ errors.square().mean(1)

                loss = policy_loss - entropy_bonus * entropy + value_loss
                self.descent.step(*critic_first(settings, progress, loss, value_loss, rate))
                logs.append(
                    {
                        "policy_loss": policy_loss,
                        "value_loss": value_loss,
                        "entropy": entropy,
                        "approx_kl": weights @ (ratio - 1 - log_ratio),
                        "clipfrac": weights @ (ratio != clipped).float(),
                    }
                )
        unexplained = advantages.var(correction=0) / (returns[:, 0].var(correction=0) + 1e-9)
        return means(logs) | {"explained_variance": 1 - unexplained}


def gradient_sizes(rollout: Rollout, advantages: Tensor, entropy_bonus: float) -> Tensor:
    """`[n]`: the size of each decision's gradient on the logits that it was drawn from.

    Most are near zero: the move was near certain, or made no difference.
    """
    chances = rollout.log_probs.softmax(1)
    entropy = -(chances * rollout.log_probs).sum(1, keepdim=True)
    gradient = chances * (advantages[:, None] + entropy_bonus * (rollout.log_probs + entropy))
    return gradient.scatter_add_(1, rollout.action[:, None], -advantages[:, None]).norm(dim=1)
