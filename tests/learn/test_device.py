"""Training away from the CPU. Each test has its own process, as the stand-in stays in torch."""

import io
import subprocess
import sys
from contextlib import redirect_stderr
from pathlib import Path

import pytest

from helpers import ROOT, small_run, weights

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "check", ["refusals", "every_algorithm", "few_waits", "playing_there", "not_playing_there"]
)
def test_on_a_stand_in_for_a_gpu(check, tmp_path):
    paths = [str(ROOT / "tests"), str(Path(__file__).parent)]
    code = f"import sys; sys.path += {paths}; import stand_in, test_device; test_device.{check}()"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def refusals():
    import torch

    there = torch.ones(3, device="standin")
    for misuse in (
        there.numpy,
        lambda: there + torch.ones(3),
        lambda: torch.ones(3)[there.long()],
        lambda: there.uniform_(generator=torch.Generator()),
    ):
        with pytest.raises((RuntimeError, TypeError)):
            misuse()


def every_algorithm():
    from euchre_env.learn.run.config import ALGORITHMS

    cases = [{"algorithm": name} for name in ALGORITHMS]
    cases += [{"algorithm": f"{ROOT}/train/my_algorithm.py:Reinforce"}]
    cases += [{"opponents": ["self", "past"], "past_every": 1, "episode": "match", "target": 2}]
    cases += [{"start_from": "pretrained", "rules": "cutthroat"}]
    for case in cases:
        run = {"device": "standin", "hands": 24, "batch_hands": 8} | case
        whole = small_run(**run)
        stopped = small_run(callback=lambda news: False, **run)
        resumed = small_run(resume=True, **run)
        assert resumed["device"] == "standin:0" and resumed["run_dir"] == stopped["run_dir"]
        assert weights(resumed) == weights(whole), case
        assert small_run(resume=True, **run | {"device": "cpu", "hands": 40})["device"] == "cpu"


def few_waits():
    """The run's own iterations, as configs/ppo.yaml has them, between two calls of a callback."""
    from stand_in import waits

    for algorithm in "ppo", "mmd", "rnad", "vine":
        counts = []
        sizes = {"hands": 3 * 512, "batch_hands": 512, "checkpoint_seconds": 1e9}
        note = lambda _, counts=counts: counts.append(len(waits))  # noqa: E731
        small_run(algorithm=algorithm, device="standin", callback=note, **sizes)
        assert 0 < counts[2] - counts[1] < 10, (algorithm, waits[counts[1] : counts[2]])
        print(algorithm, counts[2] - counts[1])


def first_line(**settings):
    from euchre_env.learn import train

    brief = {"baselines": "random", "eval_deals": 8, "final_deals": 8, "run_dir": "run"}
    with redirect_stderr(io.StringIO()) as said:
        report = train(ROOT / "configs/ppo.yaml", **brief | settings)
    return next(line for line in said.getvalue().splitlines() if " in run" in line), report


def playing_there():
    """The main job as a GPU runs it, but for the kernel's launch, and with narrow networks."""
    import torch
    from stand_in import waits

    from euchre_env.learn import TensorEnv
    from euchre_env.learn.run.config_file import read_config
    from euchre_env.learn.tensor import cuda, env, games

    cuda.shared = lambda tensor: tensor.numbers.numpy()
    cuda.launch = lambda device, rows, *arguments: games.advance_all(*arguments)
    games.obstacle = env.obstacle = lambda device: None
    batch = (envs := TensorEnv("standard", 4, device="standin")).reset()
    assert envs.step(batch.mask.float().argmax(1)).features.device.type == "standin"

    sizes = {"device": "standin", "batch_hands": 2048, "hidden": [8], "hands": 3 * 2048}
    for name in "ppo", "mmd", "rnad", "dmc", "nfsp", f"{ROOT}/train/my_algorithm.py:Reinforce":
        counts, run = [], sizes | {"algorithm": name, "run_dir": f"run-{name[-3:]}"}
        run |= {"critic_hidden": [8]} if name in ("ppo", "mmd", "rnad") else {}
        note = lambda _, counts=counts: counts.append(len(waits))  # noqa: E731
        line, report = first_line(callback=note, eval_points=1, **run)
        assert line.endswith("1 process, playing and learning on standin:0.")
        assert report["played_on"] == "standin:0" and not report["config"]["double_dummy"]
        if name != "nfsp":  # one for each of a hand's steps, and then as for an update
            assert 15 < counts[2] - counts[1] < 40, (name, waits[counts[1] : counts[2]])

    run = sizes | {"critic_hidden": [8], "precision": "bfloat16"}
    whole = first_line(**run | {"run_dir": "run-whole"})[1]
    first_line(callback=lambda news: False, **run)
    assert weights(first_line(resume=True, **run)[1]) == weights(whole)
    for device, hands in ("cpu", 4 * 2048), ("standin", 5 * 2048):
        report = first_line(resume=True, device=device, hands=hands)[1]
        assert (torch.device(report["played_on"]).type, report["hands"]) == (device, hands)
    chosen = read_config(Path("run/config.yaml"))
    assert (chosen["processes"], chosen["minibatch"], chosen["encoder"]) == (1, 4096, "history")


def not_playing_there():
    from euchre_env.learn import TensorEnv

    line, report = first_line(device="standin", minutes=0.001, processes=1)
    assert line.endswith("on standin:0, but playing on the CPU, as only CUDA can step the games.")
    assert (report["played_on"], report["config"]["batch_hands"]) == ("cpu", 512)
    with pytest.warns(UserWarning, match="stepped on the CPU"):
        batch = (envs := TensorEnv("standard", 4, device="standin")).reset()
    assert {part.device.type for part in envs.step(batch.mask.float().argmax(1))} == {"standin"}
