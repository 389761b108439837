"""Running kernels as plain Python, under NUMBA_DISABLE_JIT=1, so that a debugger can step in.

Compiled code reads a record's fields as attributes, and widens every small integer to 64 bits.
NumPy does neither, so a kernel's arrays and records are wrapped in something that does.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def run(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):  # the random streams wrap round on purpose
            return function(*map(_widened, arguments))

    return run


def _widened(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.void):
        return _Widening(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*map(_widened, value))
    return value.item() if isinstance(value, np.generic) else value


class _Widening:
    def __init__(self, data: Any) -> None:
        vars(self)["_data"] = data

    def __getitem__(self, key: Any) -> Any:
        return _widened(self._data[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        self._data[key] = np.asarray(value._data if isinstance(value, _Widening) else value)

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in (self._data.dtype.names or ()) else getattr(self._data, name)

    __setattr__ = __setitem__

    def __len__(self) -> int:
        return len(self._data)

    def __iter__(self) -> Iterator[Any]:
        return map(_widened, self._data)
