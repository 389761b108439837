import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from euchre_env import Action, EuchreError, IllegalActionError
from euchre_env.agents import Agent, Encoder, make_agent
from euchre_env.arena import evaluate
from euchre_env.envs import with_encoder

from helpers import PRESETS

ENV_ID = "euchre_env.envs:Euchre-v0"


@pytest.mark.parametrize("preset", PRESETS)
def test_gymnasiums_own_check(preset):
    check_env(gymnasium.make(ENV_ID, rules=preset, opponent="random").unwrapped)


@pytest.mark.slow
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
@pytest.mark.slow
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
        actions[asked] = agent.act_batch(envs.views()[asked])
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


@pytest.mark.filterwarnings("ignore:.*WARN")
def test_an_encoded_environment_passes_the_check_and_is_made_again_from_its_spec():
    check_env(encoded := with_encoder(gymnasium.make(ENV_ID, opponent="random"), "scored"))
    assert np.array_equal(encoded.spec.make().reset(seed=1)[0], encoded.reset(seed=1)[0])


def test_a_wrapper_that_the_encoder_would_undo_is_refused():
    single, many = gymnasium.make(ENV_ID), gymnasium.make_vec(ENV_ID, 2)
    for wrapped in (
        wrappers.TransformObservation(single, abs, single.observation_space),
        wrappers.RecordEpisodeStatistics(wrappers.FrameStackObservation(single, 2)),
        wrappers.vector.DtypeObservation(many, np.float32),
    ):
        with pytest.raises(EuchreError, match="would undo the"):
            with_encoder(wrapped)
    with_encoder(wrappers.RecordEpisodeStatistics(single)).reset(seed=0)


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_the_vector_form_resets_and_truncates_as_gymnasiums_own_does(mode, encoded):
    options = {"rules": "standard", "episode": "hand", "max_episode_steps": 6}
    wrap = with_encoder if encoded else lambda env: env
    ours = wrap(gymnasium.make_vec(ENV_ID, 3, autoreset_mode=mode, **options))
    singles = [lambda: wrap(gymnasium.make(ENV_ID, **options))] * 3
    pair, endings = [ours, SyncVectorEnv(singles, autoreset_mode=mode)], np.zeros(2)
    infos, _ = (envs.reset(seed=[4, 5, 6])[1] for envs in pair)
    assert ours.metadata["autoreset_mode"] == mode
    for _ in range(60):
        (*arrays, infos), (*expected, theirs) = [
            envs.step(infos["action_mask"].argmax(1)) for envs in pair
        ]
        assert all(map(np.array_equal, arrays, expected))
        assert all(map(np.array_equal, infos.get("final_obs", ()), theirs.get("final_obs", ())))
        assert infos.keys() == theirs.keys()
        endings += arrays[2].sum(), (arrays[3] & ~arrays[2]).sum()
        if mode == AutoresetMode.DISABLED and (ended := arrays[2] | arrays[3]).any():
            infos, _ = (envs.reset(options={"reset_mask": ended})[1] for envs in pair)
    assert endings.all()


@pytest.mark.examples
def test_stable_baselines_seeds_and_indices():
    from euchre_env.envs.sb3 import SB3VecEnv

    envs = SB3VecEnv(gymnasium.make_vec(ENV_ID, 4, idle_mask="pass"), seed=1)
    first, second = envs.reset(), envs.reset()
    again = [(envs.seed(seed), envs.reset())[1] for seed in (1, 2)]
    assert [np.array_equal(first, each) for each in (second, *again)] == [False, True, False]
    assert np.array_equal(
        envs.env_method("action_masks", indices=[2]), envs.envs.action_masks()[2:3]
    )
    assert len(envs.get_attr("rules", 1)) == len(envs.env_is_wrapped(int, [0])) == 1
    with pytest.raises(EuchreError, match="leave out indices"):
        envs.set_attr("note", 1, indices=0)


def test_the_vector_form_refuses_a_step_before_a_reset():
    with pytest.raises(EuchreError, match="reset"):
        gymnasium.make_vec("euchre_env.envs:Euchre-v0", 2).step(np.array([32, 32]))


def test_an_encoder_that_gives_too_few_rows_is_refused():
    class Short(Encoder):
        def encode(self, views):
            return super().encode(views[:2])

    with pytest.raises(EuchreError, match=r"shape \(3, 39\)"):
        with_encoder(gymnasium.make_vec("euchre_env.envs:Euchre-v0", 3), Short).reset(seed=0)
