"""Exact best responses."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from euchre_env.agents.loading import AgentSource
from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import Rules
from euchre_env.exact.reading import Reader
from euchre_env.exact.tabular import TabularAgent
from euchre_env.exact.tree import Choices, require_small, tree_of
from euchre_env.files import files_frozen


class Response(NamedTuple):
    label: str  # of the agent that it answers
    gain: float  # in points a hand
    agent: TabularAgent


def exploitability(agent: AgentSource, rules: Rules | str = "tiny") -> float:
    """What the best possible opponent wins from an agent, found by walking the whole game tree.

    Args:
        agent: Text for `make_agent`, a class, or an instance. Its policy is read from
            `action_probabilities`. One without that must be deterministic and keep no memory.
        rules: A game of up to 200,000 deals, such as `tiny`.

    Returns:
        Points a hand at 0-0, averaged over dealing and not dealing. That is half of OpenSpiel's
        NashConv, and 0 for an equilibrium.

    Raises:
        EuchreError: The game is too large, or the agent is found not to have a fixed policy.
    """
    return exact_response(agent, Rules.parse(rules)).gain


@files_frozen()
def exact_response(agent: AgentSource, rules: Rules) -> Response:
    require_small(rules)
    with closing(Reader(agent, rules)) as reader:
        reader.check()
        # Both dealers are tried, as an agent may play differently from each seat.
        gains, policies = zip(*(respond(reader, rules, dealer) for dealer in (0, 1)), strict=True)
    return Response(reader.label, sum(gains) / 2, TabularAgent(tree_of(rules), policies, 0))


def respond(reader: Reader, rules: Rules, dealer: int) -> tuple[float, Sequence[Array]]:
    """With one seat dealing: the best response's mean gain, and its policy in each role."""
    tree, answers = tree_of(rules), []
    for role, other in (0, 1), (1, 0):
        plan = tree.choices[other].plan(reader.policy(tree, other, dealer))
        answers.append(_best_policy(tree.choices[role], tree.gains(role, plan)))
    gains, policies = zip(*answers, strict=True)
    return sum(gains) / 2, policies


def _best_policy(choices: Choices, values: Array) -> tuple[float, Array]:
    """Backward induction: a sequence is worth its own endings, and the best of each set after."""
    best = np.empty(len(choices))
    for level in reversed(choices.levels):
        best[level] = choices.by_set(np.maximum, values, level)
        values += np.bincount(choices.parent[level], best[level], len(values))
    return float(values[0]), choices.normalised(values == best[choices.owner])
