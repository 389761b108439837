"""Small steps that most algorithms share."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor

WARMUP_RATE = 4e-3  # a new critic needs this much, however gently the policy is to be moved


def anneal(start: float, end: float, progress: float) -> float:
    """From `start` to `end` in a straight line."""
    return start + (end - start) * progress


def decay(start: float, end: float, progress: float) -> float:
    """Exponential decay from `start` to `end`, or a straight line if either is 0."""
    if start == 0 or end == 0:
        return anneal(start, end, progress)
    return start ** (1 - progress) * end**progress


def critic_first(
    settings: object, progress: float, loss: Tensor, value_loss: Tensor, rate: float
) -> tuple[Tensor, float]:
    """What to step on, and how fast. A new critic would lead a trained policy astray."""
    warming = progress < getattr(settings, "critic_warmup", 0)  # a subclass's may lack the key
    return (value_loss, WARMUP_RATE) if warming else (loss, rate)


def importance_sample(sizes: Tensor, share: float, parts: int) -> Iterator[tuple[Tensor, Tensor]]:
    """About `share` of the rows, drawn in proportion to `sizes`, and shuffled into `parts`.

    Each part comes with weights, by which its sum estimates the mean over every row without bias.
    """
    chances = torch.ones_like(sizes)
    if share < 1:
        # The floor keeps a rare row's weight within bounds.
        chances = (share * sizes / sizes.mean().clamp(min=1e-12)).clamp(share / 10, 1)
    rows = (torch.rand_like(chances) < chances).nonzero()[:, 0]
    for part in rows[torch.randperm(len(rows), device=rows.device)].tensor_split(parts):
        yield part, parts / (len(sizes) * chances[part])


def means(logs: Iterable[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Each metric's mean over the minibatches."""
    rows = list(logs)
    return {name: torch.stack([row[name] for row in rows]).detach().mean() for name in rows[0]}
