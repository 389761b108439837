"""An algorithm's attributes, to and from what `torch.load` accepts without running code.

A dict is a module's `state_dict`. A tuple is a tag and its contents: for any other `state_dict`,
for NumPy's values, for random streams and for containers. Tensors are kept on the CPU, so that any
rank can read them.
"""

import inspect
import random
from collections import deque, namedtuple
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import PurePath
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from euchre_env.agents.base import Agent
from euchre_env.agents.neural.encoder import Encoder
from euchre_env.engine import Rules
from euchre_env.errors import EuchreError
from euchre_env.learn.algorithm import Setup

_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "deque": deque, "set": set}
_OWN = "state_dict"  # the key for an algorithm that has such a method
# A run teaches these nothing.
_FIXED = (Agent, Setup, BaseModel, Rules, Encoder, torch.device, torch.dtype, PurePath, type, range)


class _NotData(Exception):
    def __init__(self, value: object) -> None:
        self.value = value


def save_attributes(owner: Any) -> dict[str, Any]:
    state = {}
    for name, value in ({_OWN: owner} if _has_state(owner) else vars(owner)).items():
        try:
            state[name] = _saved(value)
        except _NotData as found:
            if not _needs_no_saving(value):
                raise EuchreError(
                    f"A checkpoint cannot keep self.{name}, which holds a "
                    f"{type(found.value).__name__}. Use plain data, or give it or the algorithm "
                    "state_dict and load_state_dict."
                ) from None
    return state


def missing_attributes(owner: Any, state: Mapping[str, Any]) -> list[str]:
    """Those that need an object to be loaded into, and have none yet."""
    return [
        name
        for name, value in state.items()
        if name != _OWN and _is_state(value) and not _has_state(getattr(owner, name, None))
    ]


def restore_attributes(owner: Any, state: Mapping[str, Any], device: torch.device) -> None:
    """Restore all but the `missing_attributes`."""
    for name, value in state.items():
        current: Any = owner if name == _OWN else getattr(owner, name, None)
        if _is_state(value):
            if _has_state(current):
                current.load_state_dict(_unpacked(value, device))
        elif isinstance(current, Tensor) and current.requires_grad:
            current.data.copy_(value)  # in place, as an optimiser holds it too
        elif isinstance(current, dict | deque) and value is not None:
            current.clear()  # refilled, so that a defaultdict or a bounded deque stays one
            refill = current.update if isinstance(current, dict) else current.extend
            refill(_unpacked(value, device))
        else:
            setattr(owner, name, _unpacked(value, device))


def _has_state(value: Any) -> bool:
    return hasattr(value, "load_state_dict") and not isinstance(value, type)


def _is_state(saved: Any) -> bool:
    return isinstance(saved, dict) or (isinstance(saved, tuple) and saved[0] == "state")


def _needs_no_saving(value: Any) -> bool:
    if isinstance(value, (dict, *_SEQUENCES.values())):
        items: Any = value.values() if isinstance(value, dict) else value
        return all(map(_needs_no_saving, items))
    # A list of parameters only points into modules, which are saved.
    return isinstance(value, (*_FIXED, nn.Parameter)) or inspect.isroutine(value)


def _saved(value: Any) -> Any:
    if isinstance(value, nn.Module):
        return {name: _packed(part) for name, part in value.state_dict().items()}
    if _has_state(value):
        return "state", _packed(value.state_dict())
    return value.detach().cpu() if isinstance(value, Tensor) else _packed(value)


def _packed(value: Any) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Tensor) and not (value.requires_grad and value.is_leaf):
        return value.detach().cpu()
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        return "numpy", torch.from_numpy(np.array(value))
    if isinstance(value, dict):
        return "dict", [_packed(pair) for pair in value.items()]
    if type(value) in _SEQUENCES.values():
        return type(value).__name__, [_packed(item) for item in value]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return "named", [type(value).__name__, list(value._fields), *map(_packed, value)]
    if isinstance(value, np.random.Generator) and type(value.bit_generator) is np.random.PCG64:
        return "generator", _packed(value.bit_generator.state)
    if type(value) is random.Random:
        return "random", _packed(value.getstate())
    raise _NotData(value)


def _unpacked(value: Any, device: torch.device) -> Any:
    if not isinstance(value, tuple):
        return value.to(device) if isinstance(value, Tensor) else value
    tag, contents = value
    if tag == "state":
        return _unpacked(contents, device)
    if tag == "numpy":
        return contents.numpy()[()]
    if tag == "named":
        name, fields, *items = contents
        return _named_tuple(name, tuple(fields))._make(_unpacked(item, device) for item in items)
    if tag == "generator":
        (generator := np.random.default_rng()).bit_generator.state = _unpacked(contents, device)
        return generator
    if tag == "random":
        (stream := random.Random()).setstate(_unpacked(contents, device))
        return stream
    items = (_unpacked(item, device) for item in contents)
    return dict(items) if tag == "dict" else _SEQUENCES[tag](items)


@cache
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    """The class that is already loaded, so no file names code to run; or else one like it."""

    def below(kind: Any) -> Iterator[Any]:
        for child in reversed(kind.__subclasses__()):
            yield from (*below(child), child)

    alike = (k for k in below(tuple) if (k.__name__, getattr(k, "_fields", ())) == (name, fields))
    return next(alike, None) or namedtuple(name, fields)
