"""Muon (Jordan et al., 2024): momentum, with each matrix's step made nearly orthogonal.

Rare inputs then learn as fast as common ones. It beats Adam here at equal time. Torch has a Muon of
its own, but that always works in bfloat16, which most CPUs can only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from euchre_env.agents.neural.networks import inner_matrices

MOMENTUM = 0.9
WEIGHT_DECAY = 0.01
STEP_SCALE = 10  # times the learning rate, so that Adam can share that
# Each (a, b, c) maps a singular value s to a s + b s^3 + c s^5. In turn they bring s close to 1.
_POLYNOMIALS = ((4.0848, -6.8946, 2.9270), (3.7418, -5.5913, 2.3037), (2.8769, -3.1427, 1.2046))


class MuonAdam:
    """Gradient steps for some networks: Muon for their inner linear layers, Adam for the rest.

    Args:
        *networks: Modules. Their heads, however many, are found by a trial pass, and get Adam.
    """

    def __init__(self, *networks: nn.Module) -> None:
        self._networks = nn.ModuleList(networks)
        self._divide(matrix for network in networks for matrix in inner_matrices(network))

    def _divide(self, matrices: Iterable[Tensor]) -> None:
        inner = dict.fromkeys(matrices)
        places: dict[Tensor, int] = {each: n for n, each in enumerate(self._networks.parameters())}
        rest = [tensor for tensor in self._networks.parameters() if tensor not in inner]
        self._inner = [places[matrix] for matrix in inner]
        halved = any(getattr(network, "bfloat16_layers", False) for network in self._networks)
        muon = Muon(inner, torch.bfloat16 if halved else None)
        self._optimisers = [muon, torch.optim.Adam(rest, fused=True)]

    def step(self, loss: Tensor, learning_rate: float) -> None:
        """Take one step down the gradient of `loss`, and clear that gradient."""
        loss.backward()
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate
            optimiser.step()
            optimiser.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        """What a checkpoint keeps."""
        states = {type(each).__name__: each.state_dict() for each in self._optimisers}
        return states | {"inner": self._inner}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from `state_dict`, with each layer stepped as it was then."""
        if "inner" in state:
            parameters = list(self._networks.parameters())
            self._divide(parameters[place] for place in state["inner"])
        else:  # version 0.1 took each network's last linear layer for its only head
            linear = [[m for m in n.modules() if isinstance(m, nn.Linear)] for n in self._networks]
            self._divide(layer.weight for layers in linear for layer in layers[:-1])
        for optimiser in self._optimisers:
            optimiser.load_state_dict(state[type(optimiser).__name__])


class Muon(torch.optim.Optimizer):
    """For matrices only. Steps are worked out in `dtype`, or else in the matrices' own."""

    def __init__(self, matrices: Iterable[Tensor], dtype: torch.dtype | None = None) -> None:
        super().__init__([{"params": list(matrices)}], {"lr": 1e-3})
        self._dtype = dtype

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_dtype": self._dtype}

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            size = group["lr"] * STEP_SCALE
            for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
                if not self.state[matrix]:
                    self.state[matrix]["momentum"] = torch.zeros_like(matrix)
                momentum = self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - MOMENTUM)
                ahead = matrix.grad.lerp(momentum, MOMENTUM)
                direction = orthogonalised(ahead.to(dtype=self._dtype))
                matrix.mul_(1 - size * WEIGHT_DECAY).sub_(direction, alpha=size)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values moved towards 1, by Newton-Schulz iteration."""
    if len(matrix) > len(matrix.T):  # the products are smaller the other way round
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-9)
    for a, b, c in _POLYNOMIALS:
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
