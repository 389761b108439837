"""The estimator with less luck is unbiased, and says where the points went."""

import numpy as np
import pytest

from euchre_env import EuchreError
from euchre_env.agents import make_agent
from euchre_env.arena import evaluate, run_suite
from euchre_env.arena.aivat import _correction
from euchre_env.arena.exploit.exact import exact_response
from euchre_env.arena.statistics import mean_interval
from euchre_env.engine.rules import Rules

from helpers import PRESETS


@pytest.mark.slow
def test_on_a_small_game_it_finds_the_exact_value_and_its_intervals_cover_it():
    _, gain, response = exact_response("random", Rules.parse("tiny"))
    scores = evaluate(response, "random", "tiny", deals=1500, estimator="aivat").by_deal
    plain = evaluate(response, "random", "tiny", deals=1500)
    mean, ci95 = mean_interval(scores)
    assert abs(mean - gain) < ci95 < plain.ci95 / 2
    draws = np.random.default_rng(0).choice(scores, (1000, 300))
    covered = [abs(each.mean - mean) < each.ci95 for each in map(mean_interval, draws)]
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.parametrize("rules", [*PRESETS, "standard:discard_upcard=true,defend_alone=always"])
@pytest.mark.slow
def test_in_every_game_it_agrees_with_many_more_plain_deals(rules):
    found = evaluate("heuristic", "simple", rules, deals=40, estimator="aivat")
    plain = evaluate("heuristic", "simple", rules, deals=4000, seed=1)
    assert abs(found.points_per_hand - plain.points_per_hand) < 1.5 * found.ci95
    parts = found.breakdown["parts"].values()
    assert sum(part["points_per_hand"] for part in parts) == pytest.approx(found.points_per_hand)


def test_it_blames_the_part_of_the_game_that_is_at_fault():
    agent = "split:bid=random,play=pretrained"
    breakdown = evaluate(agent, "heuristic", "standard", deals=30, estimator="aivat").breakdown
    parts = {name: part["points_per_hand"] for name, part in breakdown["parts"].items()}
    assert parts["bidding"] < -0.2 and parts["discard"] == parts["leads"] == parts["following"] == 0
    worst, names = breakdown["costliest"][0], {}
    exec(worst["replay"], names)
    assert str(make_agent("pretrained", "standard").act(names["view"])) == worst["baseline_move"]
    assert worst["points"] < -1


@pytest.mark.parametrize(
    ("agents", "options", "words"),
    [
        (["oracle", "heuristic"], {}, "oracle sees all cards"),
        (["simple", "pimc"], {}, "gives no action_probabilities"),
        (["simple", "teammate"], {}, "may keep a memory"),
        (["simple", {"simple": 1, "random": 1}], {}, "gives no action_probabilities"),
        (["simple", "heuristic"], {"matches": 2}, "single hands"),
    ],
)
def test_whatever_would_bias_it_is_refused(agents, options, words):
    with pytest.raises(EuchreError, match=words):
        evaluate(*agents, "standard", estimator="aivat", **options)


def test_a_correction_takes_out_the_noise_that_controls_share_and_adds_no_bias():
    rng, errors = np.random.default_rng(0), []
    for _ in range(2000):
        skewed = rng.exponential(size=(20, 1)) - 1  # slopes fitted in sample would be biased
        points = 3 * skewed[:, 0] + skewed[:, 0] ** 2 - 1
        errors.append([points.mean(), (points + _correction(points, skewed)).mean()])
    plain, corrected = map(mean_interval, np.transpose(errors))
    assert abs(corrected.mean) < 1.5 * corrected.ci95 < plain.ci95


class Stumbles:
    def act(self, view):
        return "AS" if view.seat == view.dealer else view.legal_actions[0]


def test_the_suite_for_costly_agents_replaces_illegal_moves_and_says_so(cli):
    status, out = cli("suite", f"{__file__}:Stumbles", "--suite", "costly-v1", "--share", 0.02)
    assert status == 0 and "6 deals" in out and "moves replaced" in out
    (result,) = run_suite("pretrained:version=2", "costly-v1", share=0.02)["results"]
    assert result["breakdown"]["parts"]["baseline"]["points_per_hand"] == result["points_per_hand"]
