"""The random streams that an agent may draw from: NumPy's, Python's and torch's."""

import pickle
import random
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from euchre_env.agents.base import within
from euchre_env.support.hashing import STREAMS

_CODE = ModuleType, type
_SEEDED = ModuleType, random.Random, np.random.RandomState
_TURNS = threading.RLock()


def is_stream(value: Any) -> bool:
    return isinstance(value, STREAMS) or hasattr(type(value), "manual_seed")


def streams_in(agent: Any) -> list[Any]:
    """Those among its attributes, and its helpers' too."""
    return [*filter(is_stream, within(agent, lambda held: not isinstance(held, _CODE)))]


def global_streams() -> list[Any]:
    """Those of the libraries themselves, with one for each GPU in use."""
    torch = sys.modules.get("torch")
    of_torch = [torch.default_generator, *torch.cuda.default_generators] if torch else []
    return [random, np.random, *of_torch]


def reseed(streams: Iterable[Any], seed: int) -> None:
    """Start each again, apart from the others."""
    for own_seed, stream in enumerate(streams, seed):
        if isinstance(stream, np.random.Generator):
            stream.bit_generator.state = type(stream.bit_generator)(own_seed).state
        elif isinstance(stream, _SEEDED):
            stream.seed(own_seed % 2**32)
        else:
            stream.manual_seed(own_seed % 2**32)


def positions(streams: Iterable[Any]) -> bytes:
    """What changes if any of them is drawn from."""
    states = map(_state_of, streams)
    return pickle.dumps([each.numpy() if hasattr(each, "numpy") else each for each in states])


@contextmanager
def borrowing_globals() -> Iterator[None]:
    """Put the global streams back afterwards. Threads take turns, or would reseed each other's."""
    with _TURNS:
        saved = [(stream, _state_of(stream)) for stream in global_streams()]
        try:
            yield
        finally:
            for stream, state in saved:
                (getattr(stream, "setstate", None) or stream.set_state)(state)


def _state_of(stream: Any) -> Any:
    if isinstance(stream, np.random.Generator):
        return stream.bit_generator.state
    return (getattr(stream, "getstate", None) or stream.get_state)()
