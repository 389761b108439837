"""`best_response`: what can be won from an agent, exactly or by probes."""

import math
import time
import warnings
from collections.abc import Mapping
from typing import Any

from euchre_env.agents.failures import Limits, interrupting
from euchre_env.agents.identity import identity_of
from euchre_env.agents.loading import (
    AgentSource,
    name_of,
    names_code,
    rules_for,
)
from euchre_env.arena.evaluation import Evaluation
from euchre_env.arena.exploit.exact import exact_response
from euchre_env.arena.exploit.reading import NotAPolicy, TooSlow
from euchre_env.arena.workers import MAX_WORKERS, START_TIMEOUT, Workers
from euchre_env.engine import Rules
from euchre_env.engine.core.rng import resolve_seed
from euchre_env.engine.tree import count_deals, is_small
from euchre_env.errors import EuchreError, one_of, positive_number
from euchre_env.learn.probes import Bench, Probing, Training
from euchre_env.learn.run.config import normalise, resolve
from euchre_env.support.files import files_frozen
from euchre_env.support.migrations import HEADER
from euchre_env.support.system import usable_cores

METHODS = ("exact", "search", "train")
DEFAULT_DEALS = 200_000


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
        found = _exactly(agent, rules, math.inf)
    with Workers(min(usable_cores(), MAX_WORKERS), isolate=True) as workers, interrupting(limits):
        if method is None and matches is None and is_small(rules):
            try:
                found = _exactly(agent, rules, seconds)
            except (NotAPolicy, TooSlow) as error:
                warnings.warn(f"{error} It is probed instead.", stacklevel=1)
        if found is None:
            workers.limits = limits
            bench = Bench(agent, rules, ceiling, matches is not None, seed, workers)
            left = seconds - (time.perf_counter() - started)
            found = Probing(bench, left, Training(bench, settings, resume, quiet)).report(method)
    blank = dict.fromkeys(["matches", "match_win_rate", "match_ci95", "start_from", "policy"])
    common = {**HEADER, "rules": str(rules), "hands": 0}
    common |= {"identity": identity_of(agent, rules), **blank}
    return common | found | {"seconds": time.perf_counter() - started}


def _exactly(agent: AgentSource, rules: Rules, seconds: float) -> dict[str, Any]:
    label, gain, _ = exact_response(agent, rules, seconds)
    found = {"agent": label, "method": "exact", "gain": gain, "ci95": 0.0}
    return found | {"deals": count_deals(rules), "is_lower_bound": False, "probes": []}
