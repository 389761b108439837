"""The examples and configs of a released commit, unchanged, against today's package."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from euchre_env.arena import evaluate
from euchre_env.learn import train
from euchre_env.learn.run.config import resolve
from euchre_env.learn.run.config_file import read_config

from helpers import ROOT, SMALL_RUN

RELEASED = "4ca81fb"
# Points a hand, as that commit measured them.
AGENTS = [
    ("agents/batched_torch.py:BatchedTorch", -1.055),
    ("agents/ten_lines.py:TenLines", -0.98),
    ("agents/rule_based.py:RuleBased", 0),
    ("euchre_env/agents/shipped/standard.safetensors", 0.405),
]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folders = "agents", "configs", "train", "euchre_env/agents/shipped"
    packed = subprocess.run(["git", "archive", RELEASED, *folders], cwd=ROOT, capture_output=True)
    if packed.returncode:
        pytest.skip(f"this copy's git history does not reach {RELEASED}")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(autouse=True)
def in_the_release(released, monkeypatch):
    monkeypatch.chdir(released)


@pytest.mark.parametrize(("agent", "points"), AGENTS)
def test_its_agents_and_weights_play_as_they_did(agent, points):
    assert evaluate(agent, "simple", "standard", deals=100).points_per_hand == pytest.approx(points)


def test_its_configs_keep_every_value():
    paths = sorted(Path("configs").rglob("*.yaml"))
    assert len(paths) == 16
    for written in map(read_config, paths):
        flat = resolve(written).flat()
        numbers = {key: value for key, value in written.items() if isinstance(value, int | float)}
        assert numbers.items() <= flat.items()


def test_its_algorithm_trains():
    report = train(SMALL_RUN, algorithm="train/my_algorithm.py:Reinforce", quiet=True)
    assert report["hands"] == SMALL_RUN["hands"]


@pytest.mark.examples
@pytest.mark.parametrize(
    ("script", "arguments", "expected"),
    [
        ("selfplay", "--config configs/smoke.yaml --set hands=500", "After 500 hands"),
        ("evaluate", "heuristic random --deals 50", "against random"),
        *(
            (name, "--steps 300", "against heuristic")
            for name in ("sb3_maskable_ppo", "tianshou_dqn", "torchrl_ppo")
        ),
    ],
)
def test_its_scripts_run(script, arguments, expected):
    command = [sys.executable, f"train/{script}.py", *arguments.split()]
    assert expected in subprocess.check_output(command, text=True)
