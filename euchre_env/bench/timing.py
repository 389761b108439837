"""Timing one piece of work against a peer's."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

Work = Callable[[], float]  # does some work, and returns how much
Trial = Callable[[], float]  # returns one measurement


class Spread(NamedTuple):
    median: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: list[float]) -> "Spread":
        return cls(median(samples), min(samples), max(samples))

    def __str__(self) -> str:
        middle, low, high = (f"{n:,.0f}" if self.median >= 100 else f"{n:.3g}" for n in self)
        return middle if self.low == self.high else f"{middle} ({low} to {high})"


@dataclass(frozen=True)
class Figure:
    work: str
    unit: str
    ours: Spread
    peer: str | None = None
    theirs: Spread | None = None  # None if the peer is not installed
    ratio: Spread | None = None

    def to_json(self) -> dict[str, Any]:
        return {k: v._asdict() if isinstance(v, Spread) else v for k, v in vars(self).items()}


@dataclass(frozen=True)
class Stopwatch:
    seconds: float
    repeats: int

    def rate(self, work: Work) -> Trial:
        """A trial that repeats `work` for `seconds`. It is first done once, to load its code."""
        work()

        def trial() -> float:
            done, started = 0.0, time.perf_counter()
            while (elapsed := time.perf_counter() - started) < self.seconds or not done:
                done += work()
            return done / elapsed

        return trial

    def compare(
        self,
        work: str,
        unit: str,
        ours: Trial,
        peer: str | None = None,
        theirs: Trial | None = None,
    ) -> Figure:
        """The two take turns, so that a slow spell of the machine hits both."""
        if theirs is None:
            return Figure(work, unit, Spread.of([ours() for _ in range(self.repeats)]), peer)
        pairs = [(ours(), theirs()) for _ in range(self.repeats)]
        mine, others = (Spread.of(list(column)) for column in zip(*pairs, strict=True))
        return Figure(work, unit, mine, peer, others, Spread.of([a / b for a, b in pairs]))
