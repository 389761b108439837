"""The training loop: play a batch, update, average across processes, repeat.

Each iteration's randomness comes from the run's seed, the iteration and the rank alone. Nothing
carries over but the checkpointed state, so stopping and resuming changes no weight.
"""

import time
import warnings
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import torch

from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.state import Array
from euchre_env.engine.events import count_events
from euchre_env.learn.algorithm import Algorithm
from euchre_env.learn.collect import Collector, deal
from euchre_env.learn.learner import Learner
from euchre_env.learn.opponents import Opponents
from euchre_env.learn.run.folder import RunFolder, Tally
from euchre_env.learn.run.group import Group
from euchre_env.learn.run.monitor import Monitor


class Iteration(NamedTuple):
    metrics: dict[str, float]
    hands: int
    decisions: int
    events: Array


class Trainer:
    """One rank's part in a run. Only rank 0 is given a folder and a monitor."""

    def __init__(self, learner: Learner, group: Group, checkpoint: dict[str, Any] | None) -> None:
        self.learner, self.group = learner, group
        self.settings = learner.config.trainer
        self.opponents = Opponents(learner)
        self.tally = Tally()
        self.dismissed = False  # by the callback
        if checkpoint:
            ranks = checkpoint["ranks"]

            def rehearse() -> None:
                self._iterate()
                self.tally = Tally(**checkpoint["tally"])

            learner.restore(ranks[group.rank % len(ranks)], rehearse)
            self.tally, self.opponents.past = Tally(**checkpoint["tally"]), checkpoint["past"]

    @property
    def progress(self) -> float:
        if self.settings.hands is not None:
            return min(1.0, self.tally.hands / self.settings.hands)
        assert self.settings.minutes is not None
        return min(1.0, self.tally.seconds / (60 * self.settings.minutes))

    def run(
        self, folder: RunFolder | None, monitor: Monitor | None, interrupted: Callable[[], bool]
    ) -> None:
        """Train until the budget is spent, the callback says so or a rank is `interrupted`."""
        tally, group, stop = self.tally, self.group, False
        self._save(folder)
        with group.failing_together():
            if monitor:
                monitor.start()
        started, saved = time.monotonic() - tally.seconds, tally.seconds
        while self.progress < 1 and not stop and not self.dismissed:
            with group.failing_together():
                done = self._iterate()
            group.average(self.learner.shared_tensors())

            report = time.monotonic() - started, done.hands, done.decisions, interrupted()
            clocks, hands, decisions, stops = zip(*group.exchange(report), strict=True)
            tally.iteration += 1
            tally.hands += sum(hands)
            tally.decisions += sum(decisions)
            tally.seconds, stop = clocks[0], any(stops)
            with group.busy():
                go_on = not monitor or monitor.record(done.metrics, done.events, self.progress)
            self.dismissed = not all(group.exchange(go_on))
            if tally.seconds - saved >= self.settings.checkpoint_seconds:
                self._save(folder)
                saved = tally.seconds
        with group.failing_together():
            if monitor and (self.progress == 1 or self.dismissed):
                monitor.measure(self.progress)
        self._save(folder)

    def _batch_hands(self) -> int:
        """Each rank's hands this iteration. The last batch is cut to fit a budget in hands."""
        if self.settings.hands is None or self.progress == 1:
            return self.settings.batch_hands
        left = self.settings.hands - self.tally.hands
        return min(self.settings.batch_hands, -(-left // self.group.size))

    def _iterate(self) -> Iteration:
        learner = self.learner
        seed = derive_seed(self.settings.seed, self.tally.iteration, self.group.rank)
        torch.manual_seed(seed)
        self.opponents.remember(self.tally.iteration)
        games = deal(learner, seed, self._batch_hands())
        collector = Collector(learner, self.opponents, seed)
        collected = learner.collect(games, collector)
        nothing_to_learn = (
            collected is None and learner.config.algorithm.collect is Algorithm.collect
        )
        metrics = {} if nothing_to_learn else learner.update(collected, self.progress)

        if not collector.calls and not self.settings.is_self_play:
            warnings.warn(
                f"{self.settings.algorithm} plays its own games, so the settings opponents, "
                "partner and learn have no effect on its training.",
                stacklevel=1,
            )
        if self.settings.episode == "match" and not collector.calls and not games.over.all():
            warnings.warn(
                f"{self.settings.algorithm} does not play its matches to the end, so it may learn "
                "only at 0-0. Set episode to hand.",
                stacklevel=1,
            )
        events = collector.events or [count_events(games.rules, games[games.hand_over].states)]
        hands = int(games.states["hands_played"].clip(min=1).sum())
        return Iteration(metrics, hands, collector.decisions, np.sum(events, 0))

    def _save(self, folder: RunFolder | None) -> None:
        with self.group.failing_together():
            state = self.learner.state()
        ranks = self.group.exchange(state)
        with self.group.failing_together():
            if folder:
                config, tally = self.learner.config.flat(), asdict(self.tally)
                past = self.opponents.past
                folder.write_checkpoint(
                    {"config": config, "tally": tally, "ranks": ranks, "past": past}
                )
                self.learner.save_policy(folder.policy, self.tally.hands)
                folder.write_config(config)
