"""The compiled baselines. For a hand that is over, each answers `pass`."""

import numpy as np

from euchre_env.agents.base import Agent, records_on_turn
from euchre_env.agents.scripted.counter import choose_by_count
from euchre_env.agents.scripted.heuristic_bidding import choose_bid
from euchre_env.agents.scripted.heuristic_play import choose_card
from euchre_env.agents.scripted.simple import choose_simply
from euchre_env.engine import Array, ViewBatch
from euchre_env.engine.core.cards import PASS
from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.moves import legal_moves
from euchre_env.engine.core.rng import pick
from euchre_env.engine.core.state import HAND_OVER, PLAY
from euchre_env.engine.rules import boxed

_SIMPLE, _COUNTER, _HEURISTIC = range(3)


class RandomAgent(Agent):
    """Any legal move, each as likely as the next."""

    keeps_memory, skips_forced_moves = False, True

    def act_batch(self, views: ViewBatch) -> Array:
        actions, uniforms = np.full(len(views), PASS), views.random(rng=self.rng)
        _random_moves(boxed(views.rules), records_on_turn(views), uniforms, actions)
        return actions

    def action_probabilities(self, views: ViewBatch) -> Array:
        records_on_turn(views)
        legal = views.action_mask()
        legal[:, PASS] |= ~legal.any(1)
        return legal / legal.sum(1, keepdims=True)


class _Scripted(Agent):
    keeps_memory, skips_forced_moves = False, True
    script: int

    def act_batch(self, views: ViewBatch) -> Array:
        actions = np.full(len(views), PASS)
        _scripted_moves(boxed(views.rules), records_on_turn(views), self.script, actions)
        return actions


class SimpleAgent(_Scripted):
    """A beginner, who calls on three trumps and wins a trick whenever possible."""

    script = _SIMPLE


class CounterAgent(_Scripted):
    """A player who bids by a point count, wherever it sits, and plays by proverbs."""

    script = _COUNTER


class HeuristicAgent(_Scripted):
    """Rules of thumb for bidding and play, with card counting. It ignores the score."""

    script = _HEURISTIC


@kernel
def _random_moves(rules: Array, views: Array, uniforms: Array, actions: Array) -> None:
    for row in range(len(views)):
        if views[row].phase != HAND_OVER:
            actions[row] = pick(int(uniforms[row] * 2**32), legal_moves(rules[0], views[row]))


@kernel
def _scripted_moves(box: Array, views: Array, script: int, actions: Array) -> None:
    rules = box[0]
    for row in range(len(views)):
        view = views[row]
        if view.phase == HAND_OVER:
            continue
        if script == _SIMPLE:
            actions[row] = choose_simply(rules, view)
        elif script == _COUNTER:
            actions[row] = choose_by_count(rules, view)
        elif view.phase == PLAY:
            actions[row] = choose_card(rules, view)
        else:
            actions[row] = choose_bid(rules, view)
