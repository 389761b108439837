"""Starting a network from a file's weights, so that it plays as the file does even if it is larger.

New inputs and units have no say until they have learned, and a new layer starts as the identity.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from torch import nn

from euchre_env.agents.neural.encoder import Encoder, RulesEncoder, extends, measure
from euchre_env.agents.neural.house import places_in, with_every_card
from euchre_env.agents.neural.networks import load_weights, mlp_widths
from euchre_env.agents.neural.weights import MLPS, mlp_layers, read_policy
from euchre_env.engine import Array


def start_from(network: nn.Module, path: Path, encoder: Encoder) -> None:
    card, tensors = read_policy(path)
    if card.network in MLPS:
        network = _mlp_within(network, measure(encoder)[1], card.network)
    inputs, outputs, widths = np.arange(card.inputs), np.arange(card.outputs), mlp_widths(network)
    is_longer = extends(type(encoder), card.encoder)
    if is_longer and isinstance(encoder, RulesEncoder):
        inputs, outputs = places_in(with_every_card(card.rule_sets[0]), card.rule_sets[0])
    fits = is_longer or measure(encoder) == (card.inputs, card.outputs)
    if fits and card.network == "mlp" and widths is not None and card.grows_to(widths):
        layers = mlp_layers(path, card, tensors)
        tensors = _grown(network, layers, inputs[: card.inputs], outputs)
    elif is_longer and "0.weight" in tensors:
        columns = (0, 0), (0, measure(encoder)[0] - card.inputs)
        tensors = tensors | {"0.weight": np.pad(tensors["0.weight"], columns)}
    load_weights(network, tensors, path)


def _mlp_within(network: nn.Module, outputs: int, kind: str) -> nn.Module:
    """The first that has the policy's outputs. To a GRU's, the state is some more inputs."""
    for module in network.modules():
        if isinstance(module, nn.Sequential):  # a subclass may have heads, which have names
            layers = nn.Sequential(*(v for k, v in module._modules.items() if v and k.isdecimal()))
            if mlp_widths(layers, kind) is not None and layers[-1].out_features == outputs:
                return layers
    return network


def _grown(
    network: nn.Module, layers: Sequence[tuple[Array, Array]], inputs: Array, outputs: Array
) -> dict[str, Array]:
    """The network's own tensors, with `layers` set into them, at some `inputs` and `outputs`."""
    own = {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
    *hidden, head = layers
    width = head[0].shape[1]
    hidden += [(np.eye(width), np.zeros(width))] * (len(own) // 2 - len(layers))
    for depth, (weight, bias) in enumerate([*hidden, head]):
        rows = outputs if depth == len(hidden) else np.arange(len(weight))
        columns = np.arange(weight.shape[1]) if depth else inputs
        own[f"{2 * depth}.weight"][rows] = 0
        own[f"{2 * depth}.weight"][np.ix_(rows, columns)] = weight
        own[f"{2 * depth}.bias"][rows] = bias
    return own
