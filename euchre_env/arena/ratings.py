"""Ratings in points a hand, fitted to a round robin in which every pairing had the same deals."""

import numpy as np

from euchre_env.arena.statistics import Estimate, mean_interval
from euchre_env.engine.core.state import Array


def fit_ratings(points: dict[tuple[int, int], Array], anchor: int | None) -> dict[int, Estimate]:
    """The least-squares fit of `rating[a] - rating[b]` to the mean of each `points[a, b]`.

    The `anchor` agent is rated 0, or else the mean rating is. The fit is linear, so a rating is
    the mean of the ratings that each deal gives alone. Their spread is then an exact measure of
    its error, however the pairings' results are correlated.
    """
    agents = sorted({agent for pair in points for agent in pair})
    design = np.array([[(agent == a) - (agent == b) for agent in agents] for a, b in points])
    weights = np.linalg.pinv(design)
    if anchor in agents:
        weights = weights - weights[agents.index(anchor)]
    by_deal = weights @ np.array(list(points.values()))
    return {
        agent: Estimate(0.0, 0.0) if agent == anchor else mean_interval(row)
        for agent, row in zip(agents, by_deal, strict=True)
    }
