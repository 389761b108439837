"""Reading an agent's policy off it, and checking that it really plays that way."""

from contextlib import closing
from typing import Any

import numpy as np

from euchre_env.agents.base import probabilities_for
from euchre_env.agents.loading import AgentSource
from euchre_env.agents.player import AgentError, Player
from euchre_env.agents.seating import watched_moves
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.cards import NUM_ACTIONS
from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import Rules
from euchre_env.engine.view_batch import ViewBatch
from euchre_env.errors import EuchreError
from euchre_env.exact.tree import Tree
from euchre_env.plugins import describe

_VIEWS_AT_ONCE = 8192
_TRIAL_HANDS = (20, 1000)  # the few come first, so that a slow agent is refused soon
_TOLERANCE = 1e-3


class NotAPolicy(EuchreError):
    """An agent whose moves cannot be written as a probability for each view."""


class Reader:
    """Asks two instances of an agent, with different seeds, about views in no order of play."""

    def __init__(self, source: AgentSource, rules: Rules) -> None:
        self._source, self._rules = source, rules
        self._player, self._twin = Player(source, rules, 0), Player(source, rules, 1)
        self.label = self._player.label

    def close(self) -> None:
        with closing(self._twin):
            self._player.close()

    def check(self) -> None:
        """Each move that it makes in real play must be one that it gives when asked cold."""
        if self._player.traits.sees_all_cards:
            raise self._refusal("sees all cards, so it has no policy over views")
        for hands in _TRIAL_HANDS:
            views, moves = self._real_moves(hands)
            order = np.random.default_rng(0).permutation(len(views))
            if not self._ask(views[order])[np.arange(len(views)), moves[order]].all():
                raise self._refusal("moves differently in real play: it is random, or remembers")

    def policy(self, tree: Tree, role: int, dealer: int) -> Array:
        """By sequence, its action's probability. Sets that the agent never reaches are skipped."""
        choices = tree.choices[role]
        policy = np.zeros(len(choices.owner))
        for level in choices.levels:
            reached = level.start + np.flatnonzero(choices.plan(policy)[choices.parent[level]])
            for start in range(0, len(reached), _VIEWS_AT_ONCE):
                sets = reached[start : start + _VIEWS_AT_ONCE]
                legal, sequences = choices.cells(sets)
                policy[sequences] = self._ask(tree.views(role, sets, dealer))[legal]
        return policy

    def _ask(self, views: ViewBatch) -> Array:
        chances = self._probabilities(self._player.agent, views)
        traits = self._player.traits
        if traits.keeps_memory or not traits.gives_probabilities:
            again = self._probabilities(self._twin.agent, views[::-1])[::-1]
            if np.abs(chances - again).max() > _TOLERANCE:
                raise self._refusal("gives two answers to one view: it is random, or remembers")
        return chances

    def _probabilities(self, agent: Any, views: ViewBatch) -> Array:
        try:
            chances = probabilities_for(agent, views)
        except (Exception, SystemExit) as error:
            raise self._refusal(f"raised {describe(error)} when asked out of order") from error
        if chances.shape != (len(views), NUM_ACTIONS):
            problem = f"shape {chances.shape} for {len(views)} views, not {NUM_ACTIONS} for each"
        else:
            legal = chances * views.action_mask()
            totals = legal.sum(1, keepdims=True)
            errors = np.abs(totals - 1) + np.abs(chances - legal.clip(min=0)).sum(1, keepdims=True)
            if (errors < _TOLERANCE).all():
                return legal / totals
            problem = "numbers that are not probabilities over the legal moves, with a sum of 1"
        if not self._player.traits.gives_probabilities:
            raise self._refusal("played illegally when asked out of order")
        raise AgentError(f"The agent {self.label}'s action_probabilities returned {problem}.")

    def _real_moves(self, hands: int) -> tuple[ViewBatch, Array]:
        return watched_moves(self._source, GameBatch.deal(self._rules, hands, seed=hands), 2)

    def _refusal(self, reason: str) -> NotAPolicy:
        return NotAPolicy(
            f"Exact exploitability needs a fixed policy, and the agent {self.label} {reason}. "
            "Give it action_probabilities and no memory, or probe it with `euchre exploit`."
        )
