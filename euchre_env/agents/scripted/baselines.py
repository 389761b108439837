"""The three compiled baselines. For a hand that is over, each answers `pass`."""

import numpy as np

from euchre_env.agents.base import Agent, draw_key, records_on_turn
from euchre_env.agents.scripted.heuristic_bidding import choose_bid
from euchre_env.agents.scripted.heuristic_play import choose_card
from euchre_env.agents.scripted.simple import choose_simply
from euchre_env.engine.core.cards import PASS
from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.moves import legal_moves
from euchre_env.engine.core.rng import fork, pick
from euchre_env.engine.core.state import HAND_OVER, PLAY, Array, RulesRecord
from euchre_env.engine.rules import record_of
from euchre_env.engine.view_batch import ViewBatch


class RandomAgent(Agent):
    """Any legal move, each as likely as the next. The suites pin its draws, even forced ones."""

    keeps_memory = False

    def act_batch(self, views: ViewBatch) -> Array:
        actions = np.full(len(views), PASS)
        _random_moves(record_of(views.rules), records_on_turn(views), draw_key(self), actions)
        return actions

    def action_probabilities(self, views: ViewBatch) -> Array:
        records_on_turn(views)
        legal = views.action_mask()
        legal[:, PASS] |= ~legal.any(1)
        return legal / legal.sum(1, keepdims=True)


class SimpleAgent(Agent):
    """A beginner, who calls on three trumps and wins a trick whenever possible."""

    keeps_memory, skips_forced_moves = False, True

    def act_batch(self, views: ViewBatch) -> Array:
        actions = np.full(len(views), PASS)
        _simple_moves(record_of(views.rules), records_on_turn(views), actions)
        return actions


class HeuristicAgent(Agent):
    """Rules of thumb for bidding and play, with card counting. It ignores the score."""

    keeps_memory, skips_forced_moves = False, True

    def act_batch(self, views: ViewBatch) -> Array:
        actions = np.full(len(views), PASS)
        _heuristic_moves(record_of(views.rules), records_on_turn(views), actions)
        return actions


@kernel
def _random_moves(rules: RulesRecord, views: Array, key: int, actions: Array) -> None:
    for row in range(len(views)):
        if views[row].phase != HAND_OVER:
            actions[row] = pick(fork(key, row), legal_moves(rules, views[row]))


@kernel
def _simple_moves(rules: RulesRecord, views: Array, actions: Array) -> None:
    for row in range(len(views)):
        if views[row].phase != HAND_OVER:
            actions[row] = choose_simply(rules, views[row])


@kernel
def _heuristic_moves(rules: RulesRecord, views: Array, actions: Array) -> None:
    for row in range(len(views)):
        view = views[row]
        if view.phase == PLAY:
            actions[row] = choose_card(rules, view)
        elif view.phase != HAND_OVER:
            actions[row] = choose_bid(rules, view)
