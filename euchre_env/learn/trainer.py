"""The training loop: play a batch, update, average across processes, repeat.

Each iteration's randomness comes from the run's seed, the iteration and the rank alone. Nothing
carries over but the checkpointed state, so stopping and resuming changes no weight.
"""

import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import torch

from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.state import Array
from euchre_env.engine.events import count_events
from euchre_env.learn.collect import collect, deal
from euchre_env.learn.learner import Learner
from euchre_env.learn.opponents import Opponents
from euchre_env.learn.run.folder import RunFolder, Tally
from euchre_env.learn.run.group import Group
from euchre_env.learn.run.monitor import Monitor


class Trainer:
    """One rank's part in a run. Only rank 0 is given a folder and a monitor."""

    def __init__(self, learner: Learner, group: Group, checkpoint: dict[str, Any] | None) -> None:
        self.learner, self.group = learner, group
        self.settings = learner.config.trainer
        self.opponents = Opponents(learner)
        self.tally = Tally(**checkpoint["tally"]) if checkpoint else Tally()
        if checkpoint:
            ranks = checkpoint["ranks"]
            learner.restore(ranks[group.rank % len(ranks)])
            self.opponents.past = checkpoint["past"]

    @property
    def progress(self) -> float:
        if self.settings.hands is not None:
            return min(1.0, self.tally.hands / self.settings.hands)
        assert self.settings.minutes is not None
        return min(1.0, self.tally.seconds / (60 * self.settings.minutes))

    def run(
        self, folder: RunFolder | None, monitor: Monitor | None, interrupted: Callable[[], bool]
    ) -> None:
        """Train until the budget is spent or any rank is `interrupted`, and save."""
        tally, stop = self.tally, False
        self._save(folder)
        started, saved = time.monotonic() - tally.seconds, tally.seconds
        while self.progress < 1 and not stop:
            with self.group.failing_together():
                metrics, decisions, events = self._iterate()
            self.group.average(self.learner.shared_tensors())

            reports = self.group.exchange((time.monotonic() - started, decisions, interrupted()))
            clocks, counts, stops = zip(*reports, strict=True)
            tally.iteration += 1
            tally.hands += self._batch_hands() * self.group.size
            tally.decisions += sum(counts)
            tally.seconds, stop = clocks[0], any(stops)
            if monitor:
                monitor.record(metrics, events, self.progress)
            if tally.seconds - saved >= self.settings.checkpoint_seconds:
                self._save(folder)
                saved = tally.seconds
        if monitor and self.progress == 1:
            monitor.measure(self.progress)
        self._save(folder)

    def _batch_hands(self) -> int:
        """Each rank's hands this iteration. The last batch is cut to fit a budget in hands."""
        if self.settings.hands is None:
            return self.settings.batch_hands
        left = self.settings.hands - self.tally.hands
        return min(self.settings.batch_hands, -(-left // self.group.size))

    def _iterate(self) -> tuple[dict[str, float], int, Array]:
        rules, hands = self.learner.config.rules, self._batch_hands()
        seed = derive_seed(self.settings.seed, self.tally.iteration, self.group.rank)
        torch.manual_seed(seed)
        self.opponents.remember(self.tally.iteration)
        batch = deal(self.learner, seed, hands)
        rollout = collect(self.learner, self.opponents, batch, seed)
        metrics = self.learner.update(rollout, self.progress) if rollout else {}
        return metrics, len(rollout or ()), count_events(rules, batch.states)

    def _save(self, folder: RunFolder | None) -> None:
        ranks = self.group.exchange(self.learner.state())
        if folder:
            config, tally = self.learner.config.flat(), asdict(self.tally)
            past = self.opponents.past
            folder.write_checkpoint(
                {"config": config, "tally": tally, "ranks": ranks, "past": past}
            )
            self.learner.save_policy(folder.policy, self.tally.hands)
