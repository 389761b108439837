"""The outside trainers and the notebooks. `make examples` runs these."""

import re
import subprocess
import sys
from importlib import import_module

import pytest

from euchre_env.arena import evaluate

from helpers import ROOT

pytestmark = pytest.mark.examples


@pytest.mark.parametrize("script", ["sb3_maskable_ppo", "tianshou_dqn", "torchrl_ppo"])
def test_an_outside_trainer_beats_random_in_the_arena(script):
    command = [sys.executable, ROOT / f"train/{script}.py", "--steps", "5000"]
    out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    points, ci95 = map(float, re.search(r"against random: (\S+) ± (\S+)", out).groups())
    assert points - ci95 > 0.3


@pytest.mark.parametrize("rules", ["standard", "cutthroat"])
def test_the_single_file_learns_and_what_it_saves_opens(rules, tmp_path):
    script, out = ROOT / "train/ppo_single_file.py", tmp_path / "mine.safetensors"
    command = [sys.executable, script, "--rules", rules, "--hands", "60000", "--out", out]
    subprocess.run(command, check=True)
    assert evaluate(out, "simple", rules, deals=2000).points_per_hand > 0
    assert subprocess.run(command, capture_output=True).returncode == 2  # it overwrites nothing
    assert len(script.read_text(encoding="utf-8").splitlines()) <= 160


def test_optuna_tunes_a_config(tmp_path):
    command = [sys.executable, ROOT / "train/tune_optuna.py", "--trials", "3", "--hands", "1500"]
    out = subprocess.check_output([*command, "--config", ROOT / "configs/smoke.yaml"], cwd=tmp_path)
    assert b"Best: learning_rate=" in out and len(list(tmp_path.glob("runs/*/report.json"))) == 3


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_runs_and_draws(path, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("EUCHRE_NOTEBOOK_HANDS", "4000")
    notebook = nbclient.execute(nbformat.read(path, 4), cwd=tmp_path, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {"image/png", "text/html"} <= {kind for out in outputs for kind in out.get("data", {})}


def test_a_clone_plays_like_its_player_and_trains_on(tmp_path):
    evaluate("heuristic", "simple", "standard", deals=1000, save=tmp_path / "games.jsonl")
    command = [sys.executable, ROOT / "train/clone.py", "games.jsonl", "heuristic", "--hands=2000"]
    assert "ppo-1 against heuristic" in subprocess.check_output(command, text=True, cwd=tmp_path)
    clone = evaluate(tmp_path / "clone.safetensors", "simple", "standard", deals=2000)
    assert clone.points_per_hand > 0.15


def test_the_site_documents_every_public_name(tmp_path):
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-d", tmp_path], cwd=ROOT, check=True)
    page = (tmp_path / "reference/index.html").read_text(encoding="utf-8")
    for part in "", ".agents", ".envs", ".records", ".arena", ".learn", ".learn.algorithms", ".cli":
        package = import_module(f"euchre_env{part}")
        assert [n for n in package.__all__ if f'id="{package.__name__}.{n}"' not in page] == []


def test_self_play_wins_matches_about_as_often_as_an_independent_simulator_says():
    out = subprocess.check_output(
        [sys.executable, ROOT / "train/match_chances.py", "pretrained", "3000"], text=True
    )
    pairs = re.findall(r"([\d.]+)% ± .* has (\d+)%", out)
    assert len(pairs) == 6 and all(abs(float(ours) - int(his)) < 6 for ours, his in pairs)
