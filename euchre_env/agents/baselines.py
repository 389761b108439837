"""The three compiled baselines: `random`, `simple` and `heuristic`."""

import numpy as np

from euchre_env.agents.base import Agent, draw_key
from euchre_env.agents.heuristic_bidding import choose_bid
from euchre_env.agents.heuristic_play import choose_card
from euchre_env.agents.simple import choose_simply
from euchre_env.engine.chance import fork, pick
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_moves
from euchre_env.engine.rules import record_of
from euchre_env.engine.state import PLAY, Array, RulesRecord
from euchre_env.engine.view import ViewBatch, records_of


class RandomAgent(Agent):
    """Any legal move, each as likely as the next."""

    def act_batch(self, views: ViewBatch) -> Array:
        actions = np.empty(len(views), np.int64)
        _random_moves(record_of(views.rules), records_of(views), draw_key(self), actions)
        return actions


class SimpleAgent(Agent):
    """A beginner, who calls on three trumps and wins a trick whenever possible."""

    def act_batch(self, views: ViewBatch) -> Array:
        actions = np.empty(len(views), np.int64)
        _simple_moves(record_of(views.rules), records_of(views), actions)
        return actions


class HeuristicAgent(Agent):
    """A good club player."""

    def act_batch(self, views: ViewBatch) -> Array:
        actions = np.empty(len(views), np.int64)
        _heuristic_moves(record_of(views.rules), records_of(views), actions)
        return actions


@kernel
def _random_moves(rules: RulesRecord, views: Array, key: int, actions: Array) -> None:
    for row in range(len(views)):
        actions[row] = pick(fork(key, row), legal_moves(rules, views[row]))


@kernel
def _simple_moves(rules: RulesRecord, views: Array, actions: Array) -> None:
    for row in range(len(views)):
        actions[row] = choose_simply(rules, views[row])


@kernel
def _heuristic_moves(rules: RulesRecord, views: Array, actions: Array) -> None:
    for row in range(len(views)):
        view = views[row]
        actions[row] = choose_card(rules, view) if view.phase == PLAY else choose_bid(rules, view)
