"""The path that a GPU takes through the trainer. A CPU takes it too, without `double_dummy`."""

from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

from euchre_env import EuchreError, GameBatch
from euchre_env.agents import make_encoder
from euchre_env.learn import Algorithm, masked_log_softmax
from euchre_env.learn.algorithms import PPO
from euchre_env.learn.learner import Learner
from euchre_env.learn.run import config, devices
from euchre_env.learn.run.config import ALGORITHMS, resolve
from euchre_env.learn.run.config_file import read_config
from euchre_env.learn.tensor import games
from euchre_env.learn.tensor.self_play import drawn

from helpers import LEARNED, PRESETS, ROOT, SMALL_RUN, small_run, weights

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
PLUGINS = Path(__file__).with_name("plugins.py")


@pytest.fixture
def with_a_gpu(monkeypatch):
    """Only as far as the choice of defaults goes."""
    monkeypatch.setattr(config, "gpu_named", lambda name: name != "cpu" and torch.device("cuda"))
    monkeypatch.setattr(games, "obstacle", lambda device: None)


@pytest.mark.parametrize(
    ("rules", "goal"), [("standard", "points"), ("cutthroat", "match"), ("two_player", "points")]
)
def test_its_rollout_is_the_one_that_seating_makes_of_the_same_hands(rules, goal):
    class Lowest(Algorithm):
        uses_hidden_cards = True

        def act(self, decisions):
            assert np.array_equal(decisions.views.seat, decisions.seat)
            return -1000.0 * decisions.mask.cumsum(1)

        def update(self, rollout, progress):
            pass

    changes = {"rules": rules, "goal": goal, "encoder": "history", "double_dummy": False}
    learner = Learner(resolve(SMALL_RUN | changes | {"algorithm": Lowest}))
    (self_play,), rules = learner.self_play.values(), learner.config.rules
    self_play._games.deal(50, seed=3)
    dealt = GameBatch(rules, games.records_in(self_play._games.states).copy())
    ours, theirs = self_play.play(50, seed=3), learner.algorithm.collect(dealt)
    assert ours.steps == theirs.steps and ours.rewards.any()
    for name in [*vars(theirs), "card_places", "card_slots", "seated"]:
        if isinstance(column := getattr(theirs, name), torch.Tensor) and name[0] != "_":
            torch.testing.assert_close(getattr(ours, name), column, msg=name)
    assert list(ours.views) == list(theirs.views)
    assert np.array_equal(ours.views.game, ours.hand)
    assert np.array_equal(make_encoder("history", rules).features(ours.views), ours.features)
    assert np.array_equal(self_play.events(), np.sum(learner.collector.events, 0))


def test_draws_follow_the_policy_and_are_legal_whatever_it_gives():
    torch.manual_seed(0)
    mask = torch.tensor([[False, True, True, True, True]]).repeat(20_000, 1)
    log_probs = masked_log_softmax(torch.tensor([[9.0, 1, 0, -torch.inf, 2]]), mask)
    shares = drawn(log_probs, mask).bincount() / len(mask)
    assert torch.allclose(shares, log_probs[0].exp(), atol=0.012) and shares[0] == shares[3] == 0
    assert drawn(log_probs * torch.nan, mask).min() > 0


@pytest.mark.parametrize("algorithm", ["ppo", f"{ROOT}/train/my_algorithm.py:Reinforce"])
@pytest.mark.slow
def test_it_learns_and_a_stop_changes_no_weight(algorithm):
    run = {"algorithm": algorithm, "double_dummy": False, "baselines": "simple", "hidden": [64]}
    run |= {"hands": 8000, "batch_hands": 64, "learning_rate": 5e-3, "final_deals": 1000}
    whole = small_run(**run)
    assert whole["results"]["simple"]["points_per_hand"] > LEARNED
    small_run(callback=lambda news: news["iteration"] < 3, **run)
    assert weights(small_run(resume=True, **run)) == weights(whole)


def test_a_policy_that_gives_nan_stops_the_run():
    class Broken(PPO):
        def act(self, decisions):
            return super().act(decisions) * torch.nan

    with pytest.raises(EuchreError, match="the policy's outputs turned NaN"):
        small_run(algorithm=Broken, double_dummy=False)


def test_the_main_config_says_truly_what_each_device_gets(with_a_gpu):
    path = ROOT / "configs/ppo.yaml"
    lines = [line.split("  ") for line in path.read_text().splitlines() if ":   " in line]
    rows = [[cell.strip("#: ") for cell in line if cell.strip()] for line in lines]
    for column, device in enumerate(["cpu", "auto"], 1):
        told = {row[0]: yaml.load(row[column], yaml.BaseLoader) for row in rows[1:]}
        assert len(told) == 11
        chosen = resolve(read_config(path) | {"device": device})
        assert chosen == resolve(read_config(path) | {"device": device} | told)


def test_a_gpus_defaults_give_way_to_the_user_the_budget_and_a_subclass(with_a_gpu):
    class Slower(PPO):
        class Settings(PPO.Settings):
            learning_rate: float = 1e-4

    def chosen(*keys, **values):
        return [resolve(values).flat()[key] for key in keys]

    assert chosen("hidden", "minibatch", hidden=[8], batch_hands=4096) == [[8], 8192]
    assert chosen("batch_hands", "double_dummy", hands=2_000_000) == [4000, False]
    assert chosen("learning_rate", "gae_lambda", algorithm=Slower) == [1e-4, 0.7]
    assert chosen("hidden", "encoder", start_from="pretrained:version=1")[1] == "scored"
    assert chosen("encoder", rules=["standard", "four_player"]) == ["rules"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"hands": 20_000}, "cannot fill a GPU"),
        ({"opponents": "heuristic"}, "other agents"),
        ({"learn": "play"}, "other agents"),
        ({"episode": "match"}, "whole matches"),
        ({"encoder": f"{PLUGINS}:HandOnly"}, "HandOnly runs only there"),
        ({"network": "gru"}, "recurrent"),
        ({"algorithm": "vine"}, "a collect of its own"),
        ({"double_dummy": True}, "the solver"),
    ],
)
def test_what_cannot_play_on_a_gpu_keeps_the_cpus_defaults(changes, reason, with_a_gpu):
    kept = resolve(changes)
    assert reason in kept.obstacle
    assert kept.flat() == resolve(changes | {"device": "cpu"}).flat() | {"device": "auto"}


def test_the_defaults_fit_in_8_gb(with_a_gpu):
    cases = [{"rules": name} for name in PRESETS] + [{"algorithm": name} for name in ALGORITHMS]
    for case in *cases, {"algorithm": f"{ROOT}/train/my_algorithm.py:Reinforce"}:
        assert Learner(resolve(case)).batch_bytes() < 7e9, case


def test_a_network_that_learns_only_at_nil_all_is_blind_to_the_score():
    report = small_run(encoder="history", double_dummy=False)
    weight = torch.load(Path(report["run_dir"], "checkpoint.pt"))["ranks"][0]["policy"]["0.weight"]
    assert not weight[:, 228:248].any() and weight[:, 227].all() and weight[:, 248].all()


def test_running_out_of_memory_names_the_key_and_the_run_goes_on_with_less():
    class Greedy(PPO):
        def update(self, rollout, progress):
            if progress > 0.4 and self.setup.batch_hands > 16:
                raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")
            return super().update(rollout, progress)

    with pytest.raises(EuchreError, match=r"(?s)--resume --set batch_hands=16.*last good"):
        small_run(algorithm=Greedy, checkpoint_seconds=1e-9)
    iterations = []
    small_run(algorithm=Greedy, resume=True, batch_hands=16, callback=iterations.append)
    assert [news["hands"] for news in iterations] == list(range(144, 257, 16))


def test_a_full_gpu_is_not_taken_for_none(monkeypatch):
    def fail(name):
        raise torch.AcceleratorError("CUDA error: out of memory")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_tried", fail)
    with pytest.raises(EuchreError, match="The memory of cuda:0 is full"):
        small_run()


def test_a_resumed_run_takes_the_precision_that_suits_its_new_machine(monkeypatch):
    for resume, has_bfloat16, chosen in (False, True, "bfloat16"), (True, False, "float32"):
        features = {"avx512bf16": has_bfloat16}
        monkeypatch.setattr(devices, "get_host_cpu_features", features.copy)
        small_run(hidden=[128], hands=8 + 8 * resume, resume=resume)
        assert read_config(Path("runs/ppo-1/config.yaml"))["precision"] == chosen
