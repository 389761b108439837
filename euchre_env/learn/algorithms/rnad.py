"""Regularised Nash dynamics, the method of DeepNash (Perolat et al., 2022).

Each move pays its team -eta log(policy / reference), and the other teams the opposite. Neural
replicator dynamics (NeuRD; Hennes et al., 2020) solve that game, and the policy becomes the next
reference. With two players, these fixed points approach an equilibrium of the real game. With
partners or three sides, nothing is proven.

Departures from the paper:
- Hands come from the current policy, so lambda-returns stand in for V-trace, and there is no
  target network.
- The importance weight 1 / p(a) is capped at `importance_limit`, which biases rare moves' values.
- The reference follows the policy as a moving average, not in jumps.
- Play is not post-processed. The centralised critic and Muon are as for PPO.
"""

import copy
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from euchre_env.learn.algorithm import Setup
from euchre_env.learn.algorithms import base
from euchre_env.learn.rollout import Rollout, masked_log_softmax
from euchre_env.learn.settings import Positive, Refining, Share


class RNaDSettings(base.ActorCriticSettings):
    learning_rate: Annotated[base.LearningRate, Refining(2e-5)] = 4e-3
    eta: Positive = 0.1
    """The pull towards the reference policy, in points a nat."""
    reference_step: Share = 0.03
    """How far the reference moves towards the policy at each update."""
    logit_limit: Positive = 5
    """NeuRD pushes no logit further than this from the mean."""
    importance_limit: Annotated[float, Field(ge=1)] = 10
    """The cap on importance weights."""


class RNaD(base.ActorCritic):
    """Regularised Nash dynamics (Perolat et al., 2022)."""

    Settings = RNaDSettings
    defaults = {"hidden": [128, 128], "eval_policy": "sampled"}

    def __init__(self, setup: Setup, settings: RNaDSettings) -> None:
        super().__init__(setup, settings)
        self.reference = copy.deepcopy(self.policy).eval()

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        settings, rate = self.settings, self.settings.learning_rate * (1 - progress)
        probs, teams = rollout.log_probs.exp(), rollout.rewards.shape[1]
        with torch.no_grad():
            reference = masked_log_softmax(self.reference(rollout.features), rollout.mask)
        log_ratios = (rollout.log_probs - reference) * rollout.mask
        kl = (probs * log_ratios).sum(1, keepdim=True)
        shares = torch.full((teams,), 1 / (teams - 1), device=kl.device)
        shares[0] = -1  # the mover pays the penalty to the other teams
        returns, sampled = self._returns(rollout.shaped(settings.eta * kl * shares))
        penalties, limit = settings.eta * log_ratios, settings.importance_limit
        advantages = regularised_advantages(probs, penalties, rollout.action, sampled[:, 0], limit)

        logs = []
        for rows in rollout.minibatches(settings.minibatch):
            mask, outputs = rollout.mask[rows], rollout.outputs(self.policy, rows)
            log_probs = masked_log_softmax(outputs, mask)
            log = {"value_loss": self._critic_loss(rollout, returns, rows)}
            terms = self.extra_losses(rollout, rows, outputs, progress)
            actor_loss = neurd_loss(log_probs, mask, advantages[rows], settings.logit_limit)
            actor_loss = actor_loss + base.add_terms(log, terms, rows)
            self._step_both(actor_loss, log["value_loss"], rate, progress)
            logs.append(log)

        for old, new in zip(self.reference.parameters(), self.policy.parameters(), strict=True):
            old.data.lerp_(new.data, settings.reference_step)
        return base.means(logs) | {"reference_kl": kl.mean()}


def regularised_advantages(
    probs: Tensor, penalties: Tensor, actions: Tensor, sampled: Tensor, limit: float
) -> Tensor:
    """`[n, outputs]`: Q - sum_b p(b) Q(b), for Q(b) = [b = a] min(1 / p(a), limit) A - penalty(b).

    Only the move made has a `sampled` advantage A, `[n]`. Every move's own penalty is known.
    """
    weights = probs.gather(1, actions[:, None]).reciprocal().clamp(max=limit)
    q_values = (-penalties).scatter_add(1, actions[:, None], weights * sampled[:, None])
    return q_values - (probs * q_values).sum(1, keepdim=True)


def neurd_loss(logits: Tensor, mask: Tensor, advantages: Tensor, limit: float) -> Tensor:
    """The mean of -sum_a z(a) A(a), where z is the legal logits less their mean: `[n, outputs]`.

    It pushes on the logits themselves, so a term is dropped if it would take z past the `limit`.
    """
    legal = logits * mask
    centred = legal - legal.sum(1, keepdim=True) / mask.sum(1, keepdim=True)
    may_move = mask & (centred * advantages.sign() < limit)
    return -(centred * advantages * may_move).sum(1).mean()
