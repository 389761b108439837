"""Attacks on an agent in a game too large to solve. Each one's gain is a lower bound."""

import math
import sys
import time
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from euchre_env.agents.base import Traits
from euchre_env.agents.loading import AgentSource, make_agent, mix_of, weights_path
from euchre_env.agents.neural.encoder import ENCODERS
from euchre_env.agents.neural.shipped import has_shipped
from euchre_env.agents.neural.weights import read_policy
from euchre_env.agents.search.belief_search import SearchAgent
from euchre_env.arena.evaluation import MAX_SAVED_HANDS, Evaluation
from euchre_env.arena.result import Result
from euchre_env.arena.statistics import Estimate
from euchre_env.arena.workers import Workers
from euchre_env.engine import Rules
from euchre_env.engine.core.rng import derive_seed
from euchre_env.errors import EuchreError
from euchre_env.learn.algorithms.imitation import imitation_of
from euchre_env.learn.run.launch import launch
from euchre_env.support.specs import parse_spec

QUICK = 50e-6  # seconds a decision; a slower agent is imitated
_LEAST_SECONDS = 30  # in less, starting the other probes would take it all
_SEARCH_GAIN, _DOUBT = 0.035, 0.04  # what search usually adds to a network, and a 95% range for it
# Each has deals of its own, so that no choice is measured on the deals that it was made on.
TIMING, CHOOSING, MEASURING = 0, 2, 4
_TIMING_SECONDS = 0.5
_SLOW_LIFETIME = 10  # deals; the usual 250 could take a program far past the deadline
_PLAY_SHARE = 0.85  # of the time; aivat's sums take the rest
# PPO's usual settings would have a trained network forget what it knows.
FINE_TUNING: dict[str, Any] = {
    "learning_rate": 2e-4,
    "entropy": 0.01,
    "final_entropy": 0.005,
    "batch_hands": 2048,
    "minibatch": 16_384,
}
_STARTING_SECONDS = 6  # about what a run takes outside its own clock


@dataclass
class Bench:
    """The agent under test, and how it is to be played."""

    agent: AgentSource
    rules: Rules
    ceiling: int  # on the deals, or matches, of any one measurement
    in_matches: bool
    seed: int
    workers: Workers

    def examine(self) -> tuple[str, Traits, float]:
        """The agent's label, its traits, and its seconds a decision."""
        for _ in range(2):  # the first may be compiling or loading
            evaluation = self._run("random", min(self.ceiling, 4096), TIMING, _TIMING_SECONDS)
        summary, traits = evaluation.result().agents[1], evaluation.job.infos[1].traits
        return summary.label, traits, summary.seconds_per_decision

    def suits_aivat(self) -> bool:
        try:
            self._run("random", 4, TIMING, math.inf, "random")
        except EuchreError:
            return False
        return True

    def play(
        self, probe: AgentSource, purpose: int, seconds: float, baseline: AgentSource | None = None
    ) -> Result:
        """With a `baseline`, a quick agent that mostly plays as the probe does, it is by aivat."""
        size = min(self.ceiling, MAX_SAVED_HANDS) if baseline else self.ceiling
        seconds *= _PLAY_SHARE if baseline else 1
        return self._run(probe, size, purpose, seconds, baseline).result()

    def _run(
        self,
        probe: AgentSource,
        size: int,
        purpose: int,
        seconds: float,
        baseline: AgentSource | None = None,
    ) -> Evaluation:
        deadline = time.perf_counter() + seconds
        deals, matches = (None, size) if self.in_matches else (size, None)
        seed = derive_seed(self.seed, 2**32 + purpose)  # past any iteration of a training run
        options: Any = {"estimator": "aivat", "baseline": baseline} if baseline else {}
        evaluation = Evaluation([probe, self.agent], self.rules, deals, matches, seed, **options)
        evaluation.slow_lifetime = _SLOW_LIFETIME
        evaluation.prepare(self.workers)
        evaluation.run(self.workers, deadline=deadline)
        return evaluation


def _lead(result: Result) -> Estimate:
    """How far a probe is ahead: in matches won over an even share, or else in points a hand."""
    if result.match_win_rate is None:
        return result.points
    return Estimate(result.match_win_rate - 1 / Rules.parse(result.rules).teams, result.match_ci95)


def _half_width(estimate: Estimate) -> float:
    return math.inf if estimate.ci95 is None else estimate.ci95


class Training:
    """Makes the probes that are networks."""

    def __init__(self, bench: Bench, settings: dict[str, Any], resume: bool, quiet: bool) -> None:
        self._bench, self._settings, self._resume = bench, settings, resume
        self._shipped = "pretrained" if has_shipped(bench.rules) else None
        self.by_hands, self.quiet = "hands" in settings, quiet

    def imitate(self, seconds: float, decision_seconds: float) -> str:
        """The file of a network that moves as the agent does."""
        rules = self._bench.rules
        hand_seconds = decision_seconds * rules.seats * (rules.tricks + 1)
        config = {
            "algorithm": imitation_of(self._bench.agent),
            "start_from": self._shipped,
            "batch_hands": max(1, min(256, int(1 / hand_seconds))),
            "baselines": ["random"],
        }
        return self._launch("imitation", seconds, config, {})["policy"]

    def train(self, seconds: float, stand_in: str | None) -> tuple[dict[str, Any], AgentSource]:
        """The report of a run against the agent, or its stand-in, and the agent that it trained."""
        config: dict[str, Any] = {"start_from": self._starting_weights()}
        asked = config | self._settings
        if asked["start_from"] and str(asked.get("algorithm", "ppo")).lower() == "ppo":
            config |= FINE_TUNING
        rival = stand_in or self._bench.agent
        # As overrides, these are checked against a run that is resumed.
        against = {"opponents": mix_of(rival) or [rival], "baselines": [rival]}
        report = self._launch("exploit", seconds, config, self._settings | against)
        parts: dict[str, Any] = {key: self._settings.get(key) for key in ("network", "encoder")}
        classes = {key: part for key, part in parts.items() if not isinstance(part, str | None)}
        if classes:
            named = {key: part for key, part in parts.items() if ":" in str(part)}
            return report, partial(make_agent, report["policy"], **named | classes)
        (result,) = report["results"].values()
        return report, result["agents"][0]["name"]

    def _launch(
        self, name: str, seconds: float, config: dict[str, Any], overrides: dict[str, Any]
    ) -> dict[str, Any]:
        bench = self._bench
        config = config | {"rules": str(bench.rules), "seed": bench.seed}
        config |= {"eval_deals": 200, "final_deals": 200, "eval_seconds": 60}
        if bench.in_matches:
            config |= {"goal": "match"}
        if "hands" not in overrides:
            overrides |= {"minutes": max(1, seconds - _STARTING_SECONDS) / 60}
        return launch(config, overrides, self._resume, self.quiet, name)

    def _starting_weights(self) -> str | None:
        """A copy of the agent if the trainer can build one unaided, or else the shipped network."""
        agent = self._bench.agent
        name = parse_spec(agent)[0] if isinstance(agent, str) and not mix_of(agent) else None
        if name and (path := weights_path(name)):
            card, _ = read_policy(path)
            if card.network == "mlp" and card.encoder in ENCODERS:
                return name
        return None if {"hidden", "network", "encoder"} & self._settings.keys() else self._shipped


class Probe(NamedTuple):
    agent: AgentSource
    baseline: AgentSource | None = None  # for aivat: the network that search starts from
    result: Result | None = None  # on the deals that choose between probes


class Probing:
    """Tries the probes, each for a share of `seconds`, and measures the best with what is left."""

    def __init__(self, bench: Bench, seconds: float, training: Training) -> None:
        self._bench, self._seconds, self._deadline = bench, seconds, time.perf_counter() + seconds
        self._training, self._has_shipped = training, has_shipped(bench.rules)
        self.label, self._traits, self._decision_seconds = bench.examine()
        self._probes: dict[str, Probe] = {}
        self._trained: dict[str, Any] | None = None  # the trained probe's report
        self._imitation: str | None = None

    def report(self, method: str | None) -> dict[str, Any]:
        chosen, result = self._run(method)
        is_hole = _lead(result).mean > _half_width(_lead(result))
        found = _figures(result) | {
            "agent": self.label,
            "method": "train" if chosen == "trained" else chosen,
            "probe": chosen,
            "gain": max(result.points_per_hand, 0.0) if is_hole else 0.0,
            "is_lower_bound": True,
            "found_hole": is_hole,
            "imitation": self._imitation,
            "probes": [
                {
                    "name": name,
                    "tried": probe.result and _figures(probe.result),
                    "measured": _figures(result) if name == chosen else None,
                }
                for name, probe in self._probes.items()
            ],
        }
        if report := self._trained:
            found |= {key: report[key] for key in ("policy", "hands")}
            found["start_from"] = report["config"]["start_from"]
        return found

    def _run(self, method: str | None) -> tuple[str, Result]:
        """The chosen probe's name, and its result on fresh deals."""
        bench, training, is_quick = self._bench, self._training, self._decision_seconds < QUICK
        # Search asks about deals that are only guesses, which would confuse an agent's memory.
        can_be_asked = is_quick and not (self._traits.keeps_memory or self._traits.sees_all_cards)
        if self._has_shipped and method is None and self._seconds < _LEAST_SECONDS:
            self._probes["shipped"] = Probe("pretrained")
            return "shipped", self._play(self._probes["shipped"], MEASURING, self._left() - 1)
        if self._has_shipped:
            self._try("shipped", Probe("pretrained"), 0.03)
        if not (is_quick if method == "train" else can_be_asked) and not training.by_hands:
            self._imitation = training.imitate(0.12 * self._seconds, self._decision_seconds)
        is_due = method == "train" or (method is None and self._can_spare(0.25))
        if is_due or not self._has_shipped:
            seconds = (0.75 if method == "train" else 0.2) * self._seconds
            self._trained, agent = training.train(seconds, None if is_quick else self._imitation)
            self._try("trained", Probe(agent), 0.03)
        if method != "train":
            network = self._probes[self._most_promising()].agent
            model = bench.agent if can_be_asked else self._imitation
            search = partial(SearchAgent, policy=network, opponents=model)
            is_sharp = can_be_asked and bench.suits_aivat()
            self._probes["search"] = Probe(search, network if is_sharp else None)
            if method is None and self._can_spare(0.1):
                self._try("search", self._probes["search"], 0.07)

        name = "search" if method == "search" else self._most_promising()
        self._say(f"Measuring the {name} probe on fresh deals.")
        left = self._seconds if self._training.by_hands else self._left()
        return name, self._play(self._probes[name], MEASURING, left - 2)

    def _left(self) -> float:
        return self._deadline - time.perf_counter()

    def _can_spare(self, share: float) -> bool:
        """Compiling, or a busy machine, must not leave the measuring with no time."""
        return self._left() > (share + 0.35) * self._seconds

    def _most_promising(self) -> str:
        """The one whose measurement, in the time left, should prove the most.

        Each probe builds on the best before it, so a noisy trial is shrunk towards that one's lead,
        but never below what it has itself proved. If none should prove a gain, the best lead wins.
        """
        left, best, promise = max(self._left(), 1), None, {}
        cores = self._bench.workers.count
        for name, probe in self._probes.items():
            if probe.result is not None:
                mean, width = _lead(probe.result).mean, min(_half_width(_lead(probe.result)), 1e3)
                if best is not None:
                    expected = best + _SEARCH_GAIN * (name == "search")
                    shrunk = expected + (mean - expected) / (1 + (width / _DOUBT) ** 2)
                    mean = max(shrunk, mean - width)
                best = mean if best is None else max(best, mean)
                spent = sum(a.decisions * a.seconds_per_decision for a in probe.result.agents)
                shrinks = 1 if self._training.by_hands else math.sqrt(spent / cores / left)
                promise[name] = max(mean - width * shrinks, 0), mean
        return max(promise, key=promise.__getitem__)

    def _try(self, name: str, probe: Probe, share: float) -> None:
        self._say(f"Trying the {name} probe.")
        result = self._play(probe, CHOOSING, share * self._seconds)
        self._probes[name] = probe._replace(result=result)

    def _play(self, probe: Probe, purpose: int, seconds: float) -> Result:
        return self._bench.play(probe.agent, purpose, seconds, probe.baseline)

    def _say(self, text: str) -> None:
        if not self._training.quiet:
            print(text, file=sys.stderr)


def _figures(result: Result) -> dict[str, Any]:
    names = "ci95", "deals", "matches", "match_win_rate", "match_ci95", "estimator"
    return {"gain": result.points_per_hand} | {name: getattr(result, name) for name in names}
