"""An algorithm's attributes, to and from what `torch.load` accepts without running code.

A dict is a `state_dict`. A tuple is a tag and its contents, for NumPy's values and for containers.
"""

import warnings
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import Parameter

_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "deque": deque, "set": set}


class _NotData(Exception):
    def __init__(self, value: object) -> None:
        self.kind = type(value)


def save_attributes(owner: object) -> dict[str, Any]:
    state = {}
    for name, value in vars(owner).items():
        if hasattr(value, "load_state_dict"):
            state[name] = value.state_dict()
        elif isinstance(value, Tensor):
            state[name] = value
        else:
            try:
                state[name] = _packed(value)
            except _NotData as found:
                # A list of parameters only points into modules, which are saved.
                if isinstance(value, (dict, *_SEQUENCES.values())) and found.kind is not Parameter:
                    warnings.warn(
                        f"A checkpoint cannot keep self.{name}, which holds a "
                        f"{found.kind.__name__}, so --resume will reset it. Use an object with "
                        "state_dict and load_state_dict, such as torch.nn.ModuleList.",
                        stacklevel=1,
                    )
    return state


def restore_attributes(owner: object, state: Mapping[str, Any], device: torch.device) -> None:
    for name, value in state.items():
        current: Any = getattr(owner, name, None)
        if isinstance(value, dict):
            current.load_state_dict(value)
        elif isinstance(current, Tensor) and current.requires_grad:
            current.data.copy_(value)  # in place, as an optimiser holds it too
        elif isinstance(current, dict | deque) and value is not None:
            current.clear()  # refilled, so that a defaultdict or a bounded deque stays one
            refill = current.update if isinstance(current, dict) else current.extend
            refill(_unpacked(value, device))
        else:
            setattr(owner, name, _unpacked(value, device))


def _packed(value: Any) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Tensor) and not (value.requires_grad and value.is_leaf):
        return value.detach()
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        return "numpy", torch.from_numpy(np.array(value))
    if isinstance(value, dict):
        return "dict", [_packed(pair) for pair in value.items()]
    if type(value) in _SEQUENCES.values():
        return type(value).__name__, [_packed(item) for item in value]
    raise _NotData(value)


def _unpacked(value: Any, device: torch.device) -> Any:
    if not isinstance(value, tuple):
        return value.to(device) if isinstance(value, Tensor) else value
    tag, contents = value
    if tag == "numpy":
        return contents.numpy()[()]
    items = (_unpacked(item, device) for item in contents)
    return dict(items) if tag == "dict" else _SEQUENCES[tag](items)
