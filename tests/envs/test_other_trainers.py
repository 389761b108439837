"""The habits of other people's training loops."""

import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test

from euchre_env import Action, EuchreError, Game, env, euchre_v0
from euchre_env.agents import make_agent, make_encoder
from euchre_env.envs import parallel_env, with_encoder

ID = "euchre_env.envs:Euchre-v0"


def test_an_array_of_one_is_a_move_and_none_is_an_error():
    single = gymnasium.make(ID, rules="four_player")
    single.reset(seed=0, options={"dealer": 3})
    with pytest.raises(EuchreError):
        single.step(None)
    *_, terminated, _, info = single.step(np.array([Action.PASS]))
    assert not terminated and not info["forfeit"]


def test_playing_without_the_mask_warns_once_and_is_flagged():
    single = gymnasium.make(ID)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for seed in range(3):
            single.reset(seed=seed)
            assert single.step(31)[4]["forfeit"]
    assert sum("action_mask" in str(warning.message) for warning in caught) == 1


@pytest.mark.parametrize(("options", "least"), [({}, 0), ({"idle_mask": "pass"}, 1)])
def test_idle_masks(options, least):
    seen, _ = parallel_env(**options).reset(seed=0)
    assert min(each["action_mask"].sum() for each in seen.values()) == least
    many = gymnasium.make_vec(ID, 8, episode="hand", **options)
    masks = [many.reset(seed=0)[1]["action_mask"]]
    for _ in range(20):
        masks.append(many.step(masks[-1].argmax(1))[4]["action_mask"])
    assert np.sum(masks, 2).min() == least


def test_a_seed_for_each_game():
    seen, _ = gymnasium.make_vec(ID, 3).reset(seed=[5, 6, 5])
    assert (seen[0] == seen[2]).all() and (seen[0] != seen[1]).any()
    assert (seen[1] == gymnasium.make(ID).reset(seed=6)[0]).all()


@pytest.mark.parametrize(
    "name",
    [
        *("random", "simple", "heuristic", "pretrained:sample=true", "pimc:deals=2"),
        *("search:samples=4", "ismcts:simulations=40", "oracle", "split:bid=random,play=pimc"),
    ],
)
def test_an_environment_and_its_agents_pickle_and_play_on_alike(name):
    def trace(single):
        steps = [single.step(single.action_masks().argmax()) for _ in range(8)]
        return [(seen.tolist(), reward) for seen, reward, *_ in steps]

    single = gymnasium.make(ID, rules="standard", opponent=name, reward="points").unwrapped
    single.reset(seed=1)
    single.step(single.action_masks().argmax())
    copy = pickle.loads(pickle.dumps(single))
    assert trace(copy) == trace(single)


def test_pettingzoos_names_and_max_cycles():
    table = euchre_v0.env(max_cycles=2)
    assert isinstance(table, euchre_v0.raw_env)
    table.reset(seed=0)
    for _ in range(8):
        assert not any(table.truncations.values())
        table.step(table.last()[0]["action_mask"].argmax())
    assert all(table.truncations.values())


def test_a_score_given_by_team_is_never_read_as_its_keys():
    assert Game.from_deal("standard", score={0: 9, 1: 6}).score == (9, 6)


def test_an_agent_shown_another_game_moves_rightly_or_names_both():
    game = Game("six_player", seed=4)
    view = game.view(game.seat)
    assert make_agent("heuristic", "standard").act(view) == make_agent("heuristic", game.rules).act(
        view
    )
    with pytest.raises(EuchreError, match=r"standard.*six_player"):
        make_agent("pretrained", "standard").act(view)


@pytest.mark.filterwarnings("ignore")
def test_the_encoded_environments_keep_pettingzoos_contract():
    api_test(with_encoder(env("standard")), num_cycles=30)
    parallel_api_test(with_encoder(parallel_env("standard", idle_mask="pass")), num_cycles=30)


def test_an_encoded_output_makes_the_move_that_it_stands_for():
    plain, encoder = (
        gymnasium.make_vec(ID, 8, rules="standard"),
        make_encoder("scored", "standard"),
    )
    wrapped = with_encoder(gymnasium.make_vec(ID, 8, rules="standard"))
    plain.reset(seed=3)
    seen, info = wrapped.reset(seed=3)
    for _ in range(15):
        features, actions = encoder.encode(plain.views())
        assert (seen == features).all() and (info["action_mask"] == (actions >= 0)).all()
        outputs = info["action_mask"].argmax(1)
        seen, *_, info = wrapped.step(outputs)
        plain.step(actions[np.arange(8), outputs])
