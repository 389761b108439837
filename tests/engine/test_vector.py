import copy

import numpy as np
import pytest

from euchre_env import Action, EuchreError, GameBatch, IllegalActionError, VectorEnv


def last_legal(batch):
    return 38 - batch.action_mask[:, ::-1].argmax(1)


def test_a_game_does_not_depend_on_how_many_run_beside_it():
    few, many = VectorEnv("standard", 3, seed=5), VectorEnv("standard", 50, seed=5)
    small, large = few.reset(), many.reset()
    for _ in range(100):
        small, large = few.step(last_legal(small)), many.step(last_legal(large))
        assert all(np.array_equal(a, b[:3]) for a, b in zip(small, large, strict=True))


def test_one_illegal_action_changes_no_game():
    envs = VectorEnv("standard", 8, seed=0)
    actions = last_legal(envs.reset())
    before, actions[5] = envs.state(), Action.ALONE
    with pytest.raises(IllegalActionError, match=r"Game 5: .* Legal actions: pass"):
        envs.step(actions)
    assert np.array_equal(envs.state(), before)


def test_a_match_of_passes_is_truncated_and_pays_nothing():
    envs = VectorEnv("four_player", 1, seed=0, episode="match")
    envs.reset()
    flags = [envs.step([Action.PASS]).truncated[0] for _ in range(200 * 8)]
    assert flags == [False] * 1599 + [True]
    assert not envs.step([Action.PASS]).reward.any()


@pytest.mark.parametrize("actions", [[32], [32.0, 32.0], [[32, 32]], ["pass", "pass"]])
def test_actions_of_the_wrong_shape_or_type_are_refused(actions):
    envs = VectorEnv("standard", 2, seed=0)
    envs.reset()
    with pytest.raises(EuchreError, match="must be 2 integers"):
        envs.step(actions)


def test_a_batch_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr("os.sysconf", lambda name: 2**15)  # a machine with 1 GiB
    with pytest.raises(EuchreError, match="Lower num_envs"):
        VectorEnv("standard", 10_000_000)


def test_a_reset_deals_on_and_only_a_seed_repeats():
    envs, twice_as_many = VectorEnv("standard", 4, seed=0), VectorEnv("standard", 8, seed=0)
    first, second = (envs.reset().observation for _ in range(2))
    assert np.array_equal(np.vstack([first, second]), twice_as_many.reset().observation)
    assert np.array_equal(first, envs.reset(0).observation)


def test_by_default_nothing_deals_the_cards_that_evaluate_does():
    def hands(envs):
        envs.reset()
        return {view.hand for view in envs.views()}

    tested = {view.hand for view in GameBatch.deal("standard", 20, seed=0).views()}
    assert hands(VectorEnv("standard", 20, seed=0)) == tested != hands(VectorEnv("standard", 20))
    assert {view.hand for view in GameBatch.deal("standard", 20).views()} != tested


@pytest.mark.parametrize("copies", [True, False])
def test_a_step_overwrites_the_last_only_if_asked_to(copies):
    envs = VectorEnv("standard", 4, seed=0, **{} if copies else {"copy": False})
    first = envs.reset()
    kept = copy.deepcopy(first)
    envs.step(last_legal(first))
    assert all(map(np.array_equal, first, kept)) == copies


def test_a_copy_has_games_of_its_own():
    (envs := VectorEnv("standard", 4, seed=0)).reset()
    for games in envs, GameBatch.deal("standard", 4, seed=0):
        before, twin = list(games.views()), copy.copy(games)
        twin.step([Action.PASS] * 4)
        assert list(games.views()) == before != list(twin.views())
