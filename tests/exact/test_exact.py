import json
from types import SimpleNamespace

import numpy as np
import pytest

from euchre_env import EuchreError, GameBatch, Rules
from euchre_env.agents import Agent, make_agent
from euchre_env.arena import evaluate, exploitability
from euchre_env.arena.exploit import reading
from euchre_env.arena.exploit.exact import exact_response
from euchre_env.engine.tree import count_deals, tree_of
from euchre_env.learn import best_response

SMALL = Rules.parse("tiny:deck=AJ")


class Whimsical(Agent):
    def act(self, view):
        return view.legal_actions[self.rng.integers(len(view.legal_actions))]


class Forgetful(Agent):
    """Deterministic, but its move depends on how many it has made."""

    made = 0

    def act(self, view):
        self.made += 1
        return view.legal_actions[self.made % len(view.legal_actions)]


class Tires(Agent):
    """Its probabilities are true, and never 0, but they shift after some hands."""

    hands = 0

    def action_probabilities(self, views):
        weights = views.action_mask() * (1 + np.arange(39) * (self.hands > 50))
        return weights / weights.sum(1, keepdims=True)

    def act_batch(self, views):
        return np.array([self.rng.choice(39, p=row) for row in self.action_probabilities(views)])

    def end_hand(self, view):
        self.hands += 1


def test_tiny_has_the_figures_of_an_independent_solver():
    rules = Rules.preset("tiny")
    assert count_deals(rules) == 18_480
    assert sum(map(len, tree_of(rules).info_sets)) == 236_872
    assert exploitability("random", rules) == pytest.approx(0.9932810245, abs=1e-9)


def test_cfr_finds_an_equilibrium():
    assert 0 <= exploitability("cfr", SMALL) < 0.001


@pytest.mark.parametrize("agent", ["random", "simple"])
def test_the_best_response_wins_in_the_arena_what_the_tree_says(agent):
    response = exact_response(agent, SMALL)
    played = evaluate(response.agent, agent, SMALL, deals=20_000)
    assert response.gain > 0.05 and abs(played.points_per_hand - response.gain) < 1.5 * played.ci95


def test_a_network_is_read_as_it_plays():
    greedy, sampled = (make_agent(f"pretrained:sample={how}", "tiny") for how in ("no", "yes"))
    views = GameBatch.deal("tiny", 50, seed=0).views()
    assert np.array_equal(greedy.action_probabilities(views).argmax(1), greedy.act_batch(views))
    assert 0 < sampled.action_probabilities(views).max(1).min() < 1
    assert exploitability(greedy) < 0.01


@pytest.mark.parametrize("agent", [Whimsical, Forgetful, Tires])
def test_an_agent_with_no_fixed_policy_is_refused(agent):
    with pytest.raises(EuchreError, match="action_probabilities"):
        exploitability(agent, SMALL)
    with pytest.raises(EuchreError, match="action_probabilities"):
        best_response(agent, SMALL, method="exact")


def test_a_large_game_is_refused_with_its_size():
    with pytest.raises(EuchreError, match=r"\d.* deals"):
        exploitability("random", "standard")


def test_the_command_is_exact_where_it_can_be(cli):
    found = json.loads(cli("exploit", "simple", "--rules", SMALL, "--json")[1])
    assert (found["method"], found["is_lower_bound"]) == ("exact", False)
    assert found["gain"] == exploitability("simple", SMALL)


def test_an_agent_too_slow_for_the_budget_is_given_up_on_early(monkeypatch):
    clock = [0.0]

    class Slow:
        def act(self, view):
            clock[0] += 0.05
            return view.legal_actions[0]

    monkeypatch.setattr(reading, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    with pytest.raises(reading.TooSlow, match="needs about"):
        exact_response(Slow, Rules.preset("tiny"), seconds=6)
    assert clock[0] < 3
