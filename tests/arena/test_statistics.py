"""By simulation from real results, whose true mean is that of the pool."""

import numpy as np
import pytest

from euchre_env import Rules
from euchre_env.agents import Agent, make_agent
from euchre_env.arena import evaluate
from euchre_env.arena.evaluation import Evaluation, run_all
from euchre_env.arena.statistics import (
    anytime_interval,
    crossed_interval,
    mean_interval,
    ratings_by_deal,
    ratio_interval,
    share_interval,
)
from euchre_env.arena.workers import Workers


def pool(agent="heuristic", opponent="simple", deals=None, matches=None):
    evaluation = Evaluation([agent, opponent], "standard", deals, matches, seed=0)
    run_all([evaluation], Workers())
    return evaluation.tally.scores()


def coverage(estimate, truth, size, trials=2000):
    draws = np.random.default_rng(0).integers(size, size=(trials, 200))
    return np.mean([abs(found.mean - truth) <= found.ci95 for found in map(estimate, draws)])


def test_points_a_hand_cover_95_percent():
    points = pool(deals=20_000)[0]
    assert coverage(
        lambda rows: mean_interval(points[rows]), points.mean(), 20_000
    ) == pytest.approx(0.95, abs=0.015)


def test_match_results_cover_95_percent():
    points, hands, wins = pool(matches=3000)
    ratio = coverage(
        lambda rows: ratio_interval(points[rows], hands[rows]), points.sum() / hands.sum(), 3000
    )
    won = coverage(lambda rows: share_interval(wins[rows]), wins.mean(), 3000)
    assert [ratio, won] == pytest.approx([0.95, 0.95], abs=0.015)


def test_ratings_cover_95_percent():
    names = ["heuristic", "simple", "random"]
    points = {(a, b): pool(names[a], names[b], deals=5000)[0] for a, b in [(0, 1), (0, 2), (1, 2)]}

    def rating(rows):
        return mean_interval(
            ratings_by_deal({pair: row[rows] for pair, row in points.items()}, 0)[1]
        )

    assert coverage(rating, rating(slice(None)).mean, 5000, 1000) == pytest.approx(0.95, abs=0.02)


def test_ratings_recover_exact_differences():
    points = {(0, 1): np.full(5, 0.3), (0, 2): np.full(5, 1.0), (1, 2): np.full(5, 0.7)}
    assert [
        rating.mean() for rating in ratings_by_deal(points, anchor=1).values()
    ] == pytest.approx([0.3, 0, -0.7])


def test_peeking_fools_the_plain_interval_and_not_the_sequential_one():
    points, rng = pool(deals=20_000)[0], np.random.default_rng(0)
    runs, looks = rng.choice(points, (100, 3000)), np.geomspace(20, 3000, 15).astype(int)

    def ever_wrong(estimate):
        found = [[estimate(run[:size]) for size in looks] for run in runs]
        return np.mean(
            [any(abs(mean - points.mean()) > ci95 for mean, ci95 in row) for row in found]
        )

    assert ever_wrong(lambda samples: anytime_interval(samples, -4, 4)) <= 0.05
    assert ever_wrong(mean_interval) > 0.15


@pytest.fixture(scope="module")
def networks_on_the_same_deals():
    """`[networks, deals]`: real results of two policies that mostly play alike."""
    specs = [f"pretrained:version=1,sample={n > 0}" for n in range(2)]
    return [evaluate(spec, "heuristic", "standard", deals=6000).by_deal for spec in specs]


@pytest.mark.parametrize(("runs", "spread"), [(5, 0), (5, 0.02), (3, 0.2)])
@pytest.mark.slow
def test_a_group_of_runs_and_a_difference_cover_95_percent(
    networks_on_the_same_deals, runs, spread
):
    """A run plays each deal as one of two networks did, and its seed shifts its strength."""
    results, rng = np.array(networks_on_the_same_deals), np.random.default_rng(0)
    covered, trials = np.zeros(3), 1500
    for _ in range(trials):
        deals = rng.integers(results.shape[1], size=400)
        first, second = (
            results[(rng.random((runs, 400)) < share) * 1, deals] + rng.normal(0, spread, (runs, 1))
            for share in (0.1, 0.9)
        )
        truth = results.mean(1) @ [0.9, 0.1], results.mean(1) @ [0.8, -0.8]
        found = (
            crossed_interval(first),
            crossed_interval(first, second),
            mean_interval(first.mean(1)),
        )
        covered += [
            abs(mean - true) <= ci95
            for (mean, ci95), true in zip(found, [*truth, truth[0]], strict=True)
        ]
    group, difference, over_seeds_alone = covered / trials
    assert 0.925 < group < 0.975 and 0.925 < difference < 0.985
    assert over_seeds_alone < 0.7 or spread == 0.2


class Slips(Agent):
    """`heuristic`, but for one move in a hundred."""

    keeps_memory = False

    def act_batch(self, views):
        sound, any_move = (
            make_agent(name, views.rules, 0).act_batch(views) for name in ("heuristic", "random")
        )
        return np.where(views.random() < 0.01, any_move, sound)


@pytest.mark.parametrize(("rules", "deals"), [("standard", 40_000), ("two_player", 10_000)])
@pytest.mark.slow
def test_agents_that_seldom_differ_are_covered_at_every_size(rules, deals):
    points, rng = evaluate(Slips, "heuristic", rules, deals=deals).by_deal, np.random.default_rng(0)
    for size in 15, 50, 100, 200, 400, 1000:
        samples = rng.choice(points, (3000, size))
        found = [mean_interval(sample, Rules.parse(rules).max_reward) for sample in samples]
        assert np.mean([abs(mean - points.mean()) <= ci95 for mean, ci95 in found if ci95]) > 0.93


def test_only_an_agent_against_itself_is_known_to_tie():
    tied = evaluate("split", "heuristic", "standard", deals=100)
    assert not tied.by_deal.any() and tied.ci95 == mean_interval(tied.by_deal, 4).ci95 > 0.05
    assert evaluate("heuristic", "heuristic", "standard", deals=100).ci95 == 0
