"""The weights and configs of each released commit, unchanged, against today's package."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest

from euchre_env.arena import evaluate
from euchre_env.learn.run.config import resolve
from euchre_env.learn.run.config_file import read_config

from helpers import ROOT

FIRST, SECOND, THIRD = "4ca81fb", "9001b2d", "5cc0a63"
SHIPPED = "euchre_env/agents/shipped"
# Points a hand, as those commits measured them.
IN_BOTH = [
    (f"{SHIPPED}/standard.safetensors", "standard", 0.405),
]
IN_SECOND = [
    (f"{SHIPPED}/v2/four_player.safetensors", "four_player", 0.58),
    (f"{SHIPPED}/v2/two_player.safetensors", "two_player", 4.77),
    (f"{SHIPPED}/v2/three_player.safetensors", "three_player", 83 / 600),
    (f"{SHIPPED}/v2/cutthroat.safetensors", "cutthroat", 104 / 600),
    (f"{SHIPPED}/v2/six_player.safetensors", "six_player", 0.355),
]
IN_THIRD = [
    (f"{SHIPPED}/v3/standard.safetensors", "standard", 0.495),
    (f"{SHIPPED}/v3/house.safetensors", "standard:bidding=open", 0.305),
    (f"{SHIPPED}/v3/two_player.safetensors", "two_player", 5.3),
]


@pytest.fixture
def enter(tmp_path, monkeypatch):
    """Moves into a copy of a commit's stored files, which has none of its code."""

    def entered(commit):
        folders = "configs", SHIPPED
        packed = subprocess.run(["git", "archive", commit, *folders], cwd=ROOT, capture_output=True)
        if packed.returncode:
            pytest.skip(f"this copy's git history does not reach {commit}")
        with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
            archive.extractall(tmp_path, filter="data")
        monkeypatch.chdir(tmp_path)

    return entered


def by_commit(in_both, in_second, in_third=()):
    cases = {FIRST: in_both, SECOND: in_both + in_second, THIRD: [*in_both, *in_third]}
    return [(commit, *case) for commit, own in cases.items() for case in own]


@pytest.mark.parametrize(
    ("commit", "agent", "rules", "points"), by_commit(IN_BOTH, IN_SECOND, IN_THIRD)
)
def test_its_weights_play_as_they_did(enter, commit, agent, rules, points):
    enter(commit)
    assert evaluate(agent, "simple", rules, deals=100).points_per_hand == pytest.approx(points)


@pytest.mark.parametrize(("commit", "count"), [(FIRST, 16), (SECOND, 26), (THIRD, 36)])
def test_its_configs_keep_every_value(enter, commit, count):
    enter(commit)
    paths = sorted(Path("configs").rglob("*.yaml"))
    assert len(paths) == count
    for written in map(read_config, paths):
        flat = resolve(written).flat()
        numbers = {key: value for key, value in written.items() if isinstance(value, int | float)}
        assert numbers.items() <= flat.items()
