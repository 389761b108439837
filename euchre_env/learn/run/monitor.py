"""What a run shows while it goes: the progress bar, TensorBoard, and its strength so far."""

import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from torch.utils.tensorboard import SummaryWriter

from euchre_env.arena.evaluation import evaluate
from euchre_env.arena.result import Result
from euchre_env.engine.core.state import Array
from euchre_env.engine.events import rates
from euchre_env.learn.learner import Learner
from euchre_env.learn.run.folder import Tally

# Training deals come from derived seeds, so these are deals that no run learns from.
CURVE_SEED, FINAL_SEED = 1_000_001, 1_000_002
_LOG_SECONDS = _FIRST_SECONDS = 2


def against(learner: Learner, baseline: str, deals: int, seed: int) -> Result:
    policy = learner.algorithm.policy.eval()
    try:
        return evaluate(
            learner.trained_policy, baseline, learner.config.rules, deals=deals, seed=seed
        )
    finally:
        policy.train()


class Monitor:
    def __init__(self, learner: Learner, tally: Tally, folder: Path, quiet: bool) -> None:
        self._learner, self._tally = learner, tally
        self._writer = SummaryWriter(str(folder), purge_step=tally.hands + 1, flush_secs=10)
        self._metrics: dict[str, list[float]] = defaultdict(list)
        self._events: list[Array] = []
        # A first deal compiles each baseline off the clock, and gives its name as reports show it.
        self._labels = {
            name: against(learner, name, 1, CURVE_SEED).agents[1].label
            for name in learner.config.trainer.baselines
        }
        self._logged = time.monotonic()
        self._next_measure = tally.seconds + _FIRST_SECONDS
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False)
        columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        hidden = quiet or not self._console.is_terminal
        self._bar = Progress(*columns, console=self._console, disable=hidden, refresh_per_second=2)
        self._task = self._bar.add_task("", total=1)
        self._bar.start()

    def record(self, metrics: dict[str, float], events: Array, progress: float) -> None:
        """Take in an update's metrics, and `count_events` for its hands."""
        for name, value in metrics.items():
            self._metrics[name].append(value)
        self._events.append(events.sum(0))
        if time.monotonic() - self._logged >= _LOG_SECONDS:
            self._log()
        if self._tally.seconds >= self._next_measure and progress < 1:
            self.measure(progress)
        self._bar.update(self._task, completed=progress, description=self._status(progress))

    def measure(self, progress: float) -> None:
        """Add a point to the learning curve."""
        tally, settings = self._tally, self._learner.config.trainer
        started = time.monotonic()
        point: dict[str, Any] = {"seconds": tally.seconds, "hands": tally.hands}
        for baseline in settings.baselines:
            share = settings.eval_deals // (1 if baseline == settings.baselines[-1] else 4)
            result = against(self._learner, baseline, share, CURVE_SEED)
            point[baseline] = {"points_per_hand": result.points_per_hand, "ci95": result.ci95}
            self._writer.add_scalar(f"strength/{baseline}", result.points_per_hand, tally.hands)
        tally.curve.append(point)
        # The curve is steepest at the start, so its points begin closer together. Slow baselines
        # push them apart, to leave most of the time for training.
        gap = min(settings.eval_seconds, max(_FIRST_SECONDS, tally.seconds / 3))
        self._next_measure = tally.seconds + max(gap, 6 * (time.monotonic() - started))
        if self._bar.disable:  # a log file gets lines in place of a bar
            self._console.print(f"{progress:4.0%} {self._status(progress)}", soft_wrap=True)

    def close(self) -> None:
        self._log()
        self._bar.stop()
        self._writer.close()

    def _log(self) -> None:
        if not self._events:
            return
        tally = self._tally
        scalars = {f"losses/{name}": fmean(values) for name, values in self._metrics.items()}
        scalars["speed/hands_per_second"] = tally.hands / tally.seconds
        scalars["speed/decisions_per_second"] = tally.decisions / tally.seconds
        for position, row in rates(self._learner.config.rules, np.sum(self._events, 0)).items():
            scalars |= {f"{name}/{position}": v for name, v in row.items() if v is not None}
        for name, value in scalars.items():
            self._writer.add_scalar(name, value, tally.hands)
        self._metrics.clear()
        self._events.clear()
        self._logged = time.monotonic()

    def _status(self, progress: float) -> str:
        tally = self._tally
        minutes, seconds = divmod(round(tally.seconds * (1 - progress) / progress), 60)
        status = f"{tally.hands / tally.seconds:,.0f} hands/s, {minutes}:{seconds:02} left"
        if not tally.curve:
            return status
        baseline = self._learner.config.trainer.baselines[-1]
        points, ci95 = tally.curve[-1][baseline].values()
        return f"{status}, {points:+.3f} ± {ci95:.3f} against {self._labels[baseline]}"
