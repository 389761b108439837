"""Agents that look their moves up in the whole tree of a small game, and CFR+ to find them."""

import copy
from collections.abc import Sequence
from functools import cache

import numpy as np

from euchre_env.agents.base import Agent, Assessment, records_on_turn, require_turn
from euchre_env.engine import Action, Array, Rules, View, ViewBatch
from euchre_env.engine.core.cards import PASS
from euchre_env.engine.tree import InfoSets, Tree, keys_of, tree_of
from euchre_env.engine.view_batch import concealed
from euchre_env.errors import EuchreError, whole_number

Policies = Sequence[Sequence[Array]]  # by dealer and role, each action's probability by sequence


class TabularAgent(Agent):
    """Draws its moves from a policy over a small game's tree. It ignores the score."""

    keeps_memory, skips_forced_moves = False, True

    def __init__(self, tree: Tree, policies: Policies, seed: int | None = None) -> None:
        super().__init__(tree.rules, seed)
        self._info_sets, self._policies = tree.info_sets, policies

    def act_batch(self, views: ViewBatch) -> Array:
        totals = self.action_probabilities(views).cumsum(1)
        return (totals <= views.random(1, self.rng) * totals[:, -1:]).sum(1)

    def action_probabilities(self, views: ViewBatch) -> Array:
        if views.rules != self.rules:
            raise EuchreError(
                f"This agent was solved for {self.rules}, and cannot play {views.rules}. "
                "Use make_agent(name, rules) with those rules."
            )
        dealers, keys = records_on_turn(views)["dealer"], keys_of(concealed(views))
        probs = views.action_mask().astype(np.float64)
        options = probs.sum(1)
        probs[options == 0, PASS] = 1
        for dealer, role in np.ndindex(2, 2):
            rows = (options > 1) & (dealers == dealer) & ((views.seat == dealer) == role)
            legal, sequences = self._info_sets[role].cells(self._info_sets[role].find(keys[rows]))
            probs[rows] = _spread(legal, self._policies[dealer][role][sequences])
        return probs

    def analyse(self, view: View) -> dict[Action, Assessment]:
        require_turn(view)
        (probs,) = self.action_probabilities(ViewBatch.of([view]))
        return {move: Assessment(float(probs[move]), None) for move in view.legal_actions}

    def __deepcopy__(self, copied: dict[int, object]) -> "TabularAgent":
        twin = object.__new__(TabularAgent)  # the tables are large, and never change
        vars(twin).update(vars(self), rng=copy.deepcopy(self.rng, copied))
        return twin


def _spread(legal: Array, values: Array) -> Array:
    table = np.zeros(legal.shape)
    table[legal] = values
    return table


def load_cfr(rules: Rules, seed: int | None, iterations: int = 150) -> TabularAgent:
    """The average policy of CFR+ (Tammelin, 2014). It is worked out once in each process.

    The average's weights grow with the square of the iteration, which converges sooner.
    """
    policies = _solve(rules, whole_number("iterations", iterations, 1, 100_000))
    return TabularAgent(tree_of(rules), [policies, policies], seed)


@cache
def _solve(rules: Rules, iterations: int) -> list[Array]:
    tree = tree_of(rules)
    regrets, totals = ([np.zeros(len(each.owner)) for each in tree.info_sets] for _ in range(2))
    policies = [
        each.normalised(regret) for each, regret in zip(tree.info_sets, regrets, strict=True)
    ]
    plan = tree.info_sets[1].realization_plan(policies[1])
    for iteration in range(1, iterations + 1):
        for role, info_sets in enumerate(tree.info_sets):
            regrets[role] += _advantages(info_sets, policies[role], tree.gains(role, plan))
            policies[role] = info_sets.normalised(regrets[role].clip(min=0, out=regrets[role]))
            plan = info_sets.realization_plan(policies[role])
            totals[role] += iteration**2 * plan
    return [each.normalised(total) for each, total in zip(tree.info_sets, totals, strict=True)]


def _advantages(info_sets: InfoSets, policy: Array, values: Array) -> Array:
    """By sequence, the counterfactual value of its action less that of the policy."""
    expected = np.empty(len(info_sets))
    for level in reversed(info_sets.levels):
        expected[level] = info_sets.by_set(np.add, policy * values, level)
        values += np.bincount(info_sets.parent[level], expected[level], len(values))
    return values - expected[info_sets.owner]
