"""From the scores of an evaluation's deals to its result."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from euchre_env.arena.duplicate import Job
from euchre_env.arena.ledger import USAGE, Scores
from euchre_env.arena.result import AgentSummary, Result
from euchre_env.arena.statistics import (
    Estimate,
    anytime_interval,
    linearised,
    mean_interval,
    ratio_interval,
    share_interval,
)
from euchre_env.engine import Array, Rules
from euchre_env.engine.events import rates

AIVAT_SHARE = 0.5  # of the largest reward: aivat averages a rare move's result over many deals
_ROWS_AT_ONCE = 4096
TOTALS = "events", "decisions", "illegal_moves", "errors", "seconds"


class Tally:
    """Scores are added in the order of their deals. `totals` go by agent."""

    def __init__(self, job: Job, lifetime: int, is_sequential: bool) -> None:
        self._job, self._lifetime, self._is_sequential = job, lifetime, is_sequential
        self._by_deal: list[Array] = []  # of [5, deals]
        self.totals: dict[str, Any] = dict.fromkeys([*TOTALS, "usage"], 0)
        self.assessed: tuple[Array, dict[str, Any]] | None = None  # aivat's points and breakdown

    def add(self, scores: Scores) -> None:
        self._by_deal.append(np.vstack([*scores[:3], scores.hands_won.T]))
        for name in TOTALS:
            self.totals[name] += getattr(scores, name).sum(0, float)
        self.totals["usage"] += scores.usage

    def played(self) -> Array:
        """By deal, the means over the rotations of the first four fields of `Scores`."""
        return np.concatenate(self._by_deal, 1)

    def scores(self) -> tuple[Array, Array, Array]:
        """Each deal's points, by the estimator that was asked for, and its hands and wins."""
        points, hands, wins, *_ = self.played()
        return self.assessed[0] if self.assessed else points, hands, wins

    def hands_won(self, by_opponent: bool = False) -> Estimate | None:
        _, hands, _, *won = self.played()
        return None if np.isnan(won).any() else ratio_interval(won[by_opponent], hands)

    @property
    def unseen(self) -> float:
        """For `mean_interval`. The true result of an agent against itself is 0."""
        # Someone else's code may be the same in two agents that open different weights.
        pairs = zip(self._job.infos, self._job.names, strict=True)
        is_mirror = len({(info.identity, info.is_ours or name) for info, name in pairs}) == 1
        return 0 if is_mirror else self._job.rules.max_reward

    def _estimates(self) -> tuple[Estimate, Estimate | None]:
        """Points a hand, and the share of matches won."""
        (points, hands, wins), most = self.scores(), self._job.rules.max_reward
        if self._job.matches:
            won = anytime_interval(wins, 0, 1) if self._is_sequential else share_interval(wins)
            return ratio_interval(points, hands, self.unseen), won
        if self._is_sequential:
            return anytime_interval(points, -most, most), None
        return mean_interval(points, self.unseen * (AIVAT_SHARE if self.assessed else 1)), None

    def is_significant(self) -> bool:
        points, wins = self._estimates()
        lead = points.mean if wins is None else wins.mean - 1 / self._job.rules.teams
        return abs(lead) > ((wins or points).ci95 or math.inf)

    def rows(self) -> Iterator[list[Any]]:
        """A header, and a row for each duplicate deal or match: its means over the rotations."""
        job, (points, hands, wins) = self._job, self.scores()
        columns = {"points": points} | ({"hands": hands, "wins": wins} if job.matches else {})
        rules = str(job.rules)
        roles = ["agent", "opponent", "partner"][: 2 + (job.rules.seats > job.rules.teams)]
        yield ["match" if job.matches else "deal", *columns, "seed", *roles, "rules"]
        for start in range(0, len(points), _ROWS_AT_ONCE):
            deals = range(start, min(start + _ROWS_AT_ONCE, len(points)))
            for deal, (agent, opponent, *partner) in zip(deals, job.seated(deals), strict=True):
                opponents = " and ".join(dict.fromkeys(opponent[1:]))
                names = agent[0], opponents, (partner[0] if partner else agent)[0]
                figures = (float(column[deal]) for column in columns.values())
                yield [deal, *figures, job.seed, *names[: len(roles)], rules]

    def result(self, complete: bool) -> Result:
        job, (points, hands, wins), (mean, won) = self._job, self.scores(), self._estimates()
        hands_won = self.hands_won() or (None, None)
        return Result(
            rules=str(job.rules),
            seed=job.seed,
            episode="match" if job.matches else "hand",
            deals=len(points),
            rotations=len(job.rotations),
            hands=round(hands.sum() * len(job.rotations)),
            points_per_hand=mean.mean,
            ci95=mean.ci95,
            hands_won=hands_won[0],
            hands_won_ci95=hands_won[1],
            matches=len(points) if won else None,
            match_win_rate=won.mean if won else None,
            match_ci95=won.ci95 if won else None,
            significant=self.is_significant() if self._is_sequential else None,
            complete=complete,
            agents=tuple(map(self._summary, range(len(job.agents)))),
            lifetime=self._lifetime,
            estimator="aivat" if self.assessed else "duplicate",
            breakdown=self.assessed[1] if self.assessed else None,
            by_deal=wins if job.matches else points,
            points_by_deal=linearised(points, hands) if job.matches else points,
        )

    def _summary(self, agent: int) -> AgentSummary:
        job, info = self._job, self._job.infos[agent]
        totals = {name: total[agent] for name, total in self.totals.items()}
        usage = totals["usage"]
        return AgentSummary(
            name=job.names[agent],
            sees_all_cards=info.traits.sees_all_cards,
            samples_moves=info.samples_moves,
            **conduct(job.rules, totals),
            identity=info.identity,
            remembers=job.tenures[agent] == "lasting",
            usage=dict(zip(USAGE, usage.tolist(), strict=True)) if usage.any() else None,
        )


def conduct(rules: Rules, totals: dict[str, Any]) -> dict[str, Any]:
    """How an agent played, from its `TOTALS`."""
    counts = {name: int(totals[name]) for name in ("decisions", "illegal_moves", "errors")}
    seconds = float(totals["seconds"] / max(counts["decisions"], 1))
    return counts | {"seconds_per_decision": seconds, "by_position": rates(rules, totals["events"])}
