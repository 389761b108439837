"""What an algorithm is given: decisions to make, and finished hands to learn from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

_ILLEGAL = -1e9  # finite, so that probability times log-probability is 0 and not NaN


class Decisions(NamedTuple):
    """Positions that await the learner's move. Each has at least two legal outputs."""

    features: Tensor  # float [n, inputs]
    mask: Tensor  # bool [n, outputs], the legal ones
    hand: Tensor  # long [n], which of this batch's hands
    seat: Tensor  # long [n]


@dataclass(frozen=True)
class Rollout:
    """The learner's decisions in a batch of whole hands, in the order that they were made.

    Where a column goes by team, the deciding seat's own team is first.
    """

    features: Tensor  # float [n, inputs]
    mask: Tensor  # bool [n, outputs]
    hand: Tensor  # long [n]
    seat: Tensor  # long [n]
    critic_features: Tensor  # float [n, critic inputs]; no columns unless `uses_hidden_cards`
    action: Tensor  # long [n], the output chosen
    log_probs: Tensor  # float [n, outputs], the distribution that it was drawn from
    rewards: Tensor  # float [n, teams], for the hand as it ended
    steps: tuple[slice, ...]  # runs of rows, in none of which a hand appears twice

    def __len__(self) -> int:
        return len(self.action)

    def minibatches(self, size: int) -> Iterator[Tensor]:
        """The row numbers, shuffled and split into nearly equal parts of about `size`."""
        order = torch.randperm(len(self), device=self.action.device)
        yield from order.tensor_split(max(1, round(len(self) / size)))

    def successors(self, same_seat: bool = False) -> Tensor:
        """`long [n]`: the row of the hand's next decision, or the seat's own next; -1 if none."""
        seats = int(self.seat.max()) + 1
        chain = self.hand * seats + self.seat if same_seat else self.hand
        upcoming = chain.new_full((int(chain.max()) + 1,), -1)
        rows, found = torch.arange(len(self), device=chain.device), torch.empty_like(chain)
        for step in reversed(self.steps):
            found[step] = upcoming[chain[step]]
            upcoming[chain[step]] = rows[step]
        return found

    def lambda_returns(self, values: Tensor, gae_lambda: float) -> Tensor:
        """`[n, teams]`, from a critic's `values` of the same shape.

        G = the reward at a hand's last decision, and (1 - lambda) V' + lambda G' before it, where
        ' marks the next decision, whoever makes it. G - V is the generalised advantage estimate.
        """
        if values.shape != self.rewards.shape:
            raise ValueError(
                f"values must have a column for each team, shape {tuple(self.rewards.shape)}, "
                f"not {tuple(values.shape)}"
            )
        teams, after = self.rewards.shape[1], self.successors()
        # The next seat lists the teams from its own.
        shift = self.seat - self.seat[after]
        columns = (torch.arange(teams, device=after.device) + shift[:, None]) % teams
        returns = self.rewards.clone()
        for step in reversed(self.steps):
            rows = after[step]
            onward = values[rows].lerp(returns[rows], gae_lambda).gather(1, columns[step])
            returns[step] = onward.where(rows[:, None] >= 0, self.rewards[step])
        return returns


def masked_log_softmax(logits: Tensor, mask: Tensor) -> Tensor:
    """Log-probabilities with all of the probability on legal outputs."""
    return logits.where(mask, _ILLEGAL).log_softmax(-1)


def epsilon_greedy(values: Tensor, mask: Tensor, epsilon: float) -> Tensor:
    """Logits that take the best legal output, but any legal one with a chance of `epsilon`."""
    best = values.where(mask, -torch.inf).argmax(1, keepdim=True)
    chances = (epsilon / mask.sum(1, keepdim=True)).expand_as(values).clone()
    return chances.scatter_add_(1, best, torch.full_like(chances, 1 - epsilon)).log()
