"""Named benchmarks with fixed rules, seeds and opponents, so that two papers' figures compare.

A suite never changes. Other deals, or opponents that play otherwise, need a new version.
"""

import math
from concurrent.futures import Executor
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from euchre_env import __version__
from euchre_env.agents.loading import AgentSource, rules_for
from euchre_env.arena.evaluation import Evaluation, run_all
from euchre_env.arena.statistics import Estimate
from euchre_env.arena.workers import Workers
from euchre_env.engine.rules import PRESETS
from euchre_env.errors import EuchreError, unknown

FORMAT_VERSION = 1


class Leg(NamedTuple):
    opponent: str
    seed: int
    deals: int | None = None
    matches: int | None = None
    partner: str | None = None
    is_costly: bool = False


_VERSION_1 = (
    Leg("random", 2_000_001, deals=500),
    Leg("simple", 2_000_002, deals=1000),
    Leg("heuristic", 2_000_003, deals=10_000),
    Leg("pimc:deals=50", 2_000_004, deals=2000),
    Leg("heuristic", 2_000_005, matches=250),
)
_HABITS_1 = (
    "timid=1.5",
    "bold=1.5",
    "often_alone=3",
    "timid=2.5,careless=3",
    "timid=3,seldom_alone=5,hoards_trump=5",
    "bold=0.75,often_alone=5,leads_trump=5",
    "timid=0.75,calls_next=5,traps=5",
    "bold=3,saves_aces=5,signals=5",
)
_PARTNERS_1 = tuple(
    Leg("pretrained:version=2", seed, matches=2500, partner=f"habits:{habits}")
    for seed, habits in enumerate(_HABITS_1, 2_000_101)
)
_RUNS_2 = "ppo_1", "mmd_1", "rnad_1", "dmc_1", "nfsp_1", "deep_cfr_1"
_STRANGERS_2 = "simple", "counter", *(f"stranger:run={run}" for run in _RUNS_2)
_PARTNERS_2 = tuple(
    Leg("pretrained:version=4", seed, matches=2500, partner=partner)
    for seed, partner in enumerate(_STRANGERS_2, 2_000_301)
)
SUITES: dict[str, tuple[str, tuple[Leg, ...]]] = {f"{p}-v1": (p, _VERSION_1) for p in PRESETS}
SUITES["partners-v1"] = "standard", _PARTNERS_1
SUITES["partners-v2"] = "standard", _PARTNERS_2
SUITES["costly-v1"] = "standard", (Leg("heuristic", 2_000_201, deals=300, is_costly=True),)
_COSTLY_1: dict[str, Any] = {
    "on_illegal": "random",
    "lifetime": 1,
    "estimator": "aivat",
    "baseline": "pretrained:version=2",
}


def run_suite(
    agent: AgentSource,
    suite: str | None = None,
    *,
    workers: int = 1,
    move_timeout: float | None = None,
    start_timeout: float | None = None,
    executor: Executor | None = None,
    share: float = 1,
    concurrency: int | None = None,
    out: str | Path | None = None,
    on_illegal: str = "raise",
    on_error: str = "raise",
) -> dict[str, Any]:
    """Score an agent on fixed rules, deals and opponents, as `euchre suite` does.

    Args:
        agent: Text for `make_agent`, a class, or an instance.
        suite: A preset's name, then `-v1`; or `partners-v2`, `partners-v1` or `costly-v1`. By
            default, that of the agent's own rules, or else `standard-v1`.
        workers: As for `evaluate`, as are the time limits, `executor`, `concurrency`, `out`,
            `on_illegal` and `on_error`.
        share: For a slow agent, play only this first part of each evaluation.

    Returns:
        What the command's JSON holds: under `results`, one evaluation for each opponent or
        partner. With partners, `overall` has the means of those, with intervals.
    """
    chosen = Suite(suite, agent, share, out, on_illegal=on_illegal, on_error=on_error)
    pool = Workers(workers, move_timeout, start_timeout, executor, concurrency)
    run_all(chosen.evaluations, pool)
    return chosen.to_json()


class Suite:
    """One agent's evaluations in a suite."""

    def __init__(
        self,
        name: str | None,
        agent: AgentSource,
        share: float = 1,
        out: str | Path | None = None,
        **on_faults: str,
    ) -> None:
        if name is None:
            own = rules_for([agent], None, "standard")
            if own.house_rules:
                raise EuchreError(f"No suite plays {own}. Name one, such as {own.name}-v1.")
            name = f"{own.name}-v1"
        self.name, self.share = name.strip().lower(), share
        if self.name not in SUITES:
            raise EuchreError(unknown("suite", name, SUITES))
        if not isinstance(share, int | float) or not 0 < share <= 1:
            raise EuchreError(f"share must be above 0 and at most 1, not {share!r}.")
        rules, legs = SUITES[self.name]
        self.has_partners, self.evaluations = bool(legs[0].partner), list[Evaluation]()
        for number, leg in enumerate(legs, 1):
            deals, matches = (n and max(1, round(n * share)) for n in (leg.deals, leg.matches))
            agents = [agent, leg.opponent, *filter(None, [leg.partner])]
            folder = None if out is None else Path(out, str(number))
            options: dict[str, Any] = on_faults | (_COSTLY_1 if leg.is_costly else {})
            if leg.partner:  # or one match would tell it who the stranger in the next is
                options["lifetime"] = 1
            evaluation = Evaluation(agents, rules, deals, matches, leg.seed, out=folder, **options)
            self.evaluations.append(evaluation)

    @property
    def complete(self) -> bool:
        return all(evaluation.complete for evaluation in self.evaluations)

    def overall(self) -> tuple[Estimate, Estimate]:
        """Points a hand, and the share of matches won. Each partner has its own deals."""
        results = [evaluation.result() for evaluation in self.evaluations]
        points = _mean([(each.points_per_hand, each.ci95) for each in results])
        return points, _mean([(each.match_win_rate, each.match_ci95) for each in results])

    def to_json(self) -> dict[str, Any]:
        report = {
            "format": FORMAT_VERSION,
            "version": __version__,
            "suite": self.name,
            "share": self.share,
            "complete": self.complete,
            "results": [each.result().to_json() for each in self.evaluations if each.played],
        }
        if self.has_partners and self.complete:
            keys = "points_per_hand", "ci95", "match_win_rate", "match_ci95"
            report["overall"] = dict(zip(keys, sum(self.overall(), ()), strict=True))
        return report


def _mean(independent: list[tuple[Any, Any]]) -> Estimate:
    means, widths = zip(*independent, strict=True)
    return Estimate(fmean(means), None if None in widths else math.hypot(*widths) / len(widths))
