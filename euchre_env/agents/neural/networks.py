"""Networks in torch: the built-in ones, and a user's own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad
from torch.nn.utils import parameters_to_vector

from euchre_env.agents.memory import State
from euchre_env.agents.neural.forward import Forward, SparseMLP
from euchre_env.agents.neural.weights import MLPS, NETWORKS
from euchre_env.engine import Array
from euchre_env.errors import EuchreError, one_of
from euchre_env.support.plugins import build, describe, named_class

# The CPU's bfloat16 products are compiled anew for each shape, so batches come in few sizes.
_ROW_BLOCK = 128
_COLUMN_BLOCK = 8  # a GPU's fastest products take no other widths
_CACHED_WEIGHTS = 500_000  # many more spill from a core's cache, which the sparse pass relies on


class MLP(nn.Sequential):
    """The built-in network: linear layers with activations between them.

    `start_from` also serves a network of your own that holds one. It starts with outputs near zero.

    Args:
        inputs: The length of a row of features.
        outputs: The length of a row of scores.
        hidden: The widths of the layers between.
        kind: A config's name for it, which says the activation.
    """

    def __init__(self, inputs: int, outputs: int, hidden: Sequence[int], kind: str = "mlp") -> None:
        super().__init__()
        for fan_in, fan_out in pairwise([inputs, *hidden]):
            activation = nn.ReLU(inplace=True) if kind == "mlp" else getattr(nn, MLPS[kind])()
            self.extend([_linear(fan_in, fan_out, gain=2**0.5), activation])
        self.append(_linear([inputs, *hidden][-1], outputs, gain=0.01))
        # For the hidden layers' arithmetic as it learns. It is measured in float32, as its file is.
        self.bfloat16_layers = False

    def forward(self, features: Tensor) -> Tensor:
        is_halved = self.bfloat16_layers and self.training and features.ndim >= 2
        return self.in_bfloat16(features) if is_halved else super().forward(features)

    def with_hidden(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The scores, and the last hidden layer's values, for further heads to read."""
        *inner, last = self
        for layer in inner:
            features = layer(features)
        return last(features), features

    def in_bfloat16(self, features: Tensor) -> Tensor:
        if len(self) == 1:
            return super().forward(features)
        *inner, last = cast(list[Any], self)
        rows, *middle, inputs = features.shape
        padded = rows + -rows % _ROW_BLOCK, *middle, inputs + -inputs % _COLUMN_BLOCK
        values = features.new_zeros(padded, dtype=torch.bfloat16)
        values[:rows, ..., :inputs] = features
        for layer, activation in zip(inner[::2], inner[1::2], strict=True):
            weight, spare = layer.weight.bfloat16(), values.shape[-1] - layer.in_features
            weight = pad(weight, (0, spare)) if spare else weight
            values = activation(linear(values, weight, layer.bias.bfloat16()))
        return last(values[:rows].float())


class GRU(nn.Module):
    """An MLP that also reads the state of a gated recurrent unit."""

    def __init__(self, inputs: int, outputs: int, hidden: Sequence[int], units: int = 64) -> None:
        super().__init__()
        self.cell, self.mlp = nn.GRUCell(inputs, units), MLP(inputs + units, outputs, hidden)
        # The update gates start by keeping their state for from 2 steps to a whole match's.
        self.cell.bias_hh.data[units : 2 * units] = torch.linspace(0, 4, units)

    def initial_state(self, count: int) -> Tensor:
        return self.cell.bias_hh.new_zeros(count, self.cell.hidden_size)

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        state = self.cell(features, state)
        return self.mlp(torch.cat([features, state], 1)), state


def is_recurrent(network: nn.Module) -> bool:
    return callable(getattr(network, "initial_state", None))


def parts_of(state: Any) -> list[Tensor]:
    return [state] if isinstance(state, Tensor) else list(state)


def state_like(state: Any, parts: Sequence[Tensor]) -> Any:
    """A tensor, a tuple or a named tuple, as `state` is."""
    if isinstance(state, Tensor):
        return parts[0]
    make: Callable[..., Any] = getattr(state, "_make", type(state))
    return make(parts)


def _first_step(network: Any, features: Tensor) -> Any:
    state = [network.initial_state(len(features))] if is_recurrent(network) else []
    return network(features, *state)


def _linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def make_network(source: Any, inputs: int, outputs: int, hidden: Sequence[int]) -> nn.Module:
    """A built-in, or a user's class or its name, checked to map `[n, inputs]` to `[n, outputs]`."""
    if isinstance(source, str) and source in MLPS:
        return MLP(inputs, outputs, hidden, source)
    if isinstance(source, str) and ":" not in source and not source.endswith(".py"):
        one_of("network", source, NETWORKS)
        source = GRU
    name, factory = named_class("network", source)
    sizes = {"inputs": inputs, "outputs": outputs, "hidden": list(hidden)}
    module = build(f"the network {name}", factory, sizes, {})
    if not isinstance(module, nn.Module):
        raise EuchreError(f"The network {name} must be a torch.nn.Module.")
    check_network(name, module, inputs, outputs)
    vars(module)["_input_size"] = inputs  # for `inner_matrices`
    return module


def check_network(name: str, module: nn.Module, inputs: int, outputs: int) -> None:
    expected = f"The network {name} must map shape (2, {inputs}) to (2, {outputs})"
    forward, features = TorchForward(module), torch.zeros(2, inputs).numpy()
    try:
        if forward.is_recurrent:
            expected += ", as forward(features, state) -> (logits, new state)"
            state = forward.initial_state(2)
            if {len(part) for part in state + forward.initial_state(3)} != {2, 3}:
                raise ValueError("each tensor of initial_state(count) must have count rows")
            shape = forward.step(features, state)[0].shape
        else:
            shape = forward(features).shape
    except Exception as error:
        raise EuchreError(f"{expected}, but raised {describe(error)}") from error
    if shape != (2, outputs):
        raise EuchreError(f"{expected}, not {shape}.")


def policy_head(outputs: Any) -> Tensor:
    """The scores for the moves. A network with several heads returns those first."""
    if isinstance(outputs, Mapping):
        return next(iter(outputs.values()))
    return outputs[0] if isinstance(outputs, tuple | list) else outputs


@contextmanager
def evaluating(*networks: nn.Module) -> Iterator[None]:
    """Within this, dropout and batch norm are in evaluation mode."""
    training = [layer for network in networks for layer in network.modules() if layer.training]
    for layer in training:
        layer.training = False
    try:
        yield
    finally:
        for layer in training:
            layer.training = True


def inner_matrices(network: nn.Module) -> list[Tensor]:
    """The weights of the linear layers that feed another. The rest are heads."""
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    weights = [layer.weight for layer in layers if layer.weight.requires_grad]
    if not weights:
        return []
    fed: list[Tensor] = []
    hooks = [each.register_forward_pre_hook(lambda _, got: fed.extend(got)) for each in layers]
    try:
        with evaluating(network), torch.enable_grad():
            inputs = getattr(network, "_input_size", layers[0].in_features)
            _first_step(network, weights[0].new_zeros(2, inputs))
            total = torch.stack([values.float().sum() for values in fed]).sum()
            gradients = torch.autograd.grad(total, weights, allow_unused=True)
    except (RuntimeError, TypeError, ValueError, IndexError):
        return []  # it has one layer, or takes something other than a row of features
    finally:
        for hook in hooks:
            hook.remove()
    return [weight for weight, found in zip(weights, gradients, strict=True) if found is not None]


def side_weights(network: Any, features: Tensor) -> list[Tensor]:
    """Those of further heads, on which the policy's scores do not depend."""
    with evaluating(network), torch.enable_grad():
        outputs, state = _first_step(network, features), ()
        if is_recurrent(network):
            outputs, state = outputs
        weights = [weight for weight in network.parameters() if weight.requires_grad]
        total = sum((part.sum() for part in parts_of(state)), policy_head(outputs).sum())
        if not total.requires_grad:  # the policy is frozen
            return weights
        gradients = torch.autograd.grad(total, weights, allow_unused=True)
    return [weight for weight, found in zip(weights, gradients, strict=True) if found is None]


def load_weights(module: nn.Module, tensors: dict[str, Array], path: Path) -> None:
    try:
        module.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    except RuntimeError as error:
        raise EuchreError(
            f"The weights in {path} do not fit this network: {str(error).splitlines()[1].strip()} "
            "Use the network, hidden sizes and encoder that they were trained with."
        ) from None


def mlp_widths(network: nn.Module, kind: str = "mlp") -> list[int] | None:
    """The hidden sizes, if that built-in network could take these very weights."""
    if type(network) not in (MLP, nn.Sequential):
        return None
    layers, usual = list(network._modules.values()), getattr(nn, MLPS[kind])()
    names = [f"{n}.{part}" for n in range(0, len(layers), 2) for part in ("weight", "bias")]
    is_plain = [*map(type, layers)] == [*[nn.Linear, type(usual)] * (len(layers) // 2), nn.Linear]
    options = {key: getattr(usual, key) for key in ("alpha", "approximate") if hasattr(usual, key)}
    is_plain = is_plain and all(options.items() <= vars(each).items() for each in layers[1::2])
    own_names = [name for name, _ in network.named_parameters()]  # fewer, if some are tied
    if not is_plain or own_names != names:
        return None
    return [len(weight) for weight in list(network.parameters())[:-2:2]]


def frozen(network: nn.Module) -> Forward:
    """The fastest way to run a network for as long as its weights stay as they are."""
    if (
        mlp_widths(network) is None
        or any(layer._forward_hooks or layer._forward_pre_hooks for layer in network.modules())
        or sum(tensor.numel() for tensor in network.parameters()) > _CACHED_WEIGHTS
    ):
        return TorchForward(network)
    tensors = [tensor.detach() for tensor in network.parameters()]
    # One transfer from a GPU, after which no move waits for it.
    parts = parameters_to_vector(tensors).cpu().split([tensor.numel() for tensor in tensors])
    arrays = [part.view(tensor.shape).numpy() for part, tensor in zip(parts, tensors, strict=True)]
    return SparseMLP(list(zip(arrays[::2], arrays[1::2], strict=True)))


class TorchForward:
    """A module as a function of NumPy arrays. Copies of an agent share it."""

    def __init__(self, module: nn.Module) -> None:
        self.module: Any = module
        self.is_recurrent = is_recurrent(module)

    @torch.no_grad()
    def __call__(self, features: Array) -> Array:
        with evaluating(self.module):
            return policy_head(self.module(self._placed(features))).float().cpu().numpy()

    def initial_state(self, count: int) -> list[Array]:
        return [part.detach().cpu().numpy() for part in parts_of(self.module.initial_state(count))]

    @torch.no_grad()
    def step(self, features: Array, state: State) -> tuple[Array, State]:
        given = state_like(self.module.initial_state(1), [*map(self._placed, state)])
        with evaluating(self.module):
            outputs, after = self.module(self._placed(features), given)
        parts = [part.cpu().numpy() for part in parts_of(after)]
        if [part.shape for part in parts] != [part.shape for part in state]:
            raise ValueError("the new state must have the shape of initial_state's")
        return policy_head(outputs).float().cpu().numpy(), parts

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(next(self.module.parameters(), torch.empty(0)).device)

    def __deepcopy__(self, copied: object) -> "TorchForward":
        return self
