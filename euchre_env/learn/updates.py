"""Small steps that most algorithms share."""

from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor, nn

from euchre_env.learn.muon import Muon


class Descent:
    """Gradient steps for some networks: Muon for their inner linear layers, Adam for the rest."""

    def __init__(self, *networks: nn.Module) -> None:
        linear = [[m for m in net.modules() if isinstance(m, nn.Linear)] for net in networks]
        inner = dict.fromkeys(layer.weight for layers in linear for layer in layers[:-1])
        rest = [tensor for tensor in nn.ModuleList(networks).parameters() if tensor not in inner]
        self._optimisers = [Muon(inner), torch.optim.Adam(rest, fused=True)]

    def step(self, loss: Tensor, learning_rate: float) -> None:
        loss.backward()
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate
            optimiser.step()
            optimiser.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return {type(optimiser).__name__: optimiser.state_dict() for optimiser in self._optimisers}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for optimiser in self._optimisers:
            optimiser.load_state_dict(state[type(optimiser).__name__])


def anneal(start: float, end: float, progress: float) -> float:
    """From `start` to `end` by equal steps."""
    return start + (end - start) * progress


def decay(start: float, end: float, progress: float) -> float:
    """From `start` to `end` by equal ratios, or by equal steps if either is 0."""
    if start == 0 or end == 0:
        return anneal(start, end, progress)
    return start ** (1 - progress) * end**progress


def weighty_rows(sizes: Tensor, share: float, parts: int) -> Iterator[tuple[Tensor, Tensor]]:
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
