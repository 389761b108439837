"""`pretrained`, the agent that plays the networks in the package."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from euchre_env.agents.loading import POLICY_FILE
from euchre_env.agents.neural.encoder import Encoder
from euchre_env.agents.neural.policy import PolicyAgent, load_policy
from euchre_env.agents.neural.shipped import LATEST, shipped_file, starting_files
from euchre_env.agents.neural.weights import PolicyCard, read_policy
from euchre_env.engine.core.state import Array, copy_rows
from euchre_env.engine.rules import Rules
from euchre_env.engine.view_batch import ViewBatch, records_of
from euchre_env.errors import EuchreError, true_or_false
from euchre_env.support.files import user_path
from euchre_env.support.specs import parse_spec


def load_pretrained(
    rules: Rules,
    seed: int | None,
    sample: bool = False,
    see_score: bool = True,
    version: int = LATEST,
) -> PolicyAgent:
    """Without `see_score`, it is shown every hand as if at 0-0."""
    path = shipped_file(rules, version)
    trained = read_policy(path)[0].rule_sets
    if version < LATEST and rules not in trained:
        warnings.warn(f"pretrained:version={version} was not trained for {rules}.", stacklevel=1)
    shipped = load_policy(path, trained[0], seed)
    encoder = type(shipped.encoder)(rules)
    if version == LATEST and rules.target <= rules.teams:
        # Playing for so short a match can lose on points, even to `heuristic`.
        encoder = _Blind(encoder, target=10)
    elif not true_or_false("see_score", see_score):
        encoder = _Blind(encoder, rules.target)
    return PolicyAgent(rules, seed, encoder, shipped.forward, sample)


def policy_file(
    name: str, rules: Rules, fits: Callable[[PolicyCard], bool] = lambda card: True
) -> Path:
    """The file for a run's folder or a path, whether or not it exists.

    For `pretrained`, it is a network of the latest version, and if possible one that `fits`.
    """
    if name.partition(":")[0].lower() == "pretrained":
        if ":" in name:
            options = parse_spec(name)[1]
            if list(options) != ["version"]:
                raise EuchreError(f"Cannot start from {name}. Write pretrained:version=N.")
            return shipped_file(rules, options["version"])
        paths = starting_files(rules)
        return next((path for path in paths if fits(read_policy(path)[0])), paths[0])
    path = user_path(name)
    return path / POLICY_FILE if path.is_dir() else path


class _Blind(Encoder):
    def __init__(self, encoder: Encoder, target: int) -> None:
        super().__init__(encoder.rules)
        self._encoder, self._shown = encoder, replace(encoder.rules, target=target)
        self.card_slots = encoder.card_slots  # type: ignore[method-assign]

    def features(self, views: ViewBatch) -> Array:
        return self.encode(views)[0]

    def encode(self, views: ViewBatch) -> tuple[Array, Array]:
        records = copy_rows(records_of(views), slice(None))
        records["score"] = 0
        return self._encoder.encode(ViewBatch(self._shown, records))
