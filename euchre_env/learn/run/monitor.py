"""What a run shows while it goes: the progress bar, the logs, and its strength so far."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from euchre_env.agents.base import Agent
from euchre_env.arena.duplicate import passed_on
from euchre_env.arena.evaluation import evaluate
from euchre_env.arena.exploit.exact import exploitability
from euchre_env.arena.exploit.reading import NotAPolicy
from euchre_env.arena.result import Result
from euchre_env.arena.statistics import Estimate, mean_interval, share_interval
from euchre_env.engine import Array, Rules
from euchre_env.engine.events import rates
from euchre_env.engine.tree import is_small, tree_of
from euchre_env.errors import EuchreError, printable
from euchre_env.learn.collect import matches_of
from euchre_env.learn.learner import Learner
from euchre_env.learn.opponents import OWN
from euchre_env.learn.run.folder import TrainState
from euchre_env.learn.run.logs import Logs

# Training deals come from derived seeds, so these are deals that no run learns from.
CURVE_SEED, FINAL_SEED = 1_000_001, 1_000_002
FEW_PARTNERS = 4  # each plays every deal; with more, one is drawn for each, or it would take hours
Callback = Callable[[dict[str, Any]], object]
_LOG_SECONDS = _FIRST_SECONDS = 2


class _News(dict[str, Any]):
    """A callback's `agent` is copied when it is asked for, so the rest can be kept, or be JSON."""

    learner: Learner | None = None

    def __missing__(self, key: str) -> Agent:
        if key != "agent":
            raise KeyError(key)
        if self.learner is None:
            raise EuchreError("The policy has moved on. Take ['agent'] within the callback.")
        config = self.learner.config
        return self.learner.trained_policy(config.rules, config.trainer.seed, frozen=True)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key == "agent" else super().get(key, default)


class Monitor:
    def __init__(
        self,
        learner: Learner,
        state: TrainState,
        folder: Path,
        quiet: bool,
        callback: Callback | None,
    ) -> None:
        self._learner, self._state, self._folder = learner, state, folder
        self._settings, self._callback = learner.config.trainer, callback
        self._metrics: dict[str, list[float]] = defaultdict(list)
        self._events: list[Array] = []
        self._latest: dict[str, float] = {}  # each metric, as it was last logged
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False)
        columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        hidden = quiet or not self._console.is_terminal
        self._bar = Progress(*columns, console=self._console, disable=hidden, refresh_per_second=2)
        self._task = self._bar.add_task("", total=1)

    def start(self) -> None:
        """Do what is slow only once, before the run's clock starts."""
        learner, state = self._learner, self._state
        self._logs = Logs(self._folder, state.hands)
        for name in self._settings.baselines:
            self._label = self._against(name, 1).agents[1].label
        if is_small(learner.config.rules):
            tree_of(learner.config.rules)
        self._logged, self._marks = time.perf_counter(), self._marks_passed()
        self._next_measure = state.seconds + _FIRST_SECONDS
        self._bar.start()

    def record(self, metrics: dict[str, float], events: Array, progress: float) -> bool:
        """Take in an update's metrics, and `count_events` for its hands. Say whether to go on."""
        state = self._state
        losses = {f"losses/{name}": value for name, value in metrics.items()}
        for tag, value in (losses | self._learner.collector.returns).items():
            self._metrics[tag].append(value)
        self._events.append(events)
        if time.perf_counter() - self._logged >= _LOG_SECONDS:
            self._log({})
        by_clock = self._settings.hands is None and state.seconds >= self._next_measure
        if (by_clock or self._marks_passed() > self._marks) and progress < 1:
            self.measure(progress)
        self._bar.update(self._task, completed=progress, description=self._status(progress))
        if self._callback is None:
            return True
        counts = {name: getattr(state, name) for name in ("hands", "seconds", "iteration")}
        logged = self._latest | self._summary()
        news = _News(
            counts, progress=progress, metrics=metrics, logged=logged, curve=[*state.curve]
        )
        news.learner = self._learner
        answer = self._callback(news)
        news.learner = None
        return answer is None or bool(answer)

    def measure(self, progress: float) -> None:
        """Add a point to the learning curve, unless it has this one."""
        state, settings, started = self._state, self._settings, time.perf_counter()
        if state.curve and state.curve[-1]["hands"] == state.hands:
            return
        point: dict[str, Any] = {"seconds": state.seconds, "hands": state.hands}
        scalars = {}
        for baseline in settings.baselines:
            share = settings.eval_deals // (1 if baseline == settings.baselines[-1] else 4)
            result = self._against(baseline, share)
            point[baseline] = {"points_per_hand": result.points_per_hand, "ci95": result.ci95}
            scalars[f"strength/{baseline}"] = result.points_per_hand
        if (exploitability := exact_exploitability(self._learner)) is not None:
            point["exploitability"] = scalars["exploitability"] = exploitability
        state.curve.append(point)
        self._log(scalars)
        # The curve is steepest at the start, so its points begin closer together. Slow baselines
        # push them apart, to leave most of the time for training.
        gap = min(settings.eval_seconds, max(_FIRST_SECONDS, state.seconds / 3))
        self._next_measure = state.seconds + max(gap, 20 * (time.perf_counter() - started))
        self._marks = self._marks_passed()
        if self._bar.disable:  # a log file gets lines in place of a bar
            self._console.print(f"{progress:4.0%} {self._status(progress)}", soft_wrap=True)

    def close(self) -> None:
        self._bar.stop()
        self._log({})

    def _against(self, baseline: str, deals: int) -> Result:
        with passed_on():  # the agents gave their warnings when the run began
            return against(self._learner, baseline, deals, CURVE_SEED)

    def _marks_passed(self) -> int:
        """A budget in hands is measured at fixed shares of it, so that runs' curves line up."""
        hands, points = self._settings.hands, self._settings.eval_points
        return 0 if hands is None else math.isqrt(points**2 * self._state.hands // hands)

    def _summary(self) -> dict[str, float]:
        """Of the updates that are not yet logged."""
        state, scalars = self._state, dict[str, float]()
        if self._events:
            scalars |= {tag: fmean(values) for tag, values in self._metrics.items()}
            scalars["speed/hands_per_second"] = state.hands / state.seconds
            scalars["speed/decisions_per_second"] = state.decisions / state.seconds
            for position, row in rates(self._learner.config.rules, np.sum(self._events, 0)).items():
                scalars |= {f"{name}/{position}": v for name, v in row.items() if v is not None}
        return scalars

    def _log(self, scalars: dict[str, float]) -> None:
        scalars |= self._summary()
        self._latest |= scalars
        self._metrics.clear()
        self._events.clear()
        self._logged = time.perf_counter()
        if scalars:
            self._logs.add(self._state.hands, self._state.seconds, scalars)

    def _status(self, progress: float) -> str:
        state = self._state
        minutes, seconds = divmod(round(state.seconds * (1 - progress) / progress), 60)
        status = f"{state.hands / state.seconds:,.0f} hands/s, {minutes}:{seconds:02} left"
        if state.curve:
            point = state.curve[-1]
            points = Estimate(*point[self._settings.baselines[-1]].values())
            status += f", {points} against {printable(self._label)}"
            if "exploitability" in point:
                status += f", exploitability {point['exploitability']:.4f}"
        return status


def against(
    learner: Learner, baseline: str, deals: int, seed: int, rules: Rules | None = None
) -> Result:
    """The team in training, on its kind of episode, beside each of its partners by weight."""
    config, rules = learner.config, rules or learner.config.rules
    in_matches, named = config.trainer.episode == "match", config.trainer.eval_partners
    weights = [*named.values()]
    partners: list[Any] = [None if name.lower() in OWN else config.source(name) for name in named]
    if len(partners) > FEW_PARTNERS:
        mix = Counter[Any]()
        for partner, weight in zip(partners, weights, strict=True):
            mix.update({partner or learner.trained_policy: weight})
        partners = [mix]
    first, *_ = results = [
        evaluate(
            learner.trained_policy,
            config.source(baseline),
            rules,
            deals=None if in_matches else deals,
            matches=matches_of(rules, deals) if in_matches else None,
            seed=seed,
            partner=partner,
        )
        for partner in partners
    ]
    if len(results) == 1:
        return first
    scores, points = np.average([(r.by_deal, r.points_by_deal) for r in results], 0, weights)
    mean = mean_interval(points, 0 if in_matches else rules.max_reward)
    wins = share_interval(scores) if in_matches else (None, None)
    return replace(
        first,
        points_per_hand=mean.mean,
        ci95=mean.ci95,
        hands_won=np.average([each.hands_won or 0 for each in results], weights=weights).item(),
        hands_won_ci95=None,
        match_win_rate=wins[0],
        match_ci95=wins[1],
        hands=sum(result.hands for result in results),
        agents=(*first.agents[:2], *(each for result in results for each in result.agents[2:])),
        by_deal=scores,
        points_by_deal=points,
    )


def exact_exploitability(learner: Learner) -> float | None:
    """None unless the game is small, and any agent that plays the `rest` has a fixed policy."""
    if not is_small(learner.config.rules):
        return None
    try:
        return exploitability(learner.trained_policy, learner.config.rules)
    except NotAPolicy:
        return None
