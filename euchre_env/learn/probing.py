"""`best_response`: the measures of `arena.exploit`, with the trainer to make their probes."""

import math
import time
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

from euchre_env import __version__
from euchre_env.agents.failures import Limits, interrupting
from euchre_env.agents.identity import identity_of
from euchre_env.agents.loading import (
    AgentSource,
    make_agent,
    mix_of,
    name_of,
    names_code,
    rules_for,
    weights_path,
)
from euchre_env.agents.neural.encoder import ENCODERS
from euchre_env.agents.neural.shipped import has_shipped
from euchre_env.agents.neural.weights import read_policy
from euchre_env.arena.evaluation import Evaluation
from euchre_env.arena.exploit.exact import exact_report
from euchre_env.arena.exploit.probes import Bench, Probing
from euchre_env.arena.exploit.reading import NotAPolicy, TooSlow
from euchre_env.arena.workers import MAX_WORKERS, START_TIMEOUT, Workers
from euchre_env.engine.core.rng import resolve_seed
from euchre_env.engine.rules import Rules
from euchre_env.engine.tree import is_small
from euchre_env.errors import EuchreError, one_of, positive_number
from euchre_env.learn.algorithms.imitation import imitation_of
from euchre_env.learn.run.config import normalise, resolve
from euchre_env.learn.run.launch import launch
from euchre_env.support.files import files_frozen
from euchre_env.support.specs import parse_spec
from euchre_env.support.system import usable_cores

FORMAT_VERSION = 1
METHODS = ("exact", "search", "train")
DEFAULT_DEALS = 200_000
# PPO's usual settings would have a trained network forget what it knows.
FINE_TUNING: dict[str, Any] = {
    "learning_rate": 2e-4,
    "entropy": 0.01,
    "final_entropy": 0.005,
    "batch_hands": 2048,
    "minibatch": 16_384,
}
_STARTING_SECONDS = 6  # about what a run takes outside its own clock


@files_frozen()
def best_response(
    agent: AgentSource,
    rules: Rules | str | None = None,
    *,
    method: str | None = None,
    minutes: float = 5,
    deals: int | None = None,
    matches: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    quiet: bool = False,
) -> dict[str, Any]:
    """Find what can be won from an agent, as `euchre exploit` does.

    Args:
        agent: Text for `make_agent`, a class, or an instance.
        rules: As for `evaluate`.
        method: `exact`, `search` or `train`. By default, the first if the game is small enough,
            and otherwise whichever of the others does better.
        minutes: For probing and measuring together. The method `exact` takes as long as it needs.
        deals: The most duplicate deals to measure on; 200,000 by default.
        matches: Probe whole matches, and measure on this many at most.
        seed: Decides the training and the deals.
        settings: Config keys for the trained probe. With `hands`, it alone is tried, at any length.
        resume: Continue the latest trained probe.
        quiet: Show no progress.

    Returns:
        What the command's JSON holds. A probe's `gain` is a lower bound, and is 0 unless its
        interval lies above 0.

    Raises:
        EuchreError: An argument is bad, the agent failed, or `exact` cannot be done.
    """
    started, settings = time.perf_counter(), normalise(settings or {})
    named = {"rules": str(rules_for([agent], rules))}
    rules = resolve(named | settings).rules  # checks the keys too
    method = None if method is None else one_of("method", method, METHODS)
    seconds, seed = 60 * positive_number("minutes", minutes), resolve_seed(seed)
    deals = DEFAULT_DEALS if deals is None and matches is None else deals
    ceiling = Evaluation([agent, agent], rules, deals, matches, seed).size
    if "hands" in settings or resume:
        if method not in (None, "train"):
            raise EuchreError(f"The method {method} cannot resume, or take a budget in hands.")
        method = "train"
    if method == "exact" and matches is not None:
        raise EuchreError("The exact method covers one hand at 0-0. Leave out it, or matches.")

    # Only someone else's code can hang. The package's own may be slow once, as it compiles.
    limits, found = Limits(), None
    if not isinstance(agent, str) or names_code(agent):
        limits = Limits(seconds, max(seconds, START_TIMEOUT), name_of(agent))
    if method == "exact":
        found = exact_report(agent, rules, math.inf)
    with Workers(min(usable_cores(), MAX_WORKERS), isolate=True) as workers, interrupting(limits):
        if method is None and matches is None and is_small(rules):
            try:
                found = exact_report(agent, rules, seconds)
            except (NotAPolicy, TooSlow) as error:
                warnings.warn(f"{error} It is probed instead.", stacklevel=1)
        if found is None:
            workers.limits = limits
            bench = Bench(agent, rules, ceiling, matches is not None, seed, workers)
            left = seconds - (time.perf_counter() - started)
            found = Probing(bench, left, _Training(bench, settings, resume, quiet)).report(method)
    blank = dict.fromkeys(["matches", "match_win_rate", "match_ci95", "start_from", "policy"])
    common = {"format": FORMAT_VERSION, "version": __version__, "rules": str(rules), "hands": 0}
    common |= {"identity": identity_of(agent, rules), **blank}
    return common | found | {"seconds": time.perf_counter() - started}


class _Training:
    def __init__(self, bench: Bench, settings: dict[str, Any], resume: bool, quiet: bool) -> None:
        self._bench, self._settings, self._resume = bench, settings, resume
        self._shipped = "pretrained" if has_shipped(bench.rules) else None
        self.by_hands, self.quiet = "hands" in settings, quiet

    def imitate(self, seconds: float, decision_seconds: float) -> str:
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
