import numpy as np
import pytest

from euchre_env import EuchreError, Rules, VectorEnv
from euchre_env.agents import make_agent
from euchre_env.agents.stakes import stakes_of

STANDARD = Rules.preset("standard")


@pytest.mark.parametrize("preset", ["standard", "cutthroat"])
def test_the_chances_are_borne_out_in_matches(preset):
    rules = Rules.preset(preset)
    envs, agent = VectorEnv(rules, 3000, seed=1, episode="match"), make_agent("heuristic", rules, 0)
    envs.reset()
    for _ in range(130):  # to the middle of the first match
        assert not envs.step(agent.act_batch(envs.views())).terminated.all()
    views = list(envs.views())
    score, dealer = np.array([v.score for v in views]), np.array([v.dealer for v in views])
    expected = stakes_of(rules).chances(score, dealer)[:, 0]
    won = np.full(len(views), np.nan)
    while np.isnan(won).any():
        step = envs.step(agent.act_batch(envs.views()))
        ending = step.terminated & np.isnan(won)
        won[ending] = step.reward[ending, 0] > 0
    for group in expected < np.quantile(expected, 0.4), expected > np.quantile(expected, 0.6):
        assert won[group].mean() == pytest.approx(expected[group].mean(), abs=0.04)
    assert expected.std() > 0.15


def test_points_past_the_target_are_worth_nothing():
    points = np.array([[1, 0], [2, 0], [4, 0]])
    at_nine, at_nil = (
        stakes_of(STANDARD).payoffs(np.tile(score, (3, 1)), np.zeros(3, int), points)
        for score in ([9, 5], [0, 0])
    )
    assert at_nine[0, 0] == at_nine[1, 0] == at_nine[2, 0] > 0
    assert 0 < at_nil[0, 0] < at_nil[1, 0] < at_nil[2, 0]
    assert at_nil.sum(1) == pytest.approx(0, abs=1e-5)


def test_drawn_scores_are_of_open_matches():
    scores = stakes_of(STANDARD).draw_scores(np.arange(5000) % 4, np.random.default_rng(0))
    assert scores.max() == 9 and len(np.unique(scores, axis=0)) > 90


def test_a_very_long_match_is_refused():
    with pytest.raises(EuchreError, match="at most 100"):
        stakes_of(Rules.preset("standard", target=101))
