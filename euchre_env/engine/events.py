"""Counting calls, loners, marches and euchres."""

import numpy as np

from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import Rules, record_of

EVENTS = ("hands", "calls", "loners", "marches", "euchres")
ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth"


def position_names(rules: Rules) -> list[str]:
    """The places at the table, in bidding order."""
    return [*ORDINALS[: rules.seats - 1], "dealer"]


def seats_in_order(rules: Rules, states: Array) -> Array:
    """`[hands, position]`: who sits at each place."""
    return (states["dealer"][:, None] + 1 + np.arange(rules.seats)) % rules.seats


def events_of(rules: Rules, states: Array) -> Array:
    """`bool [hands, position, event]`, for finished hands."""
    events = np.zeros((len(states), rules.seats, len(EVENTS)), np.bool_)
    events[:, :, 0] = True
    called = np.flatnonzero(states["maker"] != NONE)
    maker, dealer = states["maker"][called], states["dealer"][called]
    taken = states["tricks"][called, maker % rules.teams]
    euchred = taken < record_of(rules)["majority"]
    outcomes = np.ones(len(called)), states["alone"][called], taken == rules.tricks, euchred
    events[called, (maker - dealer - 1) % rules.seats, 1:] = np.transpose(outcomes)
    return events


def count_events(rules: Rules, states: Array, learners: Array | None = None) -> Array:
    """`[position, event]`: counts of free choices, in `learners`' seats: `bool [hands, seats]`."""
    events = events_of(rules, states)
    if rules.stick_the_dealer:
        rounds = 2 if rules.bidding == "upcard" else 1
        events[states["passes"] == rounds * rules.seats - 1, :, 1:] = False
    if learners is not None:
        events &= np.take_along_axis(learners, seats_in_order(rules, states), 1)[:, :, None]
    return events.sum(0)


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
