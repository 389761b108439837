"""The transposition table: bounds for positions at the start of a trick, kept from deal to deal.

Only the order of the cards left matters, not their ranks, so the same few endgames keep coming up.
An entry holds the whole position, not a hash, and then bounds on the makers' tricks. So the table
changes how long a solve takes, and never what it returns.
"""

from functools import cache

import numpy as np

from euchre_env.engine.core.bits import count, last
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.state import Array
from euchre_env.engine.solver.position import LANE, TRUMPS, Node, Search

NO_KEY = 0
_INDEX_BITS = 16


@cache
def shared_table() -> Array:
    """This process's table, small enough for a CPU cache. One-word entries keep it thread-safe."""
    return np.zeros(1 << _INDEX_BITS, np.int64)


@compiled
def key_of(search: Search, node: Node) -> int:
    """A position in 56 bits: who is making, each suit's length, and each card's owner in turn."""
    live, width = search.live, last(search.players - 1) + 1
    if live & search.covering or count(live) * width > 36 or node.tricks_left > search.exact_tricks:
        return NO_KEY
    seat, sides, owners = node.seat, 2 + search.making[node.seat], 0
    for place in range(1, search.players):
        seat = search.after[seat]
        sides = 2 * sides + search.making[seat]
        cards = search.owned[seat]
        for _ in range(node.tricks_left):
            owners |= place << width * count(live & (cards & -cards) - 1)
            cards &= cards - 1
    # Plain suits are interchangeable, so they go in order. A leading 1 marks each one's length.
    a, owners = split_suit(owners, width * count(live & LANE))
    b, owners = split_suit(owners, width * count(live & LANE << 16))
    c, trumps = split_suit(owners, width * count(live & LANE << 32))
    low, high = min(a, b, c), max(a, b, c)
    lengths, owners = count(live & TRUMPS), trumps
    for suit in (low, a + b + c - low - high, high):
        lengths = 9 * lengths + last(suit) // width
        owners = owners << last(suit) | suit ^ 1 << last(suit)
    return (sides << 13 | lengths) << 36 | owners


@compiled
def split_suit(owners: int, bits: int) -> tuple[int, int]:
    return owners & (1 << bits) - 1 | 1 << bits, owners >> bits


@compiled
def probe(table: Array, key: int) -> tuple[int, int]:
    """The tricks that the makers are known to get, and those that the defenders are."""
    entry = table[_index(key)] ^ key << 8
    return (0, 0) if entry >> 8 else (entry >> 4, entry & 15)


@compiled
def store(table: Array, key: int, for_makers: int, for_defenders: int) -> None:
    makers, defenders = probe(table, key)
    table[_index(key)] = key << 8 | max(makers, for_makers) << 4 | max(defenders, for_defenders)


@compiled
def _index(key: int) -> int:
    return key * 0x1E3779B97F4A7C15 >> 64 - _INDEX_BITS & (1 << _INDEX_BITS) - 1
