"""Proximal policy optimisation (Schulman et al., 2017).

Departures from the paper:
- One policy plays every seat. Its critic is centralised: it sees every card, and returns follow a
  hand from seat to seat, with no discount.
- Advantages are not normalised. They stay in points, the unit of the entropy bonus, which decays.
- It makes one pass, over about 30% of the rows (`learn_share`). They are drawn in proportion to
  the size of their gradients, and weighted so that the gradient stays unbiased.
  A recurrent policy learns from every row instead, by backpropagation through whole episodes.
- Muon steps the inner layers, and Adam the rest.
"""

from typing import Annotated

import torch
from torch import Tensor

from euchre_env.agents.neural.networks import is_recurrent
from euchre_env.learn.algorithms import base
from euchre_env.learn.algorithms.base import (
    anneal,
    chosen,
    decay,
    entropy,
    importance_sample,
    means,
)
from euchre_env.learn.rollout import Rollout, masked_log_softmax
from euchre_env.learn.settings import Count, NonNegative, OnGpu, Positive, Refining


class PPOSettings(base.ActorCriticSettings):
    learning_rate: Annotated[Positive, OnGpu(2e-3), Refining(base.GENTLE_RATE)] = 4e-3
    """At the start. It falls linearly to any `final_learning_rate`, or to 0."""
    final_learning_rate: Annotated[NonNegative, OnGpu(1e-5), Refining(0.0)] = 5e-5
    """At the end."""
    entropy: Annotated[NonNegative, Refining(0.01)] = 0.4
    """The entropy bonus at the start, in points a nat. It decays exponentially."""
    final_entropy: Annotated[NonNegative, OnGpu(0.005), Refining(0.005)] = 0.015
    """The entropy bonus at the end."""
    gae_lambda: Annotated[base.GaeLambda, OnGpu(0.7)] = 0.85
    clip: Positive = 0.2
    """The probability ratio is clipped this far from 1."""
    epochs: Count = 1
    """Passes over each batch. Fresh hands cost less than a second pass."""
    minibatch: base.Minibatch = 4096
    learn_share: base.LearnShare = 0.3


class PPO(base.ActorCritic):
    """Proximal policy optimisation (Schulman et al., 2017)."""

    Settings = PPOSettings
    trains_recurrent = True
    gpu_batch_hands = 65_536

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        settings = self.settings
        rate = anneal(settings.learning_rate, settings.final_learning_rate, progress)
        entropy_bonus = decay(settings.entropy, settings.final_entropy, progress)

        returns, by_team = self._returns(rollout)
        advantages, old_log_prob = by_team[:, 0], chosen(rollout.log_probs, rollout.action)
        sizes = gradient_sizes(rollout.log_probs, rollout.action, advantages, entropy_bonus)

        logs, parts = [], max(1, round(len(rollout) / settings.minibatch))
        for _ in range(settings.epochs):
            for_actor = importance_sample(sizes, settings.learn_share, parts)
            if is_recurrent(self.policy):
                for_actor = ((r, sizes.new_ones(len(r)) / len(r)) for r in rollout.episodes(parts))
            by_error = importance_sample(by_team.norm(dim=1), settings.learn_share, parts)
            for (rows, weights), for_critic in zip(for_actor, by_error, strict=False):
                outputs = rollout.outputs(self.policy, rows)
                log_probs = masked_log_softmax(outputs, rollout.mask[rows])
                log_ratio = chosen(log_probs, rollout.action[rows]) - old_log_prob[rows]
                ratio = log_ratio.exp()
                log = {
                    "policy_loss": weights @ clipped_loss(ratio, advantages[rows], settings.clip),
                    "entropy": weights @ entropy(log_probs),
                    "value_loss": self._critic_loss(rollout, returns, *for_critic),
                    "approx_kl": weights @ (ratio - 1 - log_ratio),
                    "clipfrac": weights @ ((ratio - 1).abs() > settings.clip).float(),
                }
                terms = self.extra_losses(rollout, rows, outputs, progress)
                actor_loss = log["policy_loss"] - entropy_bonus * log["entropy"]
                actor_loss = actor_loss + base.add_terms(log, terms, rows, weights)
                self._step_both(actor_loss, log["value_loss"], rate, progress)
                logs.append(log)
        unexplained = advantages.var(correction=0) / (returns[:, 0].var(correction=0) + 1e-9)
        return means(logs) | {"explained_variance": 1 - unexplained}


def clipped_loss(ratio: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """`[n]`: -min(r A, clip(r, 1 - clip, 1 + clip) A), from r = p(a) / p_old(a) and A, `[n]`."""
    clipped = ratio.clamp(1 - clip, 1 + clip)
    return -torch.min(ratio * advantages, clipped * advantages)


def gradient_sizes(log_probs: Tensor, actions: Tensor, advantages: Tensor, bonus: float) -> Tensor:
    """`[n]`: the norm of the gradient of -A log p(a) - bonus H on each row's logits.

    Most are near zero: the move was near certain, or made no difference.
    """
    surprise = log_probs + entropy(log_probs)[:, None]
    gradient = log_probs.softmax(1) * (advantages[:, None] + bonus * surprise)
    return gradient.scatter_add_(1, actions[:, None], -advantages[:, None]).norm(dim=1)
