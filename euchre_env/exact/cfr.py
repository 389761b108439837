"""CFR+ (Tammelin, 2014): regrets floored at zero, alternating updates, and a weighted average.

The weights here grow with the square of the iteration, which converges sooner than the paper's.
"""

from functools import cache

import numpy as np

from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import Rules
from euchre_env.errors import whole_number
from euchre_env.exact.tabular import TabularAgent
from euchre_env.exact.tree import Choices, tree_of


def load_cfr(rules: Rules, seed: int | None, iterations: int = 150) -> TabularAgent:
    """The average policy of CFR+. It is worked out once in each process."""
    policies = _solve(rules, whole_number("iterations", iterations, 1, 100_000))
    return TabularAgent(tree_of(rules), [policies, policies], seed)


@cache
def _solve(rules: Rules, iterations: int) -> list[Array]:
    tree = tree_of(rules)
    regrets, totals = ([np.zeros(len(each.owner)) for each in tree.choices] for _ in range(2))
    policies = [each.normalised(regret) for each, regret in zip(tree.choices, regrets, strict=True)]
    plan = tree.choices[1].plan(policies[1])
    for iteration in range(1, iterations + 1):
        for role, choices in enumerate(tree.choices):
            regrets[role] += _advantages(choices, policies[role], tree.gains(role, plan))
            policies[role] = choices.normalised(regrets[role].clip(min=0, out=regrets[role]))
            plan = choices.plan(policies[role])
            totals[role] += iteration**2 * plan
    return [each.normalised(total) for each, total in zip(tree.choices, totals, strict=True)]


def _advantages(choices: Choices, policy: Array, values: Array) -> Array:
    """By sequence, the counterfactual value of its action less that of the policy."""
    expected = np.empty(len(choices))
    for level in reversed(choices.levels):
        expected[level] = choices.by_set(np.add, policy * values, level)
        values += np.bincount(choices.parent[level], expected[level], len(values))
    return values - expected[choices.owner]
