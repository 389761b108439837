"""A real Dask cluster, on the loopback address."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from distributed import Client, LocalCluster
from filelock import FileLock

from euchre_env import EuchreError, __version__
from euchre_env.agents import make_agent
from euchre_env.arena import evaluate, run_league
from euchre_env.learn import sweep

from helpers import SMALL_RUN, small_run, wait_until, weights

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", **quiet) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_a_worker_killed_in_mid_job_loses_nothing_and_repeats_nothing(client, tmp_path):
    (fuse := tmp_path / "fuse").touch()

    class Fatal:
        def __init__(self, rules, seed):
            self.inner = make_agent("random", rules, seed)

        def act(self, view):
            if {"JH", "JD"} <= set(map(str, view.hand)) and fuse.exists():
                fuse.unlink(missing_ok=True)
                os.kill(os.getpid(), signal.SIGKILL)
            return self.inner.act(view)

    spread = evaluate(Fatal, "simple", deals=100, executor=client.get_executor(pure=False))
    assert not fuse.exists()
    assert np.array_equal(spread.by_deal, evaluate(Fatal, "simple", deals=100).by_deal)


def test_a_league_by_a_schedulers_address_is_the_one_played_here(client, cli):
    flags = "--deals", 50, "--scheduler", client.scheduler.address, "--json"
    there = json.loads(cli("league", "random", "simple", *flags)[1])
    here = run_league(["random", "simple"], deals=50)
    assert there["results"] == here["results"] and there["cross_play"] == here["cross_play"]


def test_a_sweep_trains_the_same_weights_on_a_cluster(client, in_an_empty_folder):
    (run,) = sweep(SMALL_RUN, {"seed": [3]}, "grid", executor=client.get_executor())["runs"]
    assert Path(run["run_dir"], "policy.safetensors").read_bytes() == weights(small_run(seed=3))


def test_ctrl_c_stops_a_sweep_on_the_cluster_and_the_same_command_resumes_it(client, tmp_path):
    (config := tmp_path / "c.yaml").write_text(json.dumps(SMALL_RUN | {"hands": 20_000}))
    command = [sys.executable, "-m", "euchre_env", "sweep", "--config", config, "--over", "seed=0"]
    command += ["--out", tmp_path / "grid", "--scheduler", client.scheduler.address]
    allow_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process, run = subprocess.Popen(command, preexec_fn=allow_ctrl_c), tmp_path / "grid/seed-0"
    wait_until((run / "metrics.csv").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    FileLock(run / ".lock").acquire(timeout=0).lock.release()
    assert 0 < torch.load(run / "checkpoint.pt")["tally"]["hands"] < 20_000
    subprocess.run(command, check=True)
    assert json.loads((run / "report.json").read_text())["hands"] == 20_000


def test_a_worker_with_another_version_is_refused(client, cli):
    def claim(version):
        __import__("euchre_env").__version__ = version

    client.run(claim, "0.0.1")
    try:
        status = cli("eval", "simple", "--deals", 2, "--scheduler", client.scheduler.address)[0]
        assert "another version of euchre-env (0.0.1)" in status
        with pytest.raises(EuchreError, match=r"A worker has euchre-env 0\.0\.1"):
            evaluate("simple", deals=2, executor=client.get_executor(pure=False))
        (run,) = sweep(SMALL_RUN, {"seed": [0]}, "grid", executor=client.get_executor())["runs"]
        assert "A worker has euchre-env 0.0.1" in run["error"]
    finally:
        client.run(claim, __version__)
