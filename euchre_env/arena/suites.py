"""Named benchmarks with fixed rules, seeds and opponents, so that two papers' figures compare.

A suite never changes. Other deals, or opponents that play otherwise, need a new version.
"""

import math
from concurrent.futures import Executor
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from euchre_env.agents.loading import AgentSource, rules_for
from euchre_env.arena.evaluation import Evaluation, run_all
from euchre_env.arena.statistics import Estimate, mean_interval
from euchre_env.arena.workers import Workers
from euchre_env.engine.rules import PRESETS
from euchre_env.errors import EuchreError, unknown
from euchre_env.support.migrations import HEADER

_FIGURES = ("points_per_hand", "ci95"), ("match_win_rate", "match_ci95"), ("gain", "gain_ci95")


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
        partner. With partners, each has its paired `gain` on the opponents' agent and its figures
        `by_match`, and `overall` has the means.
    """
    chosen = Suite(suite, agent, share, out, on_illegal=on_illegal, on_error=on_error)
    pool = Workers(workers, move_timeout, start_timeout, executor, concurrency)
    run_all(chosen.evaluations + chosen.references, pool)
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
        self.references = list[Evaluation]()  # the opponents' own agent, beside each partner
        for number, leg in enumerate(legs, 1):
            deals, matches = (n and max(1, round(n * share)) for n in (leg.deals, leg.matches))
            agents = [agent, leg.opponent, *filter(None, [leg.partner])]
            folder = None if out is None else Path(out, str(number))
            options: dict[str, Any] = on_faults | (_COSTLY_1 if leg.is_costly else {})
            if leg.partner:  # or one match would tell it who the stranger in the next is
                options["lifetime"] = 1
            evaluation = Evaluation(agents, rules, deals, matches, leg.seed, out=folder, **options)
            self.evaluations.append(evaluation)
            if leg.partner:
                agents, folder = [leg.opponent, *agents[1:]], folder and Path(f"{folder}-reference")
                reference = Evaluation(agents, rules, None, matches, leg.seed, out=folder)
                self.references.append(reference)

    @property
    def complete(self) -> bool:
        return all(evaluation.complete for evaluation in self.evaluations + self.references)

    def to_json(self) -> dict[str, Any]:
        played = [each for each in self.evaluations if each.played]
        results = [each.result().to_json() for each in played]
        report = {**HEADER, "suite": self.name, "share": self.share}
        report |= {"complete": self.complete, "results": results}
        if not (self.has_partners and self.complete):
            return report
        for result, own, reference in zip(results, played, self.references, strict=True):
            gains = own.result().points_by_deal - reference.result().points_by_deal
            is_same = own.job.infos[0].identity == reference.job.infos[0].identity
            points, hands, wins = own.tally.scores()
            unseen = 0 if is_same else 2 * own.job.rules.max_reward / hands.mean()
            result["gain"], result["gain_ci95"] = mean_interval(gains, unseen)
            columns = {"points": points, "hands": hands, "wins": wins}
            result["by_match"] = {name: column.tolist() for name, column in columns.items()}
        overall: dict[str, Any] = {"gain_on": self.references[0].job.names[0]}
        for pair in _FIGURES:  # each partner has its own deals, so they are independent
            mean = _mean([(result[pair[0]], result[pair[1]]) for result in results])
            overall |= dict(zip(pair, mean, strict=True))
        return report | {"overall": overall}


def _mean(independent: list[tuple[Any, Any]]) -> Estimate:
    means, widths = zip(*independent, strict=True)
    return Estimate(fmean(means), None if None in widths else math.hypot(*widths) / len(widths))
