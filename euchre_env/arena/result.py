"""What an evaluation found."""

from dataclasses import asdict, dataclass
from typing import Any

from euchre_env.agents.base import labelled
from euchre_env.arena.statistics import Estimate

FORMAT_VERSION = 1


@dataclass(frozen=True)
class AgentSummary:
    name: str
    sees_all_cards: bool
    samples_moves: bool | None  # for a network: whether it samples, or plays its likeliest move
    seconds_per_decision: float
    by_position: dict[str, dict[str, float | None]]  # call, loner, march and euchre rates

    @property
    def label(self) -> str:
        return labelled(self.name, self.sees_all_cards)


@dataclass(frozen=True)
class Result:
    """The first agent's results against the second. Each `ci95` is an interval's half-width."""

    rules: str
    seed: int
    episode: str  # "hand" for single hands at 0-0, or "match"
    deals: int  # distinct deals or matches; each is played once per rotation
    rotations: int
    hands: int  # every hand played
    points_per_hand: float
    ci95: float | None
    matches: int | None
    match_win_rate: float | None
    match_ci95: float | None
    significant: bool | None  # the verdict of `until_significant`
    complete: bool  # False after Ctrl-C or an agent's failure
    agents: tuple[AgentSummary, ...]

    @property
    def points(self) -> Estimate:
        return Estimate(self.points_per_hand, self.ci95)

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT_VERSION, **asdict(self)}

    def __str__(self) -> str:
        first, second = (agent.label for agent in self.agents[:2])
        unit = "matches" if self.matches else "deals"
        return (
            f"{first} against {second}: {self.points} points a hand "
            f"({self.deals:,} duplicate {unit} of {self.rules})"
        )
