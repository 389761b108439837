import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from euchre_env import EuchreError
from euchre_env.arena.statistics import crossed_interval
from euchre_env.learn import compare, sweep
from euchre_env.learn.run import devices
from euchre_env.learn.run.grid import plan

from helpers import ROOT, SMALL_RUN, small_run, wait_until, weights

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
PLUGINS = Path(__file__).with_name("plugins.py")


@pytest.mark.slow
def test_a_killed_sweep_resumes_and_a_failed_run_does_not_stop_the_rest(cli):
    settings = SMALL_RUN | {"hands": 1600, "checkpoint_seconds": 0.01}
    Path("c.yaml").write_text(json.dumps(settings))
    command = ["sweep", "--config", "c.yaml", "--out", "grid", "--set", "clip=0.3", "seed=4"]
    command += ["--over", f"algorithm={PLUGINS}:Witness,{PLUGINS}:Raises"]
    process = subprocess.Popen([sys.executable, "-m", "euchre_env", *command])
    wait_until(lambda: any(path.read_text().count("\n") > 5 for path in Path().glob("witness-*")))
    os.kill(process.pid, signal.SIGKILL)
    process.wait()

    status, out = cli(*command, "--json")
    good, bad = json.loads(out)["runs"]
    assert "1 of 2 runs failed" in status and "ZeroDivisionError" in bad["error"]
    policy = {"policy": Path(good["run_dir"], "policy.safetensors")}
    alone = small_run(algorithm=f"{PLUGINS}:Witness", hands=1600, clip=0.3, seed=4)
    assert weights(policy) == weights(alone)

    written = policy["policy"].stat().st_mtime_ns
    again = sweep("c.yaml", {"algorithm": [f"{PLUGINS}:Witness"]}, "grid", clip=0.3, seed=4)
    assert again["complete"] and policy["policy"].stat().st_mtime_ns == written
    with pytest.raises(EuchreError, match=r"has clip: 0\.3"):
        sweep("c.yaml", {"algorithm": [f"{PLUGINS}:Witness"]}, "grid", seed=4)


@pytest.mark.parametrize(
    ("over", "message"),
    [
        ({"seed": [0, -1]}, "With seed--1: Bad value"),
        ({"opponents": ["self", "heuristc"]}, "Did you mean"),
        ({"seed": range(40), "clip": range(1, 40)}, "1,000 runs, not 1,560"),
        ({"seed": [1, 1]}, "each value once"),
        ({"seed": 3}, "a list"),
        ({"algorithm": ["ppo", "mmd", None]}, "algorithm has no value"),
        ({"algorithm": [["ppo", "mmd"]]}, "with no brackets"),
        ({"config": [["a.yaml", "b.yaml"]]}, "must be one file"),
        ({"algorithm": ["dmc", "nfsp"], "clip": [0.1, 0.2]}, "Unknown config key 'clip'"),
        ({"device": ["abacus"]}, "no device 'abacus'"),
    ],
)
def test_every_combination_is_checked_before_any_starts(over, message):
    with pytest.raises(EuchreError, match=message):
        sweep(SMALL_RUN, over, "grid")
    assert not Path("grid").exists()


def test_compare_groups_by_settings_with_intervals_over_runs(cli):
    reports = [small_run(seed=seed, eval_points=3) for seed in range(3)]
    small_run(algorithm="dmc"), small_run(rules="tiny:deck=AJ"), small_run(callback=lambda _: False)
    shutil.copytree("runs/ppo-1", "runs/twin")
    status, out = cli("compare", "runs", "runs/ppo-1", ROOT / "tests/stored/report-1", "--json")
    found = json.loads(out)
    assert status == 0 and sorted(group["runs"] for group in found["groups"]) == [1, 1, 1, 3]
    assert [Path(run["run_dir"]).name for run in found["left_out"]] == ["ppo-5", "twin"]

    (group,) = [group for group in found["groups"] if group["ci95"] is not None]
    points = [report["results"]["random"]["points_per_hand"] for report in reports]
    by_deal = np.array([np.load(Path(each["run_dir"], "by_deal.npy")) for each in reports], float)
    assert by_deal.mean(1) == pytest.approx(points)
    assert (group["points_per_hand"], group["ci95"]) == pytest.approx(crossed_interval(by_deal))
    for report in reports:
        assert [p["hands"] for p in report["curve"]] == [p["hands"] for p in group["curve"]]
    assert Path("compare-1/figure.pdf").read_bytes().startswith(b"%PDF")

    text = cli("compare", "runs", "--x", "minutes")[1]
    assert "one run: no interval" in text and "On tiny" in text and "cannot be compared" in text
    with pytest.raises(EuchreError, match="no run in"):
        compare("nowhere")


def test_a_report_from_before_a_key_existed_is_grouped_with_its_like():
    small_run(seed=0), small_run(seed=1)
    older = Path("runs/ppo-1/report.json")
    report = json.loads(older.read_text())
    for key in "episode", "eval_policy", "precision", "critic_warmup":
        del report["config"][key]
    older.write_text(json.dumps(report))
    assert [group["seeds"] for group in compare("runs")["groups"]] == [[0, 1]]


def test_the_hardware_is_left_for_each_worker_to_settle(monkeypatch):
    monkeypatch.setattr(devices, "get_host_cpu_features", lambda: {"avx512bf16": True})
    (run,) = plan(SMALL_RUN, {"hidden": [128]}, {"device": "cuda:7"}, Path(), is_local=False)
    assert (run.values["device"], run.values["precision"]) == ("cuda:7", "auto")


@pytest.mark.slow
def test_a_sweep_of_many_keys_runs_and_measures_again_if_more_deals_are_asked():
    keys = "learning_rate final_learning_rate entropy final_entropy gae_lambda clip learn_share"
    over = {key: [0.0123456789] for key in [*keys.split(), "critic_warmup", "checkpoint_seconds"]}
    over |= {key: [7] for key in ("past_selves", "past_every", "minibatch", "critic_hidden")}
    (run,) = sweep(SMALL_RUN, over, "grid")["runs"]
    report = Path(run["run_dir"], "report.json")
    first = json.loads(report.read_text())
    assert sweep(SMALL_RUN, over, "grid", final_deals=20)["complete"]
    again = json.loads(report.read_text())
    measured = [each["results"]["random"] for each in (first, again)]
    assert [each["deals"] for each in measured] == [8, 20]
    assert measured[0]["agents"][0]["identity"] == measured[1]["agents"][0]["identity"]


@pytest.mark.slow
def test_a_sweep_that_is_sent_sigterm_saves_its_runs():
    Path("c.yaml").write_text(json.dumps(SMALL_RUN | {"hands": 10**9, "checkpoint_seconds": 1e9}))
    command = ["sweep", "--config", "c.yaml", "--out", "grid", "--over", "seed=0,1,2"]
    command += ["--workers", "1", "--set", f"algorithm={PLUGINS}:Witness"]
    process = subprocess.Popen([sys.executable, "-m", "euchre_env", *command])
    wait_until(lambda: any(path.read_text().count("\n") > 5 for path in Path().glob("witness-*")))
    process.terminate()
    assert process.wait() == 130
    (log,), (saved,) = Path().glob("witness-*"), Path().glob("grid/*/checkpoint.pt")
    assert torch.load(saved)["tally"]["iteration"] == log.read_text().count("\n")
