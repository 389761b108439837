"""A finished run's scores on a suite. Its folder keeps the deals, so each is played only once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from euchre_env.agents.identity import identity_of
from euchre_env.agents.loading import POLICY_FILE
from euchre_env.agents.neural.encoder import ENCODERS
from euchre_env.agents.neural.weights import NETWORKS, read_policy
from euchre_env.arena.evaluation import run_all
from euchre_env.arena.suites import Suite
from euchre_env.arena.workers import Workers
from euchre_env.engine import Array
from euchre_env.errors import EuchreError
from euchre_env.support.hashing import digest


class Scored(NamedTuple):
    """Against one opponent, or beside one partner."""

    rules: str
    about: dict[str, Any]
    points: Array  # by deal or match
    wins: Array


def suite_scores(
    folder: Path, name: str, share: float, code: Sequence[str], workers: int
) -> tuple[str, list[Scored]]:
    """What to call the suite, and the scores."""
    card, _ = read_policy(policy := folder / POLICY_FILE)
    classes, options = {text.rpartition(":")[2]: text for text in code}, []
    for part, built_in in ("network", NETWORKS), ("encoder", ENCODERS):
        if (own := getattr(card, part)) not in built_in:
            if own not in classes:
                raise EuchreError(f"{folder} uses the {part} {own}. Add --code FILE.py:{own}")
            options.append(f"{part}=({classes[own]})")
    agent = f"{policy}:{','.join(options)}" if options else str(policy)
    version = digest([identity_of(agent, card.rule_sets[0])])[-8:]  # it may be trained on
    suite = Suite(name, agent, share, folder / "suites" / f"{name.strip().lower()}-{version}")
    run_all(suite.evaluations, Workers(workers))
    legs = []
    for result in (each.result() for each in suite.evaluations):
        opponent, *partner = (each.label for each in result.agents[1:])
        about = {"opponent": opponent, "partner": next(iter(partner), None)}
        sizes = {"deals": result.deals, "matches": result.matches}
        legs.append(Scored(result.rules, about | sizes, result.points_by_deal, result.by_deal))
    return suite.name if share == 1 else f"the first {share:.2%} of {suite.name}", legs
