"""Randomness without hidden state: a key is forked into more keys, and each is used once.

A hand's cards depend on its key alone, so nothing that the players do can change a later deal.
"""

import secrets

import numpy as np

from euchre_env.engine.core.bits import count, nth
from euchre_env.engine.core.jit import compiled
from euchre_env.errors import whole_number

MAX_SEED = 2**63 - 1


@compiled
def fork(key: int, index: int) -> int:
    """The `index`th child of a key, by the SplitMix64 generator."""
    start, steps = np.uint64(np.int64(key)), np.uint64(np.int64(index + 1))
    mixed = start + steps * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(mixed ^ (mixed >> np.uint64(31))))


@compiled
def below(key: int, limit: int) -> int:
    """A uniform draw from 0 to `limit - 1`."""
    return ((key & 0xFFFFFFFF) * limit) >> 32


@compiled
def pick(key: int, mask: int) -> int:
    """A uniform draw from a mask's members."""
    return nth(mask, below(key, count(mask)))


def resolve_seed(seed: int | None) -> int:
    """Check a caller's seed, or draw a fresh one for None."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def derive_seed(seed: int, *path: int) -> int:
    """A seed of its own for each `path` under `seed`."""
    return int(np.random.SeedSequence(seed, spawn_key=path).generate_state(1, np.uint64)[0]) >> 1
