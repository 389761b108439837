"""Tricks that a side is sure of, which end a search early."""

import numpy as np

from euchre_env.engine.core.bits import count
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.state import MAX_SEATS, Array
from euchre_env.engine.solver.position import LANE, TRUMP_SHIFT, TRUMPS, Node, Search, up_to


def _sure_trump_tricks() -> Array:
    """[mine, theirs]: how many of my trumps are left once each of theirs has captured one."""
    mine, theirs = np.ogrid[: LANE + 1, : LANE + 1]
    sure, waiting = np.zeros((2, LANE + 1, LANE + 1), np.int8)
    for bit in reversed(range(9)):
        held = (mine >> bit & 1).astype(bool)
        sure += held & (waiting == 0)
        waiting += (theirs >> bit & 1).astype(np.int8) - (held & (waiting > 0))
    return sure


SURE_TRUMP_TRICKS = _sure_trump_tricks()


@compiled
def sure_tricks(search: Search, node: Node) -> tuple[int, int]:
    """The trump tricks that the makers and the defenders take however the cards are played."""
    makers = (search.live & search.makers_cards) >> TRUMP_SHIFT
    defenders = search.live >> TRUMP_SHIFT ^ makers
    for_makers = for_defenders = 0
    for seat in range(MAX_SEATS):
        mine = search.owned[seat] >> TRUMP_SHIFT
        for_makers = max(for_makers, SURE_TRUMP_TRICKS[mine & makers, defenders])
        for_defenders = max(for_defenders, SURE_TRUMP_TRICKS[mine & defenders, makers])
    if search.making[node.seat]:
        return max(for_makers, quick_tricks(search, node.seat, defenders)), for_defenders
    return for_makers, max(for_defenders, quick_tricks(search, node.seat, makers))


@compiled
def quick_tricks(search: Search, leader: int, foes_trumps: int) -> int:
    """The leader's top cards, if its top trumps first draw all of the other side's."""
    masters = search.playable[leader] & ~up_to(search.live ^ search.playable[leader])
    rounds = 0 if search.live & search.covering else count(masters & TRUMPS)
    longest = 0
    for seat in range(MAX_SEATS):
        longest = max(longest, count(search.owned[seat] >> TRUMP_SHIFT & foes_trumps))
    return count(masters) if longest <= rounds else 0
