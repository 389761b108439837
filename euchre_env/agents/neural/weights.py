"""The policy file: a network's weights, and what it was made for. Reading one runs no code."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from euchre_env.engine import Array, Rules
from euchre_env.engine.rules import same_deal
from euchre_env.errors import EuchreError
from euchre_env.support.files import once_while_frozen, replacing
from euchre_env.support.migrations import FORMATS, Newer, upgraded

# The built-in networks, whose files open without naming any code. Each MLP has its activation.
MLPS = {"mlp": "ReLU", "mlp_tanh": "Tanh", "mlp_gelu": "GELU", "mlp_silu": "SiLU", "mlp_elu": "ELU"}
NETWORKS = *MLPS, "gru"
MAX_BYTES = 2**30
_KEY = "euchre_env"  # a single key keeps the file's bytes the same from run to run
_parsed = cache(Rules.parse)


@dataclass(frozen=True)
class PolicyCard:
    """What the weights are for. A custom `encoder` or `network` is recorded by class name only."""

    rules: str
    encoder: str
    network: str
    inputs: int
    hidden: list[int]
    outputs: int
    algorithm: str
    hands: int
    other_rules: Sequence[str] = ()  # the rest, if it was trained on several
    progress: float = 1  # the share of its run's budget that was spent, or 0 if unknown
    sample: bool = False  # whether its run measured it as it samples
    learn: str = "all"  # or `bidding` or `play`
    rest: str = ""  # the agent that then does the other part

    @property
    def rule_sets(self) -> list[Rules]:
        return [_parsed(text) for text in (self.rules, *self.other_rules)]

    def grows_to(self, hidden: Sequence[int]) -> bool:
        """Whether a network with those layers has room for this one."""
        least = [*self.hidden, *self.hidden[-1:] * (len(hidden) - len(self.hidden))]
        return len(least) == len(hidden) and bool(np.less_equal(least, hidden).all())


def write_policy(path: Path, card: PolicyCard, tensors: dict[str, Array]) -> None:
    fields = {k: v for k, v in asdict(card).items() if v != getattr(PolicyCard, k, None)}
    header = json.dumps({"format": FORMATS["weights"], **fields})
    with replacing(path) as partial:
        partial.write_bytes(save(tensors, {_KEY: header}))


def read_policy(path: Path, rules: Rules | None = None) -> tuple[PolicyCard, dict[str, Array]]:
    """Read a policy file, and check that it can play under `rules`."""
    card, tensors = _read_file(path)
    if rules is not None:
        require_deal(path, card, rules)
        if rules not in (rule_sets := card.rule_sets):
            name = f"{len(rule_sets)} other rule sets" if rule_sets[1:] else rule_sets[0]
            warnings.warn(f"{path} was trained for {name}, and is playing {rules}.", stacklevel=1)
    return card, tensors


@once_while_frozen
def _read_file(path: Path) -> tuple[PolicyCard, dict[str, Array]]:
    if not path.is_file():
        raise EuchreError(f"There is no weights file {path}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise EuchreError(f"{path} is over the 1 GiB limit for a weights file.")
    try:
        with safe_open(path, "numpy") as file:
            card = _read_card(path, (file.metadata() or {}).get(_KEY))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError) as error:
        raise EuchreError(
            f"{path} is truncated, or is not a weights file ({error}). "
            "Copy policy.safetensors from the run's folder again."
        ) from None
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise EuchreError(f"{path} holds weights that are not finite. Use an earlier policy.")
    return card, tensors


def _read_card(path: Path, text: str | None) -> PolicyCard:
    try:
        header = upgraded("weights", json.loads(text or ""), path)
        return PolicyCard(**{key: header[key] for key in header if key != "format"})
    except Newer:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise EuchreError(
            f"{path} does not say which Euchre game and network it is for. "
            "Use a policy.safetensors that `euchre train` wrote."
        ) from None


def require_deal(path: Path, card: PolicyCard, rules: Rules) -> None:
    trained, *_ = rule_sets = card.rule_sets
    if not any(same_deal(each, rules, any_deck=card.encoder == "rules") for each in rule_sets):
        raise EuchreError(
            f"{path} was trained for {trained} ({trained.seats} players, deck {trained.deck}) and "
            f"cannot play {rules} ({rules.seats}, deck {rules.deck}). Set the rules to {trained}, "
            f"or train a network: euchre train --set rules={rules}"
        )


def mlp_layers(
    path: Path, card: PolicyCard, tensors: dict[str, Array]
) -> list[tuple[Array, Array]]:
    """The weight and the bias of each of the built-in network's layers."""
    layers = []
    for index, sizes in enumerate(pairwise([card.inputs, *card.hidden, card.outputs])):
        weight, bias = (tensors.get(f"{2 * index}.{part}", ()) for part in ("weight", "bias"))
        if np.shape(weight) != sizes[::-1] or np.shape(bias) != sizes[1:]:
            raise EuchreError(f"{path} is damaged: layer {index} does not match its header.")
        layers.append((np.asarray(weight), np.asarray(bias)))
    return layers
