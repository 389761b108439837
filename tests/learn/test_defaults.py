"""What a run and its weights do when the user says no more."""

import json
import random
from collections import deque
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from euchre_env import EuchreError, Rules, env
from euchre_env.agents import make_agent
from euchre_env.agents.neural.weights import read_policy
from euchre_env.arena import evaluate, run_league
from euchre_env.arena.suites import Suite
from euchre_env.envs import ENV_ID, parallel_env, with_encoder
from euchre_env.learn import Algorithm, compare, network_agent, sweep, train
from euchre_env.learn.algorithms import PPO
from euchre_env.learn.run.config import ALGORITHMS, merge, resolve
from euchre_env.learn.run.config_file import read_config

from helpers import ROOT, SMALL_RUN, small_run, weights

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
RULE_BASED = f"{ROOT}/agents/rule_based.py:RuleBased"


@pytest.mark.parametrize(
    ("values", "encoder"),
    [
        ({}, "relative"),
        ({"goal": "match"}, "scored"),
        ({"episode": "match"}, "scored"),
        ({"rules": ["standard", "standard:bidding=open"]}, "rules"),
        ({"rules": ["standard", "standard:bidding=open"], "start_from": "pretrained"}, "rules"),
        ({"goal": "match", "start_from": "pretrained"}, "history"),
    ],
)
def test_the_encoder_shows_what_the_reward_depends_on(values, encoder):
    assert resolve(values).trainer.encoder == encoder


def test_weights_that_are_blind_to_the_score_gain_it_for_the_match(trained):
    assert resolve({"goal": "match", "start_from": trained["run_dir"]}).trainer.encoder == "scored"


@pytest.mark.parametrize(("episode", "inputs"), [("hand", 228), ("match", 248)])
def test_a_wrapped_match_shows_the_score_and_its_network_is_seated_alike(episode, inputs):
    tables = env("standard", episode), parallel_env("standard", episode)
    spaces = [with_encoder(table).observation_space("player_0")["observation"] for table in tables]
    single = gymnasium.make(ENV_ID, rules="standard", episode=episode)
    assert {space.shape for space in (*spaces, with_encoder(single).observation_space)} == {
        (inputs,)
    }
    assert evaluate(network_agent(torch.nn.Linear(inputs, 32), "standard"), deals=2).hands == 4


@pytest.mark.parametrize(
    "changes", [{"learn": "bidding"}, {"learn": "play", "rest": "simple"}, {"algorithm": "nfsp"}]
)
@pytest.mark.parametrize("as_release_3", [False, True])
@pytest.mark.slow
def test_a_runs_folder_plays_as_its_report_measured_it(changes, as_release_3):
    report = small_run(final_deals=100, run_dir="run", **changes)
    if as_release_3:
        card, tensors = read_policy(path := Path(report["policy"]))
        old = {k: v for k, v in vars(card).items() if k not in ("sample", "learn", "rest")}
        save_file(tensors, path, {"euchre_env": json.dumps({"format": 1, **old})})
    recorded = report["results"]["random"]
    again = evaluate("run", "random", deals=100, seed=recorded["seed"])
    assert again.points_per_hand == recorded["points_per_hand"]
    assert recorded["agents"][0]["samples_moves"] or "algorithm" not in changes


def test_the_rest_of_a_run_is_never_code_that_only_its_file_names():
    recorded = small_run(learn="bidding", rest=RULE_BASED, run_dir="run")["results"]["random"]
    with pytest.raises(EuchreError, match="name that yourself"):
        make_agent("run")
    again = evaluate(recorded["agents"][0]["name"], "random", deals=8, seed=recorded["seed"])
    assert again.points_per_hand == recorded["points_per_hand"]


def test_the_rules_come_from_the_weights_wherever_none_are_named():
    run, rules = small_run(rules="cutthroat")["run_dir"], Rules.preset("cutthroat")
    agents = (
        run,
        Path(run),
        f"search:samples=1,policy={run}",
        {run: 1, "simple": 1},
        make_agent(run),
    )
    assert {evaluate(agent, deals=1).rules for agent in agents} == {"cutthroat"}
    assert evaluate("simple", run, deals=1).rules == run_league(["simple", run], deals=2)["rules"]
    assert make_agent("search", policy=run).rules == resolve({"start_from": run}).rules == rules
    assert Suite(None, run).name == "cutthroat-v1" and Suite(None, "simple").name == "standard-v1"

    other = small_run(rules="cutthroat:target=5")["run_dir"]
    with pytest.raises(EuchreError, match="made for cutthroat and cutthroat:target=5"):
        evaluate(run, other)
    with pytest.raises(EuchreError, match="No suite plays cutthroat:target=5"):
        Suite(None, other)


def test_start_from_sets_aside_what_a_config_chose_for_random_weights():
    fresh = {"rules": "standard", "hidden": [256, 256], "learning_rate": 4e-3, "entropy": 0.4}
    start = {"start_from": "pretrained"}
    assert resolve(merge(fresh, start)) == resolve({"rules": "standard"} | start)
    assert resolve(merge(fresh, start)).settings.learning_rate < 1e-4
    assert resolve(merge(fresh, start | {"entropy": 0.3})).settings.entropy == 0.3
    assert resolve(merge(fresh | start, {})).settings.entropy == 0.4


@pytest.mark.parametrize("given", [{}, {"hidden": [64, 64], "encoder": "relative"}])
def test_a_start_that_samples_is_measured_as_it_samples(given):
    run = small_run(eval_policy="sampled")["run_dir"]
    assert resolve({"start_from": run} | given).trainer.eval_policy == "sampled"


def test_start_from_is_gentler_where_a_hand_is_worth_more():
    standard, two_player = (
        resolve({"rules": rules, "start_from": "pretrained"}).settings.learning_rate
        for rules in ("standard", "two_player")
    )
    assert two_player == pytest.approx(standard / 3)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["ppo", "mmd", "rnad", "vine"])
def test_by_default_start_from_keeps_the_strength_of_pretrained(algorithm):
    brief = {"processes": 1, "baselines": "random", "eval_deals": 8, "final_deals": 2}
    run = {"algorithm": algorithm, "rules": "standard", "start_from": "pretrained"}
    report = train(run | brief, hands=10_000, quiet=True)
    assert evaluate(report["run_dir"], "pretrained", deals=20_000).points_per_hand > -0.01


def test_start_from_pretrained_is_the_latest_or_refused():
    with pytest.raises(EuchreError, match=r"v4/standard.* do not fit this network"):
        small_run(start_from="pretrained", hidden=[384, 256, 128], encoder="history")


@pytest.mark.parametrize("algorithm", ["vine", "deep_cfr"])
@pytest.mark.parametrize(
    "changes", [{"opponents": "random"}, {"learn": "play"}, {"partner": "simple"}]
)
def test_a_setting_that_an_algorithm_would_ignore_is_refused(algorithm, changes):
    with pytest.raises(EuchreError, match="plays its own games"):
        small_run(algorithm=algorithm, hands=2, **changes)
    with pytest.raises(EuchreError, match="plays its own games"):
        sweep(SMALL_RUN | changes, {"algorithm": [algorithm]}, "grid")
    assert not Path("grid").exists() and not list(Path("runs").iterdir())


class Transition(NamedTuple):
    action: torch.Tensor
    reward: float

    def worth(self):
        return self.reward + float(self.action)


def test_a_buffer_of_named_tuples_and_random_streams_resume():
    class Replays(Algorithm):
        def __init__(self, setup, settings):
            super().__init__(setup, settings)
            self.buffer = deque(maxlen=5)
            self.streams = np.random.default_rng(0), random.Random(0)

        def update(self, rollout, progress):
            self.buffer.append(Transition(rollout.action[0], sum(s.random() for s in self.streams)))
            next(self.policy.parameters()).data += sum(each.worth() for each in self.buffer)

    whole = small_run(algorithm=Replays)
    small_run(algorithm=Replays, callback=lambda news: news["iteration"] < 3)
    assert weights(small_run(algorithm=Replays, resume=True)) == weights(whole)


def test_resuming_follows_an_edit_of_the_config_but_keeps_an_override():
    train(SMALL_RUN, hands=64, quiet=True)
    assert train(SMALL_RUN, resume=True, quiet=True)["hands"] == 64
    assert train(SMALL_RUN | {"hands": 320}, resume=True, quiet=True)["hands"] == 320
    own = Path("runs/ppo-1/config.yaml")
    own.write_text(own.read_text().replace("hands: 320", "hands: 352"))
    assert train(own, resume=True, quiet=True)["hands"] == 352
    assert train(SMALL_RUN | {"hands": 320}, resume=True, quiet=True)["hands"] == 352
    with pytest.raises(EuchreError, match="has seed: 0, which --resume cannot change"):
        train(SMALL_RUN | {"seed": 1}, resume=True, quiet=True)


def test_a_run_that_was_extended_and_then_stopped_is_unfinished():
    small_run(run_dir="runs/a"), small_run(run_dir="runs/b", seed=1)
    with pytest.raises(ZeroDivisionError):
        longer = {"hands": 512, "checkpoint_seconds": 1e-9, "run_dir": "runs/b"}
        small_run(resume=True, callback=lambda news: 1 / (news["hands"] < 352), **longer)
    assert compare("runs")["left_out"] == [{"run_dir": "runs/b", "reason": "It has not finished."}]


@pytest.mark.parametrize("name", sorted(ALGORITHMS.keys() - {"vine"}))
def test_an_algorithm_has_the_same_defaults_by_its_name_as_by_its_config(name):
    by_file, by_name = (
        resolve(read_config(ROOT / f"configs/{name}.yaml")),
        resolve({"algorithm": name}),
    )
    keys = {key for key, value in by_file.flat().items() if value != by_name.flat()[key]}
    assert keys <= {"rules", "minutes", "eval_seconds"}
    assert (by_name.trainer.eval_policy == "sampled") == (name in ("nfsp", "rnad", "deep_cfr"))


def test_a_run_resumes_by_its_folder_unless_it_names_code():
    small_run(opponents="pretrained:version=2", partner="habits:bold=1", hands=32, run_dir="safe")
    assert train(run_dir="safe", hands=64, resume=True, quiet=True)["hands"] == 64
    small_run(opponents=f"split:bid={RULE_BASED}", hands=32, run_dir="code")
    with pytest.raises(EuchreError, match="name it yourself"):
        train(run_dir="code", resume=True, quiet=True)


@pytest.mark.parametrize("changes", [{}, {"opponents": "heuristic"}, {"double_dummy": False}])
@pytest.mark.slow
def test_a_policy_that_always_passes_has_no_call_rate(changes):
    class Passes(PPO):
        def act(self, decisions):
            return 1e4 * (torch.arange(32) == 25).expand_as(decisions.mask)

    news = []
    small_run(algorithm=Passes, callback=news.append, **changes)
    assert news[-1]["logged"]["call_rate/all"] == 0
    small_run(callback=news.append, **changes)
    assert 0.15 < news[-1]["logged"]["call_rate/all"] < 0.4
