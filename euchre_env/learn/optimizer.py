"""Muon (Jordan et al., 2024): momentum, with each matrix's step made nearly orthogonal.

Rare inputs then learn as fast as common ones. It beats Adam here at equal time. `torch.optim` takes
seconds to import, and its Muon works in bfloat16, which most CPUs only emulate, so it is not used.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from euchre_env.agents.neural.networks import inner_matrices

MOMENTUM = 0.9
WEIGHT_DECAY = 0.01
STEP_SCALE = 10  # times the learning rate, so that Adam can share that
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}
_ADAM |= {"amsgrad": False, "maximize": False}
# Each (a, b, c) maps a singular value s to a s + b s^3 + c s^5. In turn they bring s close to 1.
_POLYNOMIALS = ((4.0848, -6.8946, 2.9270), (3.7418, -5.5913, 2.3037), (2.8769, -3.1427, 1.2046))


class MuonAdam:
    """Gradient steps for some networks: Muon for their inner linear layers, Adam for the rest.

    Args:
        *networks: Modules. Their heads, however many, are found by a trial pass, and get Adam.
    """

    def __init__(self, *networks: nn.Module) -> None:
        self.networks = networks
        self._weights = list(nn.ModuleList(networks).parameters())
        halved = any(getattr(network, "bfloat16_layers", False) for network in networks)
        self._dtype = torch.bfloat16 if halved else None
        self._divide(matrix for network in networks for matrix in inner_matrices(network))

    def _divide(self, matrices: Iterable[Tensor]) -> None:
        """Give each weight the state of the method that steps it."""
        self._muon = {matrix: {"momentum": torch.zeros_like(matrix)} for matrix in matrices}
        self._adam: dict[Tensor, dict[str, Tensor]] = {
            each: {name: torch.zeros_like(each) for name in ("exp_avg", "exp_avg_sq")}
            | {"step": torch.zeros((), device=each.device)}
            for each in self._weights
            if each not in self._muon
        }

    def step(self, loss: Tensor, learning_rate: float, rates: Mapping[Tensor, float] = {}) -> None:
        """Take one step down the gradient of `loss`, and clear it. `rates` are by weight."""
        loss.backward()
        by_rate: dict[float, dict[Tensor, dict[str, Tensor]]] = defaultdict(dict)
        with torch.no_grad():
            for matrix, state in self._muon.items():
                if matrix.grad is not None:
                    rate = rates.get(matrix, learning_rate)
                    _muon(matrix, matrix.grad, state["momentum"], rate, self._dtype)
            for each, state in self._adam.items():
                if each.grad is not None:
                    by_rate[rates.get(each, learning_rate)][each] = state
            for rate, states in by_rate.items():
                _adam(states, rate)
        for weight in self._weights:
            weight.grad = None

    def state_dict(self) -> dict[str, Any]:
        """What a checkpoint keeps."""
        places: dict[Tensor, int] = {weight: n for n, weight in enumerate(self._weights)}
        return {
            "Muon": {"state": dict(enumerate(self._muon.values()))},
            "Adam": {"state": dict(enumerate(self._adam.values()))},
            "inner": [places[matrix] for matrix in self._muon],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from `state_dict`, with each layer stepped as it was then."""
        if state["inner"] != "all but the last":
            self._divide(self._weights[place] for place in state["inner"])
        else:
            linear = [[m for m in n.modules() if isinstance(m, nn.Linear)] for n in self.networks]
            self._divide(layer.weight for layers in linear for layer in layers[:-1])
        for method, own in ("Muon", self._muon), ("Adam", self._adam):
            for place, tensors in enumerate(own.values()):
                for name, saved in state[method]["state"].get(place, {}).items():
                    tensors[name].copy_(saved)


def _muon(matrix: Tensor, gradient: Tensor, momentum: Tensor, rate: float, dtype: Any) -> None:
    ahead = gradient.lerp(momentum.lerp_(gradient, 1 - MOMENTUM), MOMENTUM)  # Nesterov's
    size = rate * STEP_SCALE
    matrix.mul_(1 - size * WEIGHT_DECAY).sub_(orthogonalised(ahead.to(dtype=dtype)), alpha=size)


def _adam(states: dict[Tensor, dict[str, Tensor]], rate: float) -> None:
    """The kernel of `torch.optim.Adam(fused=True)`, once for all of the weights."""
    names = "exp_avg", "exp_avg_sq", "step"
    *moments, steps = ([state[name] for state in states.values()] for name in names)
    gradients: Any = [weight.grad for weight in states]
    torch._foreach_add_(steps, 1)
    torch._fused_adam_([*states], gradients, *moments, [], steps, lr=rate, **_ADAM)  # type: ignore[call-overload]


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values moved towards 1, by Newton-Schulz iteration."""
    if len(matrix) > len(matrix.T):  # the products are smaller the other way round
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-9)
    for a, b, c in _POLYNOMIALS:
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
