"""Who sits where, and who plays with whom."""

from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.state import RulesRecord, State


@compiled
def clockwise(start: int, end: int, size: int) -> int:
    """How many places `end` is to the left of `start`, in a ring of seats or teams."""
    return end - start if end >= start else end - start + size


@compiled
def are_partners(rules: RulesRecord, seat: int, other: int) -> bool:
    """Whether two seats share a team. A seat shares its own."""
    return rules.team[seat] == rules.team[other]


@compiled
def is_making(rules: RulesRecord, state: State, seat: int) -> bool:
    """Whether a seat is on the maker's team."""
    return rules.team[seat] == rules.team[state.maker]


@compiled
def next_active(rules: RulesRecord, state: State, seat: int) -> int:
    """The first seat to the left that is not sitting out."""
    seat = rules.left[seat]
    while state.sitting_out >> seat & 1:
        seat = rules.left[seat]
    return seat
