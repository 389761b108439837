"""Double-dummy solves a second."""

import itertools
import time
from collections.abc import Iterator

import numpy as np

from euchre_env.agents.player import Player
from euchre_env.bench.timing import Figure, Stopwatch
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.state import PLAY, Array
from euchre_env.engine.rules import Rules, record_of
from euchre_env.engine.solver.double_dummy import Workspace, count_makers_tricks

_DEALS_A_SECOND = 50_000  # only sets the size of a trial


def solver(watch: Stopwatch) -> Iterator[Figure]:
    """The makers' exact tricks from the opening lead. No deal is solved twice."""
    rules = Rules.preset("standard", go_alone=False)
    work, seeds = Workspace.new(), itertools.count()

    def trial() -> float:
        states = _after_bidding(rules, next(seeds), int(_DEALS_A_SECOND * watch.seconds) + 1)
        tricks, started = np.zeros(len(states), np.int64), time.perf_counter()
        count_makers_tricks(record_of(rules), states, work, tricks)
        return len(states) / (time.perf_counter() - started)

    trial()
    yield watch.compare("double-dummy solver", "deals/s", trial)


def _after_bidding(rules: Rules, seed: int, deals: int) -> Array:
    batch, bidder = GameBatch.deal(rules, deals, seed), Player("heuristic", rules, 0)
    while len(rows := np.flatnonzero(batch.states["phase"] < PLAY)):
        bidder.move(batch, rows)
    return batch.states
