"""Single-observer information set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

One tree of moves is shared by every deal that fits the view. Each simulation takes a fresh deal,
descends by UCB among the moves legal in it, adds a node, and plays the hand out at random.
"""

import numpy as np

from euchre_env.agents.base import Assessment, draw_key, require_turn
from euchre_env.agents.search.pimc import Analyst
from euchre_env.engine import Action, Array, Rules, View
from euchre_env.engine.analysis import MAX_SAMPLES
from euchre_env.engine.core.bits import first
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.moves import legal_moves, make_move
from euchre_env.engine.core.rng import fork, pick
from euchre_env.engine.core.sampler import sample_states
from euchre_env.engine.core.scoring import hand_reward
from euchre_env.engine.core.state import HAND_OVER, RulesRecord
from euchre_env.engine.rules import record_of
from euchre_env.engine.view_batch import records_of
from euchre_env.errors import positive_number, whole_number

NODE = np.dtype(
    [
        ("tried", "i8"),  # the mask of actions that have a child
        ("total", "f8"),  # of rewards, for the team that moved here
        ("team", "i4"),
        ("parent", "i4"),
        ("visits", "i4"),
        ("offers", "i4"),  # visits to the parent in which this move was legal
        ("children", "i4", NUM_ACTIONS),
    ],
    align=True,
)


class IsmctsAgent(Analyst):
    """Plays the move visited most. `exploration` is in units of the most that a hand can pay."""

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        simulations: int = 1000,
        exploration: float = 0.5,
    ) -> None:
        super().__init__(rules, seed)
        self.simulations = whole_number("simulations", simulations, NUM_ACTIONS, MAX_SAMPLES)
        self.exploration = positive_number("exploration", exploration)

    def analyse(self, view: View) -> dict[Action, Assessment]:
        """A move's probability is its share of the visits."""
        require_turn(view)
        rules, tree = record_of(view.rules), np.zeros(self.simulations + 1, NODE)
        deals = sample_states(rules, records_of(view), self.simulations, draw_key(self))
        _grow(rules, deals, self.exploration * view.rules.max_reward, tree)
        nodes = {move: tree[tree[0]["children"][move]] for move in view.legal_actions}
        return {
            move: Assessment(
                int(node["visits"]) / len(deals), float(node["total"] / node["visits"])
            )
            for move, node in nodes.items()
        }


@kernel
def _grow(rules: RulesRecord, deals: Array, exploration: float, tree: Array) -> None:
    size = 1
    for simulation in range(len(deals)):
        state, node, in_tree = deals[simulation], 0, True
        while state.phase != HAND_OVER:
            legal, key = legal_moves(rules, state), fork(state.key, state.move_count)
            if not in_tree:
                action = pick(key, legal)
            else:
                action = _most_promising(tree, node, legal & tree[node].tried, exploration)
                if legal & ~tree[node].tried:
                    action, in_tree = pick(key, legal & ~tree[node].tried), False
                    tree[node].tried |= 1 << action
                    tree[node].children[action] = size
                    tree[size].parent, tree[size].team = node, rules.team[state.seat]
                    tree[size].offers = 1
                    size += 1
                node = tree[node].children[action]
            make_move(rules, state, action)
        while node:
            tree[node].visits += 1
            tree[node].total += hand_reward(rules, state, tree[node].team)
            node = tree[node].parent


@compiled
def _most_promising(tree: Array, node: int, actions: int, exploration: float) -> int:
    """The action with the highest upper confidence bound. Each one counts as offered."""
    choice, best = NONE, -np.inf
    while actions:
        child = tree[tree[node].children[first(actions)]]
        child.offers += 1
        bonus = exploration * np.sqrt(np.log(child.offers) / child.visits)
        if child.total / child.visits + bonus > best:
            choice, best = first(actions), child.total / child.visits + bonus
        actions &= actions - 1
    return choice
