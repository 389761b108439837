"""Regularised Nash dynamics, the method of DeepNash (Perolat et al., 2022).

Each move pays its team -eta log(policy / reference), and the other teams the opposite. That game
has one equilibrium, which neural replicator dynamics (NeuRD; Hennes et al., 2020) converge to. The
policy becomes the next reference, and these fixed points approach an equilibrium of the real game.

Departures from the paper: a separate critic sees every hand; hands come from the current policy,
so lambda-returns stand in for V-trace and there is no target network; the reference follows the
policy as a moving average, not in jumps; Muon takes the steps; and play is not post-processed.
"""

import copy

import torch
from pydantic import Field
from torch import Tensor

from euchre_env.learn import Algorithm, MuonAdam, Rollout, Settings, Setup, masked_log_softmax
from euchre_env.learn.updates import critic_first


class RNaDSettings(Settings):
    learning_rate: float = Field(default=4e-3, gt=0)
    eta: float = Field(default=0.1, gt=0)
    reference_step: float = Field(default=0.03, gt=0, le=1)
    logit_limit: float = Field(default=5, gt=0)
    importance_limit: float = Field(default=10, ge=1)
    gae_lambda: float = Field(default=0.5, ge=0, le=1)
    minibatch: int = Field(default=2048, ge=1)
    critic_warmup: float = Field(default=0, ge=0, le=1)


class RNaD(Algorithm):
    """Regularised Nash dynamics (Perolat et al., 2022). configs/rnad.yaml has its settings."""

    Settings = RNaDSettings
    uses_hidden_cards = True

    def __init__(self, setup: Setup, settings: RNaDSettings) -> None:
        super().__init__(setup, settings)
        self.reference = copy.deepcopy(self.policy).eval()
        self.critic = setup.new_critic([64, 64])
        self.descent = MuonAdam(self.policy, self.critic)

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        settings, rate = self.settings, self.settings.learning_rate * (1 - progress)
        with torch.no_grad():
            forces, returns, drift = self._forces(rollout, rollout.values(self.critic))

        for rows in rollout.minibatches(settings.minibatch):
            mask, force = rollout.mask[rows], forces[rows]
            logits = masked_log_softmax(self.policy(rollout.features[rows]), mask) * mask
            logits = logits - logits.sum(1, keepdim=True) / mask.sum(1, keepdim=True)
            # NeuRD pushes on the logits themselves, so they would otherwise grow without end.
            may_move = mask & (logits * force.sign() < settings.logit_limit)
            policy_loss = -(logits * force * may_move).sum(1).mean()
            value_loss = (self.critic(rollout.critic_inputs(rows)) - returns[rows]).square().mean()
            loss = policy_loss + value_loss
            self.descent.step(*critic_first(settings, progress, loss, value_loss, rate))

        for old, new in zip(self.reference.parameters(), self.policy.parameters(), strict=True):
            old.data.lerp_(new.data, settings.reference_step)
        return {"value_loss": value_loss, "reference_kl": drift}

    def _forces(self, rollout: Rollout, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """In the regularised game: each move's advantage, the critic's targets, and the mean KL."""
        settings, mask, chances = self.settings, rollout.mask, rollout.log_probs.exp()
        reference = masked_log_softmax(self.reference(rollout.features), mask)
        log_ratios = (rollout.log_probs - reference) * mask
        drift = (chances * log_ratios).sum(1, keepdim=True)

        shares = torch.full_like(values[0], 1 / (values.shape[1] - 1))
        shares[0] = -1
        regularised = rollout.shaped(settings.eta * drift * shares)
        returns = regularised.lambda_returns(values, settings.gae_lambda)

        # Only the move made has a sampled value. Every move's own penalty is known.
        made = rollout.action[:, None]
        weights = chances.gather(1, made).reciprocal().clamp(max=settings.importance_limit)
        worth = (-settings.eta * log_ratios).scatter_add(
            1, made, weights * (returns - values)[:, :1]
        )
        return worth - (chances * worth).sum(1, keepdim=True), returns, drift.mean()
