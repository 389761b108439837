"""What the built-in algorithms share: an optimizer, a critic, losses, schedules and some keys."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor, nn

from euchre_env.agents.neural.networks import policy_head, side_weights
from euchre_env.errors import EuchreError
from euchre_env.learn.algorithm import Algorithm, Setup
from euchre_env.learn.optimizer import MuonAdam
from euchre_env.learn.rollout import Rollout
from euchre_env.learn.settings import (
    Count,
    Fraction,
    OnGpu,
    Positive,
    Refining,
    Settings,
    Share,
    Widths,
)

WARMUP_RATE = 4e-3  # a new critic or head needs this much, however gently the policy is to be moved
GENTLE_RATE = 6e-5  # twice this starts to wear the shipped networks down

LearningRate = Annotated[
    Positive,
    OnGpu(2e-3),
    Refining(GENTLE_RATE),
    Field(description="At the start. It falls linearly to any `final_learning_rate`, or to 0."),
]
Minibatch = Annotated[
    Count, OnGpu(2, per_hand=True), Field(description="The decisions for each gradient step.")
]
LearnShare = Annotated[Share, Field(description="The share of rows kept, favouring big gradients.")]
GaeLambda = Annotated[Fraction, Field(description="GAE's lambda. Lower leans on the critic more.")]


class ActorCriticSettings(Settings):
    gae_lambda: GaeLambda = 0.5
    minibatch: Minibatch = 2048
    critic_hidden: Annotated[Widths, OnGpu([1024, 512, 256])] = [64, 64]
    """The widths of the critic's hidden layers."""
    critic_warmup: Annotated[Fraction, Refining(0.2)] = 0
    """The share of the budget for the critic alone."""


class BuiltIn(Algorithm):
    optimizer: MuonAdam  # what `update` steps. A subclass may set another, for other networks.

    def _gradient_step(
        self, loss: Tensor, rate: float, *networks: nn.Module, rates: Mapping[Tensor, float] = {}
    ) -> None:
        stepped = self.optimizer.networks if isinstance(self.optimizer, MuonAdam) else ()
        if not stepped or not {*networks} <= {*nn.ModuleList(stepped).modules()}:
            raise EuchreError(
                "The built-in update steps self.optimizer, which must be a MuonAdam of all that "
                "learns, as in MuonAdam(self.policy, self.critic). Give another optimizer another "
                "name, or write update too."
            )
        self.optimizer.step(loss, rate, rates)

    def _refuse_start(self, name: str, missing: str) -> None:
        """For a method that plays by something that a policy file does not hold."""
        if self.setup.start_from:
            raise EuchreError(
                f"{name} needs {missing}, which a weights file does not hold, so it would lose "
                "the strength of start_from. Leave that out, or use ppo, mmd, rnad or vine."
            )


class ActorCritic(BuiltIn):
    """A policy, and a centralised critic: one that sees every card, and values every team."""

    uses_hidden_cards = True
    _new_heads: Sequence[Tensor] = ()  # they can learn quickly, and leave the policy as it is

    def __init__(self, setup: Setup, settings: Any) -> None:
        super().__init__(setup, settings)
        self.critic = setup.new_critic(settings.critic_hidden)
        self.optimizer = MuonAdam(self.policy, self.critic)
        if setup._collector.settings.start_from:
            features = torch.zeros(2, setup.inputs, device=setup.device)
            self._new_heads = side_weights(self.policy, features)

    def extra_losses(
        self, rollout: Rollout, rows: Tensor, outputs: Any, progress: float
    ) -> Mapping[str, Tensor]:
        """Override this to add terms to the policy's loss. Each is logged by its name.

        Args:
            rollout: The batch.
            rows: `long [n]`, the minibatch's row numbers.
            outputs: All of the policy's heads for those rows, as it returns them.
            progress: The share of the budget that is spent, from 0 to 1.

        Returns:
            By name, the loss of each row: `[n]`.
        """
        return {}

    def _returns(self, rollout: Rollout) -> tuple[Tensor, Tensor]:
        """`[n, teams]` each: the lambda-returns, and the advantages that GAE makes of them."""
        values = rollout.values(self.critic)
        returns = rollout.lambda_returns(values, self.settings.gae_lambda)
        return returns, returns - values

    def _critic_loss(
        self, rollout: Rollout, returns: Tensor, rows: Tensor, weights: Tensor | None = None
    ) -> Tensor:
        return value_loss(self.critic(rollout.critic_inputs(rows)), returns[rows], weights)

    def _step_both(self, actor: Tensor, critic: Tensor, rate: float, progress: float) -> None:
        """On both losses, once the critic is warm. A new one would lead a trained policy astray."""
        if progress < getattr(self.settings, "critic_warmup", 0):  # a subclass's may lack the key
            self._gradient_step(critic, WARMUP_RATE, self.critic)
        else:
            rates = dict.fromkeys(self._new_heads, max(rate, WARMUP_RATE * (1 - progress)))
            self._gradient_step(actor + critic, rate, self.policy, self.critic, rates=rates)


def add_terms(
    log: dict[str, Tensor], terms: Mapping[str, Tensor], rows: Tensor, weights: Tensor | None = None
) -> Tensor | int:
    """Log the mean of each of `extra_losses`, and give their sum. Sampled rows have `weights`."""
    for name, losses in terms.items():
        if name in log or getattr(losses, "shape", None) != rows.shape:
            raise EuchreError(
                f"extra_losses must give {name} as a loss for each row, of shape ({len(rows)},), "
                f"and call it none of: {', '.join(log)}."
            )
        log[name] = losses.mean() if weights is None else weights @ losses.float()
    return sum(log[name] for name in terms)


def anneal(start: float, end: float, progress: float) -> float:
    """From `start` to `end` in a straight line."""
    return start + (end - start) * progress


def decay(start: float, end: float, progress: float) -> float:
    """Exponential decay from `start` to `end`, or a straight line if either is 0."""
    if start == 0 or end == 0:
        return anneal(start, end, progress)
    return start ** (1 - progress) * end**progress


def importance_sample(sizes: Tensor, share: float, parts: int) -> Iterator[tuple[Tensor, Tensor]]:
    """About `share` of the rows, drawn in proportion to `sizes`, and shuffled into `parts`.

    Each part comes with weights, by which its sum estimates the mean over every row without bias.
    """
    probs = torch.ones_like(sizes)
    if share < 1:
        # The floor keeps a rare row's weight within bounds.
        probs = (share * sizes / sizes.mean().clamp(min=1e-12)).clamp(share / 10, 1)
    rows = (torch.rand_like(probs) < probs).nonzero()[:, 0]
    for part in rows[torch.randperm(len(rows), device=rows.device)].tensor_split(parts):
        yield part, parts / (len(sizes) * probs[part])


def means(logs: Iterable[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Each metric's mean over the minibatches."""
    rows = list(logs)
    return {name: torch.stack([row[name] for row in rows]).detach().mean() for name in rows[0]}


def chosen(by_output: Tensor, actions: Tensor) -> Tensor:
    """`[n]`: each row's entry for its action, from `[n, outputs]` and `long [n]`."""
    return policy_head(by_output).gather(1, actions[:, None])[:, 0]


def entropy(log_probs: Tensor) -> Tensor:
    """`[n]`: H = -sum_a p(a) log p(a), from `[n, outputs]`."""
    return -(log_probs.softmax(1) * log_probs).sum(1)


def value_loss(values: Tensor, targets: Tensor, weights: Tensor | None = None) -> Tensor:
    """The mean of (V - G)^2, for two tensors of one shape.

    With `weights`, `[n]`, they are `[n, teams]`, and it is sum_i w_i mean_team (V - G)^2.
    """
    errors = (values - targets).square()
    return errors.mean() if weights is None else weights @ errors.mean(1)


def imitation_loss(log_probs: Tensor, actions: Tensor) -> Tensor:
    """The mean of -log p(a), from `[n, outputs]` and `long [n]`."""
    return -chosen(log_probs, actions).mean()
