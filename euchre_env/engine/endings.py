"""What the solver has learned about positions at the start of a trick, kept from deal to deal.

Only the order of the cards left matters, not their ranks, so the same few endings keep coming up.
An entry holds a position's whole shape, then bounds on the makers' tricks. Nothing is ever mistaken
for something else, so the table changes how long a solve takes and never what it returns.
"""

from functools import cache

import numpy as np

from euchre_env.engine.jit import compiled
from euchre_env.engine.state import Array

NO_SHAPE = 0
_INDEX_BITS = 16


@cache
def shared_endings() -> Array:
    """This process's table, of 8 MB. An entry is a single word, so threads can share it too."""
    return np.zeros(1 << _INDEX_BITS, np.int64)


@compiled
def recall(endings: Array, shape: int) -> tuple[int, int]:
    """The tricks that the makers are known to get, and those that the defenders are."""
    entry = endings[_index(shape)] ^ shape << 8
    return (0, 0) if entry >> 8 else (entry >> 4, entry & 15)


@compiled
def remember(endings: Array, shape: int, for_makers: int, for_defenders: int) -> None:
    makers, defenders = recall(endings, shape)
    endings[_index(shape)] = (
        shape << 8 | max(makers, for_makers) << 4 | max(defenders, for_defenders)
    )


@compiled
def _index(shape: int) -> int:
    return np.uint64(shape) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _INDEX_BITS)
