import os
import sys

import pytest
from hypothesis import settings

from euchre_env.cli import main
from euchre_env.support.system import ONE_THREAD

# Many tests start processes, each of which would otherwise compile the package's Python again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# `auto` is then the CPU on every machine, in child processes too. `make gpu` checks a GPU.
os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
# The tests already run on every core.
os.environ.update(ONE_THREAD)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_learning_curve_picture(monkeypatch):
    """It takes longer than a small run does. `trained` is made before this, and draws one."""
    if "euchre_env.learn" in sys.modules:
        monkeypatch.setattr("euchre_env.learn.run.report._plot_curve", lambda *_: None)


@pytest.fixture
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys, in_an_empty_folder):
    """Run the command in this process, in an empty folder. Returns (exit status, stdout)."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, capsys.readouterr().out

    return run


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The report of a short PPO run on `standard`."""
    from euchre_env.learn import train

    folder = tmp_path_factory.mktemp("trained")
    budget = {"hands": 10_000, "processes": 1, "eval_deals": 100, "final_deals": 1000}
    return train(
        rules="standard",
        hidden=[64],
        batch_hands=128,
        minibatch=1024,
        learn_share=1,
        gae_lambda=0.5,
        run_dir=str(folder),
        quiet=True,
        **budget,
    )
