"""Figures are tied to what really played."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

import euchre_env
from euchre_env import EuchreError, Rules
from euchre_env.agents import make_agent
from euchre_env.agents.identity import identity_of
from euchre_env.agents.neural.shipped import FOLDER
from euchre_env.arena import evaluate, run_league
from euchre_env.arena.duplicate import Job, warm_up
from euchre_env.learn import compare, network_agent, sweep
from euchre_env.learn.run.identity import recorded_identity
from euchre_env.support.hashing import content_hash
from euchre_env.support.migrations import upgraded

from helpers import SMALL_RUN, small_run

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
STANDARD = Rules.preset("standard")
BOT = "import helper\nclass Bot:\n    def act(self, view):\n        return view.legal_actions[0]\n"
PLUG_IN = "from euchre_env.learn.algorithms import PPO\nclass Mine(PPO):\n    pass\n"


def identity(source):
    return identity_of(source, STANDARD)


def seeds(*folders):
    return sorted(sorted(group["seeds"]) for group in compare(folders or "runs")["groups"])


def as_released(report, version):
    """Take out of a run what that release did not record."""
    kept = {key: value for key, value in report.items() if key != "identity"}
    Path(report["run_dir"], "report.json").write_text(json.dumps(kept | {"version": version}))
    Path(report["run_dir"], "by_deal.npy").unlink()


def test_reports_name_the_version_and_each_agents_content():
    shutil.copy(FOLDER / "standard.safetensors", "mine.safetensors")
    sha256 = f"sha256:{hashlib.sha256(Path('mine.safetensors').read_bytes()).hexdigest()[:16]}"
    result = evaluate("mine.safetensors", "pimc:deals=1", "standard", deals=2).to_json()
    assert [agent["identity"] for agent in result["agents"]] == [sha256, "pimc-v1:deals=1"]
    league = run_league(["pretrained:version=1", "Simple"], "standard", deals=2, cross_play=False)
    assert list(league["identities"].values()) == [sha256, "simple-v1"]
    assert result["version"] == league["version"] == euchre_env.__version__


@pytest.mark.parametrize(
    "spec",
    [
        "{}/bot.py:Bot",
        "split:bid=({}/bot.py:Bot)",
        "search:opponents={}/bot.py:Bot,samples=9",
        "program:command=python {}/bot.py",
    ],
)
def test_an_identity_follows_the_files_and_what_they_import_and_not_their_place(spec):
    for folder in "abc":
        Path(folder).mkdir()
        Path(folder, "bot.py").write_text(BOT, newline="\r\n" if folder == "b" else "\n")
        Path(folder, "helper.py").write_text(f"BOLD = {folder == 'c'}")
    assert identity(spec.format("a")) == identity(spec.format("b")) != identity(spec.format("c"))


SCRIPT = """
import argparse, functools, logging, threading
import numpy as np, torch
from euchre_env.agents import Agent
from euchre_env.learn import Settings
from euchre_env.learn.run.identity import recorded_identity

seed = {seed}
N, args, table = {0}, argparse.Namespace(k={1}), dict(a=np.array([{2}]))

@functools.cache
def cached(*, k={3}):
    return N, k in set((1, 2))

class Attributes(dict):
    __getattr__ = dict.__getitem__

def make(k):
    class Bot(Agent):
        net, odd, log = torch.nn.Linear, Attributes(np=np), logging.getLogger("bot")

        class Options(Settings):
            rate: float = 1

        @torch.no_grad()
        def act(self, view):
            return cached(), args.k, table, k, self.seed, {4}
    return Bot

Bot = make({5})
"""


def test_a_scripts_class_is_known_by_all_that_it_reaches_and_nothing_else():
    def hashed(numbers, seed=0):
        names = {"__name__": "__main__"}
        exec(SCRIPT.format(*numbers, seed=seed), names)
        return content_hash(names["Bot"])

    assert hashed([1] * 6) == hashed([1] * 6, seed=1)
    edits = [[1 + (n == edited) for n in range(6)] for edited in range(-1, 6)]
    assert len(set(map(hashed, edits))) == 7


@pytest.mark.slow
def test_a_scripts_class_has_one_identity_in_every_process():
    Path("script.py").write_text(
        SCRIPT.format(*[1] * 6, seed=0).replace("@functools.cache", "")
        + "import euchre_env.support.processes as p, euchre_env.support.hashing as h\n"
        + "there = (child := p.Child()).run(p.Call(h.content_hash, Bot))\n"
        + "print(h.content_hash(Bot), there); child.close()\n"
    )
    command = [sys.executable, "script.py"]
    found = [subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"]
    assert len({*b"".join(found).split()}) == 1


@pytest.mark.parametrize(
    "pair", [([1], [2]), ({"a": 1}, {"a": 2}), np.eye(2), np.arange(2), (min, max)]
)
def test_instances_and_partials_are_known_by_what_they_hold(pair):
    class Holds:
        __slots__ = "lock", "value"

        def __init__(self, value):
            self.value, self.lock = value, threading.Lock()

    for make in Holds, lambda value: partial(Holds, value=value):
        assert identity(make(pair[0])) == identity(make(pair[0])) != identity(make(pair[1]))


def test_a_log_or_a_broken_neighbour_does_not_upset_an_identity():
    Path("bot.py").write_text(BOT.replace("import helper", "def unused():\n    import draft"))
    Path("draft.py").write_text("def (")
    before = identity("bot.py:Bot:log=moves.txt")
    Path("moves.txt").write_text("pass")
    assert identity("bot.py:Bot:log=moves.txt") == before


def test_an_older_run_that_is_resumed_notices_a_newer_network():
    small_run(rules="standard:bidding=open", opponents="pretrained", hands=32, run_dir="run")
    contents = torch.load("run/checkpoint.pt") | {"format": 1}
    torch.save({key: contents[key] for key in contents.keys() - {"identity"}}, "run/checkpoint.pt")
    with pytest.warns(UserWarning, match="opponents has changed since it began"):
        small_run(rules="standard:bidding=open", hands=64, run_dir="run", resume=True)


def test_an_instance_is_known_by_its_settings_and_weights():
    assert identity(make_agent("pimc:deals=3")) == identity(make_agent("pimc:deals=3"))
    assert identity(make_agent("pimc:deals=3")) != identity(make_agent("pimc:deals=4"))
    agent = network_agent(network := torch.nn.Linear(420, 39), "standard", "observation")
    before = identity(agent)
    network.bias.data += 1
    assert identity(agent) != before


def test_a_worker_whose_files_differ_is_refused():
    job = Job(STANDARD, ("simple",), ("simple",), (0,) * 4, 0, False, (), False, None)
    infos = (warm_up(job)[0]._replace(identity="simple-v0"),)
    with pytest.raises(EuchreError, match="not the same in every worker"):
        warm_up(replace(job, infos=infos))


def test_an_edited_plug_in_makes_another_group_and_its_sweep_is_refused():
    Path("mine.py").write_text(PLUG_IN)
    small_run(algorithm="mine.py:Mine", seed=0, run_dir="grid/seed-0")
    Path("grid/sweep.json").touch()
    assert sweep(SMALL_RUN, {"seed": [0]}, "grid", algorithm="mine.py:Mine")["complete"]
    shutil.copy("mine.py", "moved.py")
    small_run(algorithm="moved.py:Mine", seed=1)
    Path("mine.py").write_text(PLUG_IN + "    edited = True\n")
    with pytest.raises(EuchreError, match="The algorithm has changed since the run in"):
        sweep(SMALL_RUN, {"seed": [0, 2]}, "grid", algorithm="mine.py:Mine")
    small_run(algorithm="mine.py:Mine", seed=2)
    assert seeds("grid", "runs") == [[0, 1], [2]]
    assert len({group["label"] for group in compare(["grid", "runs"])["groups"]}) == 2


def test_a_run_whose_code_changed_half_way_is_like_neither_half():
    Path("mine.py").write_text(PLUG_IN)
    small_run(algorithm="mine.py:Mine", seed=0)
    small_run(algorithm="mine.py:Mine", seed=1, callback=lambda _: False)
    Path("mine.py").write_text(PLUG_IN + "    edited = True\n")
    with pytest.warns(UserWarning, match="algorithm has changed since it began"):
        small_run(algorithm="mine.py:Mine", seed=1, resume=True)
    small_run(algorithm="mine.py:Mine", seed=2)
    assert seeds() == [[0], [1], [2]]


@pytest.mark.parametrize("key", ["baselines", "opponents", "start_from"])
@pytest.mark.slow
def test_weights_that_were_trained_further_in_between_make_two_groups(key):
    small_run(run_dir="base")
    small_run(seed=1, **{key: "base"}), small_run(seed=2, **{key: "base/policy.safetensors"})
    small_run(run_dir="base", resume=True, hands=300)
    small_run(seed=3, **{key: "base"})
    assert seeds() == [[1, 2], [3]]
    assert len(compare("runs")["differences"]) == (key != "baselines")


@pytest.mark.parametrize(("version", "groups"), [("0.1.0", [[0], [1]]), ("0.2.0", [[0, 1]])])
def test_an_older_report_against_pretrained_is_of_the_network_that_it_had(version, groups):
    run = {"rules": "cutthroat", "hands": 32}
    as_released(small_run(baselines="pretrained", **run), version)
    small_run(baselines="pretrained:version=2", seed=1, **run)
    assert seeds() == groups and not compare("runs")["unchecked"]


@pytest.mark.parametrize(("version", "searches"), [("0.1.0", "search-v1"), ("0.2.0", "search-v2")])
def test_an_older_report_against_search_is_of_the_search_that_it_had(version, searches):
    config = small_run()["config"] | {"baselines": ["search:samples=2"]}
    stored = {"format": 1, "version": version, "config": config}
    found = recorded_identity(upgraded("report", stored, Path()))["baseline"]
    assert found.startswith(f"{searches}:")


def test_an_older_report_of_a_plug_in_is_matched_by_name_and_that_is_said(cli):
    Path("mine.py").write_text(PLUG_IN)
    as_released(small_run(algorithm="mine.py:Mine"), "0.2.0")
    small_run(algorithm="mine.py:Mine", seed=1)
    assert seeds() == [[0, 1]]
    assert "mine-1 does not record the content of its algorithm" in cli("compare", "runs")[1]


@pytest.mark.slow
def test_runs_that_play_alike_keep_the_luck_of_the_deals_and_their_difference_loses_it(trained):
    alike = {"start_from": trained["policy"], "hidden": [64], "final_deals": 400, "hands": 64}
    alike |= {"critic_warmup": 0, "learning_rate": 1e-4, "baselines": "simple"}
    reports = [small_run(seed=n, clip=clip, **alike) for n in range(3) for clip in (0.1, 0.2)]
    own = np.mean([report["results"]["simple"]["ci95"] for report in reports])
    found = compare("runs")
    assert [group["ci95"] for group in found["groups"]] == pytest.approx([own, own], rel=0.1)
    assert all(point["ci95"] > own for group in found["groups"] for point in group["curve"])
    assert (found["differences"][0]["ci95"] or 0) < own / 3


def test_a_search_has_a_new_version_only_where_its_moves_changed():
    name = "search:policy=pretrained:version=3"
    versions = [identity_of(name, Rules.preset(rules))[:9] for rules in ("standard", "two_player")]
    assert versions == ["search-v3", "search-v4"]
