import subprocess
import sys
import textwrap

import numpy as np
import pytest

from euchre_env import EuchreError
from euchre_env.agents import Agent, make_agent
from euchre_env.agents.scripted.baselines import HeuristicAgent
from euchre_env.arena import AgentError, evaluate

from helpers import PRESETS, children


@pytest.mark.parametrize("preset", PRESETS)
def test_duplicate_play_cancels_the_luck_of_the_cards(preset):
    hands, matches = (
        evaluate("heuristic", "heuristic", preset, **size)
        for size in ({"deals": 300}, {"matches": 30})
    )
    assert matches.match_ci95 > 0
    assert (hands.points_per_hand, hands.ci95, matches.points_per_hand) == (0, 0, 0)
    assert matches.match_win_rate == pytest.approx(1 / hands.rotations)


def test_the_result_does_not_depend_on_the_workers():
    one, three = (evaluate("random", "simple", deals=1600, seed=4, workers=n) for n in (1, 3))
    assert one.points == three.points and one.agents[0].by_position == three.agents[0].by_position
    assert one.points != evaluate("random", "simple", deals=1600, seed=5).points
    assert not children()


def test_partners_share_no_state():
    class Remembers(Agent):
        def __init__(self):
            self.seats = set()

        def act(self, view):
            self.seats.add(view.seat)
            assert len(self.seats) == 1
            return view.legal_actions[0]

    for source in Remembers, Remembers():
        assert evaluate(source, "simple", deals=20).complete


def test_rates_go_by_place_at_the_table():
    class AlwaysAlone(Agent):
        def act(self, view):
            return view.legal_actions[-1 if view.trump is None else 0]

    rates = evaluate(AlwaysAlone, AlwaysAlone, deals=100).agents[0].by_position
    assert [rates[place]["call_rate"] for place in rates] == [1, 0, 0, 0, 0.25]
    assert rates["first"]["loner_rate"] == 1 and rates["first"]["euchre_rate"] > 0.5


def test_until_significant_stops_only_for_a_real_difference():
    clear = evaluate("heuristic", "random", deals=100_000, until_significant=True)
    level = evaluate("random", "random", deals=5000, until_significant=True)
    assert (clear.significant, level.significant, level.deals) == (True, False, 5000)
    assert clear.deals < 5000


BAD_AGENT = """
import os, time
class Bad:
    def act(self, view):
        if view.phase == "play" and {{"JH", "JD"}} <= set(map(str, view.hand)):
            {misdeed}
        return view.legal_actions[0]
"""


@pytest.mark.parametrize(
    ("misdeed", "timeout", "message"),
    [
        ("raise KeyError('oops')", None, r"raised KeyError: 'oops' \(.*bad.py, line 6\)"),
        ("return 'alone'", None, "played alone, which is illegal"),
        ("return {}", None, "returned {}, which is not a move"),
        ("time.sleep(1000)", 2, "took longer than the 2 s allowed"),
        ("os._exit(7)", 100, r"ended its process \(exit code 7\)"),
    ],
)
def test_a_bad_agent_is_reported_with_a_position_to_replay(misdeed, timeout, message, tmp_path):
    (tmp_path / "bad.py").write_text(BAD_AGENT.format(misdeed=misdeed))
    with pytest.raises(
        AgentError, match=rf"(?s)bad.py:Bad {message}.* deal \d+ of seed 9"
    ) as caught:
        evaluate(f"{tmp_path}/bad.py:Bad", "simple", deals=250, seed=9, move_timeout=timeout)
    replay = {}
    exec(textwrap.dedent(str(caught.value).partition("position:\n")[2]), replay)
    assert {"JH", "JD"} <= set(map(str, replay["view"].hand))
    assert caught.value.result.deals > 0 and not caught.value.result.complete
    assert not children()


def test_a_batch_of_the_wrong_shape_is_reported():
    class Short(Agent):
        keeps_memory = False

        def act_batch(self, views):
            return [32]

    with pytest.raises(AgentError, match=r"Short returned \[32\] for \d+ views"):
        evaluate(Short, deals=50)


@pytest.mark.parametrize("size", [{"deals": 0}, {"deals": 10**12}, {"deals": 5, "matches": 5}])
def test_an_impossible_size_is_refused(size):
    with pytest.raises(EuchreError, match="deals"):
        evaluate("random", **size)


def test_a_subclass_that_overrides_act_is_the_one_that_plays():
    class NeverAlone(HeuristicAgent):
        def act(self, view):
            return "partner" if view.phase == "go_alone" else super().act(view)

    assert evaluate(NeverAlone, deals=100).agents[0].by_position["all"]["loner_rate"] == 0


def test_a_constructor_that_passes_nothing_on_still_gets_the_rules_and_a_seed():
    class Bare(Agent):
        def __init__(self):
            super().__init__()
            assert self.rules.seats == 2

        def act(self, view):
            return self.rng.choice(view.legal_actions)

    first, second = (evaluate(Bare, "random", "two_player", deals=20) for _ in range(2))
    assert first.points == second.points


def test_saving_an_agents_file_does_not_change_an_evaluation_under_way(tmp_path):
    (tmp_path / "edited.py").write_text(
        "import pathlib\n"
        "class Edited:\n"
        "    def act(self, view):\n"
        "        pathlib.Path(__file__).write_text('half a li')\n"
        "        return view.legal_actions[0]\n"
    )
    assert evaluate(f"{tmp_path}/edited.py:Edited", deals=20).complete


class Wrapper:
    def __init__(self, inner):
        self.inner = inner

    def act(self, view):
        return self.inner.act(view)

    def __getattr__(self, name):
        return getattr(object.__getattribute__(self, "inner"), name)


def test_copies_of_an_instance_share_no_random_stream():
    draws = []

    class Peeks(Agent):
        def act(self, view):
            draws.append(self.rng.random())
            return view.legal_actions[0]

    evaluate(Wrapper(Peeks(seed=0)), "simple", deals=12)
    assert len(set(draws)) == len(draws) > 100


@pytest.mark.slow
def test_a_local_class_holding_an_agent_plays_alike_in_workers():
    class Holder(Agent):
        def __init__(self):
            self.inner = make_agent("random")

        def act(self, view):
            return self.inner.act(view)

    one, two = (evaluate(Holder(), "simple", deals=20, workers=n) for n in (1, 2))
    assert np.array_equal(one.by_deal, two.by_deal)


SCRIPT = """
import functools
from euchre_env.arena import evaluate
@functools.cache
def model(): return -1
class Mine:
    def act(self, view): return view.legal_actions[model()]
if __name__ == "__main__":
    print(evaluate(Mine, deals=10, workers=2).points == evaluate(Mine, deals=10).points)
"""


@pytest.mark.slow
def test_a_scripts_own_class_reaches_the_workers_with_its_cached_function(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"]).strip() == b"True"


def test_an_agent_from_a_function_gets_the_rules_and_a_seed_at_any_depth():
    class Inner(Agent):
        def act(self, view):
            assert self.rules.seats == 2
            return self.rng.choice(view.legal_actions)

    first, second = (
        evaluate(lambda: Wrapper(Inner()), "random", "two_player", deals=9) for _ in "12"
    )
    assert first.points == second.points


@pytest.mark.slow
def test_a_constructor_that_hangs_is_reported(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\nclass Slow:\n    def __init__(self): time.sleep(1000)\n    act = print"
    )
    with pytest.raises(AgentError, match=r"Slow took longer than the 1 s allowed.*created"):
        evaluate(f"{tmp_path}/slow.py:Slow", "random", deals=5, move_timeout=5, start_timeout=1)
    assert not children()


def test_a_side_may_be_a_lineup_and_results_compare_deal_by_deal():
    alone, mixed, weak = (
        evaluate("heuristic", "heuristic", "standard", deals=2000, partner=partner)
        for partner in (None, "simple", "random")
    )
    assert 0 == alone.points_per_hand > mixed.points_per_hand > weak.points_per_hand
    assert mixed.by_deal.shape == (2000,) and mixed.by_deal.mean() == mixed.points_per_hand
    assert str(mixed).startswith("heuristic with simple against heuristic")
    with pytest.raises(EuchreError, match="Nobody has a partner"):
        evaluate("random", "random", "cutthroat", partner="simple")


class Improves(Agent):
    """Plays at random for its first ten hands."""

    def __init__(self, rules, seed):
        self.agents, self.hands = (
            [make_agent(name, rules, seed) for name in ("random", "simple")],
            0,
        )

    def act(self, view):
        return self.agents[self.hands >= 10].act(view)

    def end_hand(self, view):
        self.hands += 1


def test_an_agent_that_learns_starts_each_deal_afresh_unless_it_is_given_a_lifetime():
    fresh = evaluate(Improves, "simple", deals=30)
    assert fresh.lifetime == 1 and fresh.by_deal[10:].any() and not fresh.agents[0].remembers
    few, more = (evaluate(Improves, "simple", deals=n, lifetime=15) for n in (20, 60))
    assert np.array_equal(few.by_deal, more.by_deal[:20]) and few.to_json()["lifetime"] == 15
    assert few.by_deal[:10].any() and not few.by_deal[10:15].any()
    assert "afresh every 15 deals" in str(few)


@pytest.mark.parametrize("skips", [False, True])
def test_an_agents_decisions_are_those_that_it_was_asked_for(skips):
    asked = []

    class Counts(Agent):
        skips_forced_moves = skips

        def act(self, view):
            asked.append(view)
            return view.legal_actions[0]

    assert evaluate(Counts, "simple", deals=10).agents[0].decisions == len(asked)
