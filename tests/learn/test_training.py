import copy
import json
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pydantic
import pytest
import torch
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from euchre_env import EuchreError
from euchre_env.agents.equity import match_equity
from euchre_env.agents.neural.encoder import RelativeEncoder
from euchre_env.arena import evaluate
from euchre_env.learn import MuonAdam, train
from euchre_env.learn.algorithms import PPO
from euchre_env.learn.learner import Learner
from euchre_env.learn.run import devices
from euchre_env.learn.run.config import ALGORITHMS, load_algorithm, resolve

from helpers import LEARNED, ROOT, SMALL_RUN, small_run, weights

PLUGINS = f"{Path(__file__).with_name('plugins.py')}"
pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_ppo_learns_and_fills_its_folder(trained):
    folder, result = Path(trained["run_dir"]), trained["results"]["simple"]
    assert result["points_per_hand"] > result["ci95"]
    assert json.loads((folder / "report.json").read_text())["hands"] == 10_000
    assert (folder / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    tags = set(EventAccumulator(str(folder)).Reload().Tags()["scalars"])
    assert {
        f"losses/{name}" for name in ("policy_loss", "value_loss", "entropy", "approx_kl")
    } <= tags
    columns = set((folder / "metrics.csv").read_text().splitlines()[0].split(","))
    assert {"hands", "losses/clipfrac", "losses/explained_variance", *tags} <= columns
    assert {"strength/heuristic", "call_rate/dealer", "loner_rate/all", "euchre_rate/first"} <= tags


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("mmd", {"minibatch": 512}),
        ("dmc", {"minibatch": 512}),
        (
            "nfsp",
            {"minibatch": 256, "reservoir_size": 5000, "hands": 12_000, "eval_policy": "likeliest"},
        ),
        ("rnad", {"minibatch": 512}),
        ("vine", {"minibatch": 512, "hands": 4000, "learning_rate": 4e-3, "entropy": 0.4}),
        (f"{ROOT}/train/my_algorithm.py:Reinforce", {"batch_hands": 64, "learning_rate": 5e-3}),
    ],
)
@pytest.mark.slow
def test_every_algorithm_learns(algorithm, settings):
    sizes = {"hands": 8000, "batch_hands": 128, "hidden": [64], "final_deals": 1000}
    report = small_run(algorithm=algorithm, baselines="simple", **sizes | settings)
    assert report["results"]["simple"]["points_per_hand"] > LEARNED


def test_no_agent_that_has_learned_nothing_passes_for_one_that_has():
    class First:
        def act_batch(self, views):
            return views.action_mask().argmax(1)

    class Last:
        def act_batch(self, views):
            return 38 - views.action_mask()[:, ::-1].argmax(1)

    learners = (Learner(resolve(SMALL_RUN | {"seed": seed, "hidden": 64})) for seed in range(8))
    for agent in First, Last, *(learner.trained_policy for learner in learners):
        assert evaluate(agent, "simple", "standard", deals=1000).points_per_hand < LEARNED - 0.1


def test_bfloat16_changes_the_arithmetic_but_not_what_is_stored():
    full, halved = (
        load_file(small_run(precision=name)["policy"]) for name in ("float32", "BFloat16")
    )
    for name, tensor in halved.items():
        assert tensor.dtype == np.float32 and not np.array_equal(tensor, full[name])


@pytest.mark.parametrize(
    ("instructions", "hidden", "chosen"),
    [(True, 128, "bfloat16"), (True, 8, "float32"), (False, 128, "float32")],
)
def test_by_default_wide_layers_are_halved_where_the_cpu_can(
    instructions, hidden, chosen, monkeypatch
):
    monkeypatch.setattr(devices, "get_host_cpu_features", lambda: {"avx512bf16": instructions})
    learner = Learner(resolve({"hidden": hidden, "device": "cpu"}))
    assert learner.chosen()["precision"] == chosen
    assert learner.algorithm.policy.bfloat16_layers == (chosen == "bfloat16")


def test_a_report_in_bfloat16_is_of_the_file_that_it_names():
    report = small_run(precision="bfloat16", hidden=[32, 32], final_deals=500)
    recorded = report["results"]["random"]
    again = evaluate(report["policy"], "random", "standard", deals=500, seed=recorded["seed"])
    assert again.points_per_hand == recorded["points_per_hand"]


def test_a_subclass_of_ppo_needs_only_the_settings_that_it_first_had():
    fields = {name: (info.annotation, info) for name, info in PPO.Settings.model_fields.items()}
    del fields["critic_warmup"]

    class Copied(PPO):
        Settings = pydantic.create_model("Copied", **fields)

    copied, plain = (load_file(small_run(algorithm=kind)["policy"]) for kind in (Copied, PPO))
    assert np.array_equal(copied["0.weight"], plain["0.weight"])


def test_a_critic_reads_the_same_rows_whole_or_in_parts():
    learner = Learner(resolve(SMALL_RUN))
    rollout = learner.algorithm.collect(learner.collector.deal(learner.setup.rules, 200, 0))
    whole = torch.cat([rollout.features, rollout.critic_features], 1)
    assert len(whole) > 2048 and torch.equal(rollout.values(lambda rows: rows), whole)
    assert torch.equal(rollout.critic_inputs(torch.tensor([7, 2])), whole[[7, 2]])


def test_a_seed_fixes_the_weights_and_no_run_overwrites_another():
    first, again, other = small_run(), small_run(), small_run(seed=1)
    assert weights(first) == weights(again) != weights(other)
    assert [report["run_dir"] for report in (first, again, other)] == [
        f"runs/ppo-{n}" for n in (1, 2, 3)
    ]
    with pytest.raises(EuchreError, match="never overwritten"):
        small_run(run_dir="runs/ppo-1")
    assert weights(train("runs/ppo-1/config.yaml", quiet=True)) == weights(first)


@pytest.mark.parametrize(
    "changes",
    [
        {"opponents": {"self": 1, "past": 1, "random": 1}, "past_every": 2},
        {"algorithm": "nfsp", "reservoir_size": 300, "replay_size": 1000, "target_every": 2},
        {"algorithm": "dmc"},
        {"algorithm": "vine"},
        {"algorithm": "rnad", "episode": "match", "target": 2},
        {"algorithm": "deep_cfr", "reservoir_size": 500, "max_leaves": 2, "minibatch": 32},
        {"algorithm": f"{PLUGINS}:NumpyRate"},
        {"algorithm": f"{PLUGINS}:LateOptimiser"},
        {"algorithm": f"{PLUGINS}:OwnState"},
        {"algorithm": f"{PLUGINS}:Keepsakes"},
    ],
)
def test_stopping_and_resuming_changes_no_weight(changes, monkeypatch):
    whole = small_run(**changes)
    with monkeypatch.context() as patch:
        presses = chain([False, False], repeat(True))
        patch.setattr(
            "euchre_env.learn.run.launch._deferring_signals", lambda: nullcontext(presses.__next__)
        )
        with pytest.raises(KeyboardInterrupt, match=r"at \d\d%"):
            small_run(**changes)
    assert weights(small_run(resume=True, **changes)) == weights(whole)


def test_resuming_can_extend_a_run_but_not_change_it():
    with pytest.raises(EuchreError, match="no checkpoint"):
        small_run(resume=True)
    small_run()
    assert small_run(resume=True, hands=320)["hands"] == 320
    with pytest.raises(EuchreError, match="cannot change"):
        small_run(resume=True, seed=5)
    Path("runs/ppo-1/checkpoint.pt").write_bytes(b"PK")
    with pytest.raises(EuchreError, match="damaged"):
        small_run(resume=True)


def test_an_attribute_that_cannot_be_saved_is_refused_after_the_first_update():
    news = []
    with pytest.raises(EuchreError, match=r"self\.rollouts, which holds a Rollout"):
        small_run(algorithm=f"{PLUGINS}:Hoarder", callback=news.append)
    assert not news


def test_a_runs_own_config_resumes_it_and_edits_are_not_ignored_in_silence(capsys):
    config = Path(small_run(run_dir="run")["run_dir"], "config.yaml")
    assert train(config, resume=True)["run_dir"] == "run"
    assert "budget is spent" in capsys.readouterr().err
    config.write_text(config.read_text().replace("clip: 0.2", "clip: 0.3"))
    with pytest.raises(EuchreError, match=r"has clip: 0\.2, which --resume cannot change"):
        train(config, resume=True)


def test_a_nan_stops_the_run_and_keeps_the_last_good_checkpoint():
    with pytest.raises(EuchreError, match=r"(?s)turned NaN.*last good checkpoint"):
        small_run(algorithm=f"{PLUGINS}:Diverges", checkpoint_seconds=1e-9, run_dir="run")
    assert torch.load("run/checkpoint.pt")["tally"]["hands"] == 128
    assert all(np.isfinite(tensor).all() for tensor in load_file("run/policy.safetensors").values())


@pytest.mark.parametrize(
    ("changes", "seats_per_hand", "phases"),
    [
        ({}, 4, "both"),
        ({"opponents": "heuristic"}, 2, "both"),
        ({"opponents": "past", "partner": "simple"}, 1, "both"),
        ({"learn": "bidding"}, 4, "bids"),
        ({"learn": "play", "rest": "simple"}, 4, "cards"),
    ],
)
def test_the_learner_gets_only_its_own_decisions(changes, seats_per_hand, phases):
    small_run(algorithm=f"{PLUGINS}:Census", encoder="observation", run_dir="run", **changes)
    census = torch.load("run/checkpoint.pt")["ranks"][0]
    assert census["most_seats"] == seats_per_hand
    assert (census["bids"] > 0, census["cards"] > 0) == (phases != "cards", phases != "bids")


def test_the_goal_of_the_match_pays_match_equity():
    config = resolve(SMALL_RUN | {"goal": "match", "encoder": "scored", "batch_hands": 200})
    learner = Learner(config)
    games = learner.collector.deal(config.rules, 200, 0)
    before, dealer = games.score, games.states["dealer"].copy()
    rollout = learner.algorithm.collect(games)
    worth = match_equity(config.rules).payoffs(before, dealer, games.score - before)
    assert before.max() == 9 and not np.allclose(worth, games.rewards(), atol=0.5)
    assert np.array_equal(rollout.rewards[:, 0], worth[rollout.hand, rollout.seat % 2])


def test_starting_from_saved_weights(trained):
    report = small_run(start_from=trained["run_dir"], hidden=[64], algorithm=f"{PLUGINS}:Census")
    before, after = load_file(trained["policy"]), load_file(report["policy"])
    assert all(np.array_equal(before[name], after[name]) for name in before)
    with pytest.raises(EuchreError, match="do not fit this network"):
        small_run(start_from=trained["policy"], hidden=[8])


def test_starting_from_pretrained_takes_the_latest_network():
    settings = {"rules": "cutthroat", "hands": 32, "algorithm": f"{PLUGINS}:Census"}
    report = small_run(start_from="pretrained", **settings)
    assert not evaluate(report["policy"], "pretrained", "cutthroat", deals=200).by_deal.any()


def test_starting_from_a_named_version_of_pretrained():
    first, settings = "pretrained:version=1", {"rules": "cutthroat", "hidden": [256, 128]}
    settings |= {"encoder": "history", "hands": 32, "algorithm": f"{PLUGINS}:Census"}
    report = small_run(start_from=first, **settings)
    assert not evaluate(report["policy"], first, "cutthroat", deals=200).by_deal.any()
    for option, message in ("version=9", "from 1 to 4"), ("sample=true", "pretrained:version=N"):
        with pytest.raises(EuchreError, match=message):
            small_run(start_from=f"pretrained:{option}", **settings)


@pytest.mark.parametrize("algorithm", ["ppo", "mmd", "rnad"])
def test_a_trained_policy_waits_while_its_new_critic_learns(trained, algorithm):
    start = {"start_from": trained["run_dir"], "hidden": [64], "algorithm": algorithm}
    before = load_file(trained["policy"])["0.weight"]
    early, late = (
        small_run(**start, callback=lambda news, end=end: news["progress"] < end)
        for end in (0.2, 0.3)
    )
    assert np.array_equal(load_file(early["policy"])["0.weight"], before)
    assert not np.array_equal(load_file(late["policy"])["0.weight"], before)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_network_like_the_policy_starts_from_the_weights_or_is_refused(trained, algorithm):
    config = resolve({"rules": "standard", "start_from": trained["policy"], "algorithm": algorithm})
    if algorithm in ("dmc", "nfsp", "deep_cfr"):
        with pytest.raises(EuchreError, match="would lose the strength of start_from"):
            Learner(config)
        return
    networks = [each for name, each in vars(Learner(config).algorithm).items() if name != "critic"]
    networks = [each for each in networks if isinstance(each, torch.nn.Module)]
    assert len(networks) == 1 + (algorithm == "rnad")
    for network in networks:
        assert np.array_equal(network[0].weight.detach(), load_file(trained["policy"])["0.weight"])


def test_an_algorithm_that_makes_its_own_policy_gets_the_weights_in_its_copies_too(trained):
    class Own(PPO):
        def __init__(self, setup, settings):
            super().__init__(setup, settings)
            self.policy = replace(setup, hidden=[64], start_from=None).new_policy()
            self.magnet = copy.deepcopy(self.policy)

    own = Learner(resolve({"algorithm": Own, "start_from": trained["policy"]})).algorithm
    for network in own.policy, own.magnet:
        assert np.array_equal(network[0].weight.detach(), load_file(trained["policy"])["0.weight"])


@pytest.mark.parametrize("algorithm", ["deep_cfr", "vine"])
def test_an_algorithm_with_its_own_games_counts_its_decisions_and_saves_no_empty_rows(algorithm):
    choices = []

    class Counts(RelativeEncoder):
        def encode(self, views):
            features, actions = super().encode(views)
            choices.append(((actions >= 0).sum(1) > 1).sum())
            return features, actions

    class Watched(load_algorithm(algorithm)):
        def collect(self, games):
            choices.clear()
            rollout = super().collect(games)
            counted.append(sum(choices) if algorithm == "deep_cfr" else len(rollout.mask))
            return rollout

    counted = []
    report = small_run(algorithm=Watched, encoder=Counts, hands=4, batch_hands=2)
    assert report["decisions"] == sum(counted) > 30
    assert Path(report["run_dir"], "checkpoint.pt").stat().st_size < 2e6


def test_a_subclass_may_replace_the_optimizer():
    class Replaces(PPO):
        def __init__(self, setup, settings):
            super().__init__(setup, settings)
            self.critic = setup.new_critic([5])
            self.optimizer = MuonAdam(self.policy, self.critic)

    saved = torch.load(Path(small_run(algorithm=Replaces)["run_dir"], "checkpoint.pt"))["ranks"][0]
    assert saved["critic"]["0.bias"].shape == (5,) and saved["critic"]["0.bias"].any()


@pytest.mark.parametrize("make", [MuonAdam, lambda policy: torch.optim.SGD(policy.parameters())])
def test_an_optimizer_that_the_update_could_not_use_is_refused(make):
    class Second(PPO):
        def __init__(self, setup, settings):
            super().__init__(setup, settings)
            self.optimizer = make(self.policy)

    with pytest.raises(EuchreError, match="must be a MuonAdam of all that learns"):
        small_run(algorithm=Second)


def test_a_network_that_is_given_more_inputs_plays_as_it_did(trained):
    settings = {"hidden": [64], "encoder": "history", "algorithm": f"{PLUGINS}:Census"}
    report = small_run(start_from=trained["run_dir"], **settings)
    assert not evaluate(report["policy"], trained["policy"], "standard", deals=200).by_deal.any()


def test_a_custom_network_and_encoder_train_and_load_only_when_named():
    parts = {"network": f"{PLUGINS}:Gated", "encoder": f"{PLUGINS}:HandOnly"}
    report = small_run(**parts)
    with pytest.raises(EuchreError, match="Say where its code is"):
        evaluate(report["policy"], "random", "standard")
    spec = f"{report['policy']}:network={parts['network']},encoder={parts['encoder']}"
    recorded = report["results"]["random"]
    again = evaluate(spec, "random", "standard", deals=8, seed=recorded["seed"])
    assert again.points_per_hand == recorded["points_per_hand"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"algorithm": f"{PLUGINS}:NoUpdate"}, r"plugins.py:NoUpdate needs a method update"),
        (
            {"algorithm": f"{PLUGINS}:WrongShape"},
            r"plugins.py:WrongShape must return a tensor of shape",
        ),
        (
            {"algorithm": f"{PLUGINS}:Raises"},
            r"failed in update: ZeroDivisionError.*plugins.py, line",
        ),
        ({"algorithm": f"{PLUGINS}:Exits"}, "failed in update: SystemExit"),
        ({"algorithm": f"{PLUGINS}:Gated"}, "must be a subclass of euchre_env.learn.Algorithm"),
        ({"algorithm": f"{PLUGINS}:Diverges", "after": -1}, "Bad value -1 for after"),
        ({"network": f"{PLUGINS}:Narrow"}, r"plugins.py:Narrow must map shape \(2, \d+\)"),
        ({"encoder": f"{PLUGINS}:Flat"}, r"plugins.py:Flat must return shape \(views, size\)"),
        ({"opponents": "heuristc"}, "Did you mean 'heuristic'"),
        ({"device": "abacus"}, "no device"),
        ({"batch_hands": 2**20, "processes": 256}, "Lower batch_hands"),
    ],
)
def test_a_bad_part_is_named(changes, message):
    with pytest.raises(EuchreError, match=message):
        small_run(**changes)
