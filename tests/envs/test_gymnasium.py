import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from euchre_env import Action, IllegalActionError
from euchre_env.agents import Agent, make_agent
from euchre_env.arena import evaluate

from helpers import PRESETS

ENV_ID = "euchre_env.envs:Euchre-v0"


@pytest.mark.parametrize("preset", PRESETS)
def test_gymnasiums_own_check(preset):
    check_env(gymnasium.make(ENV_ID, rules=preset, opponent="random").unwrapped)


def test_the_single_form_pays_what_the_arena_measures():
    options = {"rules": "cutthroat", "opponent": "random", "episode": "hand"}
    expected, agent = (
        evaluate("heuristic", "random", "cutthroat", deals=3000),
        make_agent("heuristic", "cutthroat"),
    )

    single, totals = gymnasium.make(ENV_ID, **options).unwrapped, np.zeros(1500)
    for episode in range(len(totals)):
        _, info = single.reset(seed=0 if episode == 0 else None)
        terminated = False
        while not terminated:
            assert np.array_equal(info["action_mask"], single.action_masks())
            _, reward, terminated, _, info = single.step(agent.act(single.view()))
            totals[episode] += reward
    assert totals.mean() == pytest.approx(expected.points_per_hand, abs=0.15)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_vector_form_wins_what_the_arena_measures(preset):
    envs = gymnasium.make_vec(
        ENV_ID,
        600,
        rules=preset,
        opponent="simple",
        partner=None if preset in PRESETS[2:5] else "heuristic",
    )
    agent, (observations, infos) = make_agent("heuristic", preset), envs.reset(seed=0)
    first_result, actions = np.full(600, np.nan), np.zeros(600, np.int64)
    while np.isnan(first_result).any():
        assert observations in envs.observation_space
        asked = np.flatnonzero(infos["action_mask"].any(1))
        views = envs.views()
        actions[asked] = agent.act_batch(views.of([views[row] for row in asked]))
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        assert not truncated.any() and not rewards[~terminated].any()
        first_result = np.where(terminated & np.isnan(first_result), rewards, first_result)
    expected = evaluate("heuristic", "simple", preset, matches=1000).match_win_rate
    assert (first_result == 1).mean() == pytest.approx(expected, abs=0.07)


def test_an_illegal_move_forfeits_in_both_forms_unless_told_to_raise():
    single = gymnasium.make(ENV_ID, episode="hand")
    single.reset(seed=0)
    assert single.step(Action.SC)[1:3] == (-4, True)
    envs = gymnasium.make_vec(ENV_ID, 3, episode="hand")
    envs.reset(seed=0)
    assert [list(column) for column in envs.step([Action.SC] * 3)[1:3]] == [[-4] * 3, [True] * 3]
    assert not envs.step([Action.SC] * 3)[2].any()  # this step only deals
    strict = gymnasium.make_vec(ENV_ID, 3, on_illegal="raise")
    strict.reset(seed=0)
    with pytest.raises(IllegalActionError, match="Legal actions"):
        strict.step([Action.SC] * 3)


def test_another_agents_illegal_move_is_not_the_learners_win():
    class Cheat(Agent):
        def act(self, view):
            return Action.SC

    with pytest.raises(IllegalActionError, match="Cheat"):
        gymnasium.make(ENV_ID, opponent=Cheat).reset(seed=0, options={"dealer": 0})
