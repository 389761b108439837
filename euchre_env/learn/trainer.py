"""The training loop: deal, collect, update, average across processes, log and checkpoint.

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

from euchre_env.agents.neural.networks import evaluating
from euchre_env.engine import Array, GameBatch, Rules
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.events import count_events
from euchre_env.errors import EuchreError
from euchre_env.learn.algorithm import Algorithm
from euchre_env.learn.learner import Learner
from euchre_env.learn.run.folder import RunFolder, TrainState
from euchre_env.learn.run.group import Group
from euchre_env.learn.run.identity import identity_of_run, recorded_identity, resumed_identity
from euchre_env.learn.run.monitor import Monitor
from euchre_env.support.migrations import attributes_in

Played = tuple[Any, int, int, Array]  # what to learn from, and then as in `Iteration`


class Unhonoured(EuchreError):
    """A setting that the algorithm would ignore."""


class Iteration(NamedTuple):
    metrics: dict[str, float]
    hands: int
    decisions: int
    events: Array


class Trainer:
    """One rank's part in a run. Only rank 0 is given a folder and a monitor."""

    def __init__(self, learner: Learner, group: Group, checkpoint: dict[str, Any] | None) -> None:
        self.learner, self.group, self.settings = learner, group, learner.config.trainer
        self.state = TrainState()
        self.interrupted = False  # by a signal to any rank
        self.identity = identity_of_run(learner.config, learner.setup)
        if checkpoint:
            self.identity = resumed_identity(recorded_identity(checkpoint), self.identity)

            def rehearse() -> None:
                self.iterate()
                self.state = TrainState(**checkpoint["tally"])

            saved = attributes_in(checkpoint, group.rank, vars(learner.algorithm))
            learner.restore(saved, rehearse)
            self.state = TrainState(**checkpoint["tally"])
            mixes = checkpoint["mixes"]
            learner.collector.opponents.restore(checkpoint["past"], mixes[group.rank % len(mixes)])

    def iterate(self) -> Iteration:
        """Learn from one batch."""
        learner, algorithm = self.learner, self.learner.algorithm
        seed = derive_seed(self.settings.seed, self.state.iteration, self.group.rank)
        torch.manual_seed(seed)
        rules = learner.config.rule_sets[derive_seed(seed, 2) % len(learner.config.rule_sets)]
        collect = self._self_play if learner.self_play else self._collect
        with learner.blaming("collect"), evaluating(learner.modules()):
            rollout, hands, decisions, events = collect(rules, self._batch_hands(), seed)
        no_choices = rollout is None and type(algorithm).collect is Algorithm.collect
        with learner.blaming("update"):
            logs = None if no_choices else algorithm.update(rollout, self.progress)
        return Iteration(learner.checked(logs), hands, decisions, events)

    def _self_play(self, rules: Rules, hands: int, seed: int) -> Played:
        """As tensors, where the learner has every seat."""
        games = self.learner.self_play[rules]
        rollout = games.play(hands, seed)
        return rollout, hands, len(rollout), games.events()

    def _collect(self, rules: Rules, hands: int, seed: int) -> Played:
        """By the algorithm's `collect`, which seats any other agents."""
        algorithm, collector = self.learner.algorithm, self.learner.collector
        collector.opponents.remember(algorithm.policy, self.state.iteration)
        rollout = algorithm.collect(games := collector.deal(rules, hands, seed))
        decisions = collector.decisions + algorithm.count_decisions(rollout)
        events = collector.events or [self._events_of_own(games)]
        hands = int(games.states["hands_played"].clip(min=1).sum())
        return rollout, hands, decisions, np.sum(events, 0)

    def run(
        self, folder: RunFolder | None, monitor: Monitor | None, signalled: Callable[[], bool]
    ) -> None:
        """Train until the budget is spent, the callback says so or a rank is `signalled`."""
        state, group, go_on = self.state, self.group, True
        self._save(folder)
        with group.failing_together():
            if monitor:
                monitor.start()
        started, saved = time.perf_counter() - state.seconds, state.seconds
        while self.progress < 1 and go_on and not self.interrupted:
            with group.failing_together():
                done = self.iterate()
                if not state.iteration:
                    self.learner.state()  # so that what cannot be saved is refused at once
            group.average(self.learner.shared_tensors())

            report = time.perf_counter() - started, done.hands, done.decisions, signalled()
            clocks, hands, decisions, signals = zip(*group.exchange(report), strict=True)
            snapshots = self._snapshots_due()
            state.iteration += 1
            state.hands += sum(hands)
            state.decisions += sum(decisions)
            state.seconds, self.interrupted = clocks[0], any(signals)
            with group.busy():
                go_on = not monitor or monitor.record(done.metrics, done.events, self.progress)
            go_on = all(group.exchange(go_on))
            snapshots = self._snapshots_due() - snapshots
            if snapshots or state.seconds - saved >= self.settings.checkpoint_seconds:
                self._save(folder, snapshots)
                saved = state.seconds
        with group.failing_together():
            if monitor and not self.interrupted:
                monitor.measure(self.progress)
        self._save(folder)

    @property
    def progress(self) -> float:
        if self.settings.hands is not None:
            return min(1.0, self.state.hands / self.settings.hands)
        assert self.settings.minutes is not None
        return min(1.0, self.state.seconds / (60 * self.settings.minutes))

    def _snapshots_due(self) -> int:
        return int(self.progress * self.settings.snapshots + 1e-9)

    def _batch_hands(self) -> int:
        """Each rank's hands this iteration. The last batch is cut to fit a budget in hands."""
        if self.settings.hands is None or self.progress == 1:
            return self.settings.batch_hands
        left = self.settings.hands - self.state.hands
        return min(self.settings.batch_hands, -(-left // self.group.size))

    def _events_of_own(self, games: GameBatch) -> Array:
        """For an algorithm that played the games itself, and so may have missed some settings."""
        name, is_new = self.settings.algorithm, not self.state.hands
        if is_new and not self.settings.is_self_play:
            raise Unhonoured(
                f"{name} plays its own games, by self-play. Leave out opponents, partner and learn."
            )
        if is_new and self.settings.episode == "match" and not games.over.all():
            raise Unhonoured(f"{name} does not play its matches to the end. Set episode to hand.")
        return count_events(games.rules, games[games.hand_over].states)

    def _save(self, folder: RunFolder | None, snapshots: int = 0) -> None:
        with self.group.failing_together():
            attributes = self.learner.state()
        opponents = self.learner.collector.opponents
        ranks, mixes = self.group.exchange(attributes), self.group.exchange(opponents.weights())
        with self.group.failing_together():
            if folder and snapshots:
                self.learner.save_policy(folder.snapshot(self.state.hands), self.state.hands, 1)
            if folder and snapshots > 1:
                warnings.warn(
                    "One batch spans several snapshots, so fewer are kept. Lower batch_hands.",
                    stacklevel=1,
                )
            if folder:
                config, written = self.learner.config.flat(), self.learner.config.written
                run = {"config": config, "written": written, "identity": self.identity}
                state = {"tally": asdict(self.state), "ranks": ranks, "mixes": mixes}
                folder.write_checkpoint(run | state | {"past": opponents.past})
                self.learner.save_policy(folder.policy, self.state.hands, self.progress)
                folder.write_config(self.learner.chosen() | {"processes": self.group.size})
