"""What an evaluation found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from euchre_env.agents.base import labelled
from euchre_env.arena.statistics import Estimate
from euchre_env.engine import Array
from euchre_env.support.migrations import HEADER
from euchre_env.support.pages import percent

BIDS_HEADER = ["seat", "calls", "of those: alone", "marches", "euchred"]


@dataclass(frozen=True)
class AgentSummary:
    name: str
    sees_all_cards: bool
    samples_moves: bool | None  # for a network: whether it samples, or plays its likeliest move
    seconds_per_decision: float
    by_position: dict[str, dict[str, float | None]]  # call, loner, march and euchre rates
    decisions: int = 0
    illegal_moves: int = 0  # answers that `on_illegal="random"` replaced
    errors: int = 0  # exceptions and late answers that `on_error="random"` passed over
    identity: str | None = None  # its text, with versions for built-ins and hashes for files
    remembers: bool = False  # whether playing was seen to change it
    usage: dict[str, int] | None = None  # a language model's calls, tokens, retries and so on

    @property
    def label(self) -> str:
        return labelled(self.name, self.sees_all_cards)


@dataclass(frozen=True)
class Result:
    """What `evaluate` found, for the first agent's team.

    Each `ci95` is the half-width of a 95% interval, or None if the sample is too small for one.
    `agents` are the agent, its opponent and any partner, each with its speed and its calls.

    Attributes:
        by_deal: `float64 [deals]`: each duplicate deal's points, or each duplicate match's share of
            wins. One seed gives the same deals in the same order, so subtract results deal by deal.
        points_by_deal: The same, but always in points a hand, with `points_per_hand` as its mean.
            Matches differ in length, so each counts by how far it moves that mean.
    """

    rules: str
    seed: int
    episode: str  # "hand" for single hands at 0-0, or "match"
    deals: int  # distinct deals or matches; each is played once per rotation
    rotations: int
    hands: int  # every hand played
    points_per_hand: float
    ci95: float | None
    hands_won: float | None  # the share in which the team scored most, if the deals record it
    hands_won_ci95: float | None
    matches: int | None
    match_win_rate: float | None
    match_ci95: float | None
    significant: bool | None  # the verdict of `until_significant`
    complete: bool  # False after Ctrl-C or an agent's failure
    agents: tuple[AgentSummary, ...]
    lifetime: int | None  # the deals or matches after which agents are created afresh
    estimator: str
    breakdown: dict[str, Any] | None  # from `aivat`: the `parts`, and the `costliest` moves
    by_deal: Array = field(repr=False, compare=False)
    points_by_deal: Array = field(repr=False, compare=False)

    @property
    def points(self) -> Estimate:
        """`points_per_hand` and `ci95`, as a pair that prints well."""
        return Estimate(self.points_per_hand, self.ci95)

    def to_json(self) -> dict[str, Any]:
        """What `euchre eval --json` prints."""
        figures = {key: value for key, value in asdict(self).items() if "by_deal" not in key}
        return {**HEADER, **figures}

    def __str__(self) -> str:
        first, second, *partner = (agent.label for agent in self.agents)
        unit = "matches" if self.matches else "deals"
        tied = ", which all came out alike" if self.ci95 == 0 else ""
        notes = "".join(
            f"\n{agent.label}: {agent.illegal_moves:,} of {agent.decisions:,} answers were not "
            "legal, and were replaced by random moves."
            for agent in self.agents
            if agent.illegal_moves
        )
        notes += "".join(
            f"\n{agent.label}: {agent.errors:,} calls failed, and any move was made at random."
            for agent in self.agents
            if agent.errors
        )
        if any(agent.remembers for agent in self.agents):
            notes += f"\nAgents were created afresh every {self.lifetime:,} {unit}."
        return (
            f"{' with '.join([first, *partner])} against {second}: {self.points} points a hand "
            f"({self.deals:,} duplicate {unit} of {self.rules}{tied}){notes}"
        )


def label_of(agent: dict[str, Any]) -> str:
    """The name in a result's JSON, as every report shows it."""
    return labelled(agent["name"], agent["sees_all_cards"])


def bid_rows(by_position: dict[str, dict[str, float | None]]) -> list[list[str]]:
    return [[seat, *map(percent, rates.values())] for seat, rates in by_position.items()]


def part_rows(breakdown: dict[str, Any]) -> list[list[str]]:
    parts = {name: Estimate(*part.values()) for name, part in breakdown["parts"].items()}
    return [[name, str(part) if any(part) else "0"] for name, part in parts.items()]
