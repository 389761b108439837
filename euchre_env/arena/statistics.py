"""95% intervals. A sample is always one deal or match, averaged over its rotations."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from euchre_env.engine import Array

Key = TypeVar("Key", int, str)
ALPHA = 0.05
ENOUGH_TIES = 100  # fewer samples than this may all be alike by luck


class Estimate(NamedTuple):
    mean: float
    ci95: float | None  # the half-width; None if the sample is too small for one

    def __str__(self) -> str:
        if self.ci95 is None:
            return f"{self.mean:+.3f} (sample too small for an interval)"
        return f"{self.mean:+.3f} ± {max(self.ci95, 0.001) if self.ci95 > 1e-9 else 0:.3f}"


def mean_interval(samples: Array, unseen: float = 0) -> Estimate:
    """Student's t interval, for a number of samples fixed in advance.

    Agents that seldom differ tie on most deals, and a sample may lack the few that count. So the
    spread includes one more sample, `unseen` from the mean.
    """
    count = len(samples)
    if count < ENOUGH_TIES and np.ptp(samples) < 1e-9:
        return Estimate(float(samples.mean()), None)
    variance = samples.var(ddof=1) + unseen**2 / (count - 1)
    return Estimate(float(samples.mean()), float(_t(count - 1) * np.sqrt(variance / count)))


def share_interval(samples: Array) -> Estimate:
    """For samples from 0 to 1. An extra 0 and 1 widen it, so a clean sweep is not a certainty."""
    padded = mean_interval(np.append(samples, [0, 1]))
    return Estimate(float(samples.mean()), padded.ci95 if len(samples) > 1 else None)


def ratio_interval(points: Array, hands: Array, unseen: float = 0) -> Estimate:
    """Total points over total hands, by the delta method, as matches differ in length."""
    ci95 = mean_interval(linearised(points, hands), 2 * unseen / hands.mean()).ci95
    return Estimate(float(points.sum() / hands.sum()), ci95)


def linearised(points: Array, hands: Array) -> Array:
    """Samples whose mean is the ratio of the totals, and whose spread gives its error."""
    ratio = points.sum() / hands.sum()
    return ratio + (points - ratio * hands) / hands.mean()


def anytime_interval(samples: Array, low: float, high: float) -> Estimate:
    """An interval that holds however often it is looked at, for samples from `low` to `high`.

    A gambler who stakes a share b of their wealth on each sample x exceeding m multiplies it by
    1 + b (x - m). If m is the true mean the game is fair, so by Ville's inequality the wealth
    ever reaches 2 / ALPHA with a chance of ALPHA / 2 at most. Any m at which it has is ruled out,
    and likewise for bets the other way. Wealth is split evenly over a range of stakes.
    """
    values, counts = np.unique(samples, return_counts=True)
    stakes = 0.98 / (high - low) * 0.5 ** np.arange(9)
    mean = float(samples.mean())

    def distance_to_limit(direction: int) -> float:
        kept, doubted = mean, low if direction > 0 else high
        for _ in range(40):
            middle = (kept + doubted) / 2
            log_wealth = np.log1p(np.outer(stakes, direction * (values - middle))) @ counts
            if np.logaddexp.reduce(log_wealth) - np.log(len(stakes)) >= np.log(2 / ALPHA):
                doubted = middle
            else:
                kept = middle
        return abs(doubted - mean)

    return Estimate(mean, max(distance_to_limit(1), distance_to_limit(-1)))


def ratings_by_deal(points: dict[tuple[Key, Key], Array], anchor: Key | None) -> dict[Key, Array]:
    """The least-squares fit of `rating[a] - rating[b]` to each `points[a, b]`, deal by deal.

    The `anchor` agent is rated 0, or else the mean rating is. The fit is linear, so a rating is
    the mean of the ratings that each deal gives alone. Their spread is then an exact measure of
    its error, however the pairings' results are correlated.
    """
    agents = sorted({agent for pair in points for agent in pair})
    design = np.array([[(agent == a) - (agent == b) for agent in agents] for a, b in points])
    weights = np.linalg.pinv(design)
    if anchor in agents:
        weights = weights - weights[agents.index(anchor)]
    return dict(zip(agents, weights @ np.array(list(points.values())), strict=True))


def crossed_interval(*tables: Array) -> Estimate:
    """For the mean of one `[runs, deals]` table, or for the first's less the second's.

    Runs and deals are both samples, and every run plays the same deals. The spread of the runs'
    means covers their seeds, and any luck that is one run's own. The luck that they all share is
    added to that.
    """
    signed = [sign * table for sign, table in zip((1, -1), tables, strict=False)]
    by_deal = np.sum([table.mean(0) for table in signed], 0)
    if min(len(table) for table in tables) < 2:
        return Estimate(float(by_deal.mean()), None)
    own = sum((t - t.mean(1, keepdims=True)).var(0, ddof=1).mean() / len(t) for t in tables)
    shared = max(by_deal.var(ddof=1) - own, 0) / len(by_deal)
    from_deals = _t(len(by_deal) - 1) * np.sqrt(shared)
    return Estimate(float(by_deal.mean()), over_runs([t.mean(1) for t in tables], from_deals))


def over_runs(groups: Sequence[Any], from_deals: float) -> float | None:
    """Welch's half-width for groups of runs' means, with another added in quadrature.

    Pooling the two's degrees of freedom instead would cover too seldom with only a few runs.
    """
    sizes = np.array([len(means) for means in groups])
    variances = np.array([np.var(means, ddof=1) for means in groups]) / sizes + 1e-30
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    width = float(np.hypot(_t(freedom) * np.sqrt(variances.sum()), from_deals))
    return width if width > 1e-9 else None


def _t(freedom: float) -> float:
    from scipy.special import stdtrit  # slow to import, and workers never need it

    return float(stdtrit(freedom, 1 - ALPHA / 2))
