"""Networks in torch: the built-in one, and a user's own."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn

from euchre_env.engine.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.plugins import build, describe, load_class

# The CPU's bfloat16 products are compiled anew for each shape, so batches come in few sizes.
_ROW_BLOCK = 128


class MLP(nn.Sequential):
    """Linear layers with ReLUs between them. It starts with outputs near zero."""

    def __init__(self, inputs: int, outputs: int, hidden: Sequence[int]) -> None:
        super().__init__()
        for fan_in, fan_out in pairwise([inputs, *hidden]):
            self.extend([_linear(fan_in, fan_out, gain=2**0.5), nn.ReLU(inplace=True)])
        self.append(_linear([inputs, *hidden][-1], outputs, gain=0.01))
        self.bfloat16_layers = False  # for the hidden layers' arithmetic; weights stay float32

    def forward(self, features: Tensor) -> Tensor:
        if not self.bfloat16_layers:
            return super().forward(features)
        *inner, last = self
        rows = len(features)
        values = nn.functional.pad(features.bfloat16(), (0, 0, 0, -rows % _ROW_BLOCK))
        with torch.autocast(features.device.type, torch.bfloat16):
            for layer in inner:
                values = layer(values)
        return last(values[:rows].float())


def _linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def make_network(name: str, inputs: int, outputs: int, hidden: Sequence[int]) -> nn.Module:
    """`mlp`, or a user's module, checked to map `[n, inputs]` to `[n, outputs]`."""
    if name == "mlp":
        return MLP(inputs, outputs, hidden)
    sizes = {"inputs": inputs, "outputs": outputs, "hidden": list(hidden)}
    module = build(f"the network {name}", load_class("network", name), sizes, {})
    if not isinstance(module, nn.Module):
        raise EuchreError(f"The network {name} must be a torch.nn.Module.")
    expected = f"The network {name} must map shape (2, {inputs}) to (2, {outputs})"
    try:
        shape = TorchForward(module.eval())(torch.zeros(2, inputs).numpy()).shape
    except Exception as error:
        raise EuchreError(f"{expected}, but raised {describe(error)}") from error
    if shape != (2, outputs):
        raise EuchreError(f"{expected}, not {shape}.")
    return module.train()


def load_weights(module: nn.Module, tensors: dict[str, Array], path: Path) -> None:
    try:
        module.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    except RuntimeError as error:
        raise EuchreError(
            f"The weights in {path} do not fit this network: {str(error).splitlines()[1].strip()} "
            "Use the network, hidden sizes and encoder that they were trained with."
        ) from None


class TorchForward:
    """A module as a function of NumPy arrays. Copies of an agent share it."""

    def __init__(self, module: nn.Module) -> None:
        self._module = module
        self._device = next(module.parameters(), torch.empty(0)).device

    @torch.no_grad()
    def __call__(self, features: Array) -> Array:
        return self._module(torch.from_numpy(features).to(self._device)).cpu().numpy()

    def __deepcopy__(self, copied: object) -> "TorchForward":
        return self
