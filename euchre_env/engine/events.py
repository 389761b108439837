"""Counting calls, loners, marches and euchres."""

import numpy as np

from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import Rules, record_of

EVENTS = ("hands", "calls", "loners", "marches", "euchres")


def position_names(rules: Rules) -> list[str]:
    """The places at the table, in bidding order."""
    return [*["first", "second", "third", "fourth", "fifth"][: rules.seats - 1], "dealer"]


def count_events(rules: Rules, states: Array, learners: Array | bool | None = None) -> Array:
    """`[seat, position, event]`: counts over finished hands.

    With `learners`, `bool [hands, seats]`, only those seats count, and no stuck dealer's call does.
    """
    counts = np.zeros((rules.seats, rules.seats, len(EVENTS)), np.int64)
    counted = np.broadcast_to(True if learners is None else learners, (len(states), rules.seats))
    for seat in range(rules.seats):
        positions = (seat - states["dealer"][counted[:, seat]] - 1) % rules.seats
        counts[seat, :, 0] = np.bincount(positions, minlength=rules.seats)
    called = (states["maker"] != NONE) & counted[np.arange(len(states)), states["maker"]]
    if learners is not None and rules.stick_the_dealer:
        called &= states["passes"] < (1 + (rules.bidding == "upcard")) * rules.seats - 1
    maker, dealer = states["maker"][called], states["dealer"][called]
    taken = states["tricks"][called, maker % rules.teams]
    euchred = taken < record_of(rules)["majority"]
    events = [np.ones(len(maker)), states["alone"][called], taken == rules.tricks, euchred]
    cells = maker * rules.seats + (maker - dealer - 1) % rules.seats
    for index, happened in enumerate(events, start=1):
        totals = np.bincount(cells, happened, minlength=rules.seats**2)
        counts[:, :, index] = totals.reshape(rules.seats, rules.seats)
    return counts


def rates(rules: Rules, counts: Array) -> dict[str, dict[str, float | None]]:
    """From `[position, event]`: calls as a share of hands, and the rest as shares of calls."""
    rows = dict(zip(position_names(rules), counts.tolist(), strict=True))
    rows["all"] = counts.sum(0).tolist()
    return {
        position: {
            "call_rate": calls / hands if hands else None,
            "loner_rate": loners / calls if calls else None,
            "march_rate": marches / calls if calls else None,
            "euchre_rate": euchres / calls if calls else None,
        }
        for position, (hands, calls, loners, marches, euchres) in rows.items()
    }
