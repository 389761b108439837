"""Small steps that most algorithms share."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


def anneal(start: float, end: float, progress: float) -> float:
    """From `start` to `end` by equal steps."""
    return start + (end - start) * progress


def decay(start: float, end: float, progress: float) -> float:
    """From `start` to `end` by equal ratios."""
    return start ** (1 - progress) * end**progress


def descend(optimiser: torch.optim.Optimizer, loss: Tensor, learning_rate: float) -> None:
    """One gradient step."""
    for group in optimiser.param_groups:
        group["lr"] = learning_rate
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def adam(*modules: nn.Module) -> torch.optim.Adam:
    return torch.optim.Adam(nn.ModuleList(modules).parameters(), eps=1e-6, fused=True)


def means(logs: Iterable[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Each metric's mean over the minibatches."""
    rows = list(logs)
    return {name: torch.stack([row[name] for row in rows]).detach().mean() for name in rows[0]}
