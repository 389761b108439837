"""Weights files as agents: `pretrained`, and a run's, which plays as its report measured it."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from euchre_env.agents.base import Agent, draw_key
from euchre_env.agents.composite import SplitAgent
from euchre_env.agents.loading import POLICY_FILE, AgentSource, fresh_agent, names_code
from euchre_env.agents.neural.encoder import Encoder
from euchre_env.agents.neural.policy import PolicyAgent, load_policy
from euchre_env.agents.neural.shipped import LATEST, shipped_file, starting_files
from euchre_env.agents.neural.weights import PolicyCard, read_policy
from euchre_env.engine import Array, Rules, ViewBatch
from euchre_env.engine.core.state import copy_rows
from euchre_env.engine.view_batch import records_of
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


def load_run(
    path: Path,
    rules: Rules,
    seed: int | None,
    sample: bool | None = None,
    network: str | None = None,
    encoder: str | None = None,
    rest: str | None = None,
) -> Agent:
    card, _ = read_policy(path)
    if rest is None and card.learn != "all" and names_code(card.rest):
        raise EuchreError(
            f"{path} learned only the {card.learn}, beside {card.rest}. A file cannot name code, "
            f"so name that yourself: {path}:rest=({card.rest})"
        )
    if rest is not None and card.learn == "all":
        raise EuchreError(f"{path} learned every decision. Leave out rest, or use split.")
    agent = load_policy(path, rules, seed, sample, network, encoder)
    return with_the_rest(agent, card.learn, rest or card.rest, seed)


def with_the_rest(agent: PolicyAgent, learn: str, rest: AgentSource, seed: int | None) -> Agent:
    """The network, with another agent for any part that it did not `learn`."""
    if learn == "all":
        return agent
    other = fresh_agent(rest, agent.rules, draw_key(agent))
    bid, play = (agent, other) if learn == "bidding" else (other, agent)
    return SplitAgent(agent.rules, seed, bid, play)
