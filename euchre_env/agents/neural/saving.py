"""A torch network as an agent, or as a weights file."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import nn

from euchre_env.agents.base import Agent
from euchre_env.agents.neural.encoder import ENCODERS, Encoder, EncoderSource, make_encoder, measure
from euchre_env.agents.neural.networks import (
    GRU,
    TorchForward,
    check_network,
    load_weights,
    make_network,
    mlp_widths,
)
from euchre_env.agents.neural.policy import policy_agent
from euchre_env.agents.neural.pretrained import policy_file
from euchre_env.agents.neural.weights import (
    MLPS,
    NETWORKS,
    PolicyCard,
    read_policy,
    require_deal,
    write_policy,
)
from euchre_env.engine import Rules
from euchre_env.errors import EuchreError
from euchre_env.support.files import user_path


def network_agent(
    network: nn.Module,
    rules: Rules | str,
    encoder: EncoderSource | None = None,
    *,
    sample: bool = False,
    seed: int | None = None,
) -> Agent:
    """An agent that plays a network as it stands at each move, in evaluation mode.

    It can sit anywhere that an agent can, and can be the `policy` of `search`.

    Args:
        network: From `[n, inputs]` to a score for each of the encoder's outputs. If it has several
            heads, it returns that one first. One with `initial_state` is recurrent.
        rules: The game.
        encoder: As for `make_encoder`. By default, the one that `load_network` found, or else
            whichever of `relative` and `scored` fits.
        sample: Draw from the softmax of the scores, in place of taking the highest.
        seed: Decides those draws.

    Raises:
        EuchreError: The network does not fit the encoder.
    """
    coder = _fitting_encoder(network, encoder, rules)
    return policy_agent(Rules.parse(rules), seed, coder, TorchForward(network), sample)


def save_network(
    network: nn.Module,
    path: str | Path,
    rules: Rules | str,
    encoder: EncoderSource | None = None,
    *,
    hidden: Sequence[int] = (),
    overwrite: bool = False,
) -> None:
    """Write weights that `start_from`, `make_agent` and every command can open.

    A `Sequential` of linear layers opens as it is, with ReLU, Tanh, GELU, SiLU or ELU between them.
    For a class or an encoder of your own, whoever opens the file names the code, as in
    `FILE:network=file.py:Class`.

    Args:
        network: As for `network_agent`.
        path: The file, which should end in `.safetensors`.
        rules: The game that it was trained for.
        encoder: As for `network_agent`.
        hidden: What to give the class's constructor as `hidden`, if it takes that.
        overwrite: Replace the file if it exists.

    Raises:
        EuchreError: The file exists, or the network does not fit the encoder or could not open.
    """
    path, coder = user_path(path), _fitting_encoder(network, encoder, rules)
    if path.exists() and not overwrite:
        raise EuchreError(f"{path} already exists. Choose another name, or pass overwrite=True.")
    if type(network).__module__.startswith("torch.") and _shape_of(network)[1] is None:
        raise EuchreError(
            f"Nothing could open this {type(network).__name__}, as a file holds no code. Use a "
            f"Sequential of Linear layers with one of {', '.join(MLPS.values())} between them, or "
            "a class of your own whose constructor takes inputs and outputs."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_network(path, network, coder, [Rules.parse(rules)], hidden, algorithm="", hands=0)


def load_network(
    source: str | Path, rules: Rules | str | None = None, network: Any = None
) -> nn.Module:
    """Saved or shipped weights as a torch module, in evaluation mode.

    Its `encoder_name` is that of the encoder which it reads, for `make_encoder` or `save_network`.

    Args:
        source: A run's folder, a weights file, `pretrained` or `pretrained:version=N`.
        rules: The game, which a file is checked against. For `pretrained`, four_player by default.
        network: If the network was of your own class: that class, or `file.py:Class`.

    Raises:
        EuchreError: The file cannot be read, or is for another game or network.
    """
    path = policy_file(str(source), game := Rules.parse(rules or "four_player"))
    card, tensors = read_policy(path)
    if rules:
        require_deal(path, card, game)
    if network is None and card.network not in NETWORKS:
        raise EuchreError(f"{path} uses the custom network {card.network}. Pass it as network.")
    module = make_network(network or card.network, card.inputs, card.outputs, card.hidden)
    load_weights(module, tensors, path)
    vars(module)["encoder_name"] = card.encoder
    return module.eval()


def write_network(
    path: Path,
    network: nn.Module,
    encoder: Encoder,
    rule_sets: Sequence[Rules],
    hidden: Sequence[int],
    **about: Any,
) -> None:
    built_in = {kind: name for name, kind in ENCODERS.items()}
    (kind, widths), (inputs, outputs) = _shape_of(network), measure(encoder)
    card = PolicyCard(
        rules=str(rule_sets[0]),
        encoder=built_in.get(type(encoder), type(encoder).__name__),
        network=kind,
        inputs=inputs,
        hidden=list(hidden) if widths is None else widths,
        outputs=outputs,
        other_rules=tuple(map(str, rule_sets[1:])),
        **about,
    )
    tensors = {
        name: (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    write_policy(path, card, {name: tensor.numpy() for name, tensor in tensors.items()})


def _shape_of(network: nn.Module) -> tuple[str, list[int] | None]:
    """A built-in's name and hidden sizes, or else the name of its class."""
    if type(network) is GRU:
        return "gru", mlp_widths(network.mlp)
    for kind in MLPS:
        if (widths := mlp_widths(network, kind)) is not None:
            return kind, widths
    return type(network).__name__, None


def _fitting_encoder(
    network: nn.Module, source: EncoderSource | None, rules: Rules | str
) -> Encoder:
    if not isinstance(network, nn.Module):
        raise EuchreError(f"network must be a torch.nn.Module, not {type(network).__name__}.")
    if not (source := source or getattr(network, "encoder_name", None)):
        for usual in "relative", "scored":
            with suppress(EuchreError):
                return _fitting_encoder(network, usual, rules)
    encoder = make_encoder(source or "relative", rules)
    check_network(type(network).__name__, network, *measure(encoder))
    return encoder
