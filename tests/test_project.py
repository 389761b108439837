"""The package's shape, its stored formats, and its docs."""

import ast
import hashlib
import re
import subprocess
import sys
from pathlib import Path
from shutil import copytree

import numpy as np
import pytest

from euchre_env import Rules, VectorEnv
from euchre_env.agents import make_agent
from euchre_env.arena import evaluate
from euchre_env.engine.observation import observation_layout
from euchre_env.engine.rules import HOUSE_RULES
from euchre_env.learn import train
from euchre_env.learn.config import TrainerSettings

from helpers import PRESETS, ROOT

LAYERS = ["engine", "agents", "envs", "records", "arena", "learn", "table", "bench", "cli"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_imports_point_one_way():
    folders = {path.parent.name for path in (ROOT / "euchre_env").glob("*/__init__.py")}
    assert folders == set(LAYERS)
    for height, layer in enumerate(LAYERS):
        for path in (ROOT / "euchre_env" / layer).rglob("*.py"):
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
            used = {name.split(".")[1] for name in modules if name.startswith("euchre_env.")}
            assert not used & set(LAYERS[height + 1 :]), path


def test_playing_and_evaluating_a_network_never_imports_torch(trained):
    code = (
        "import sys, euchre_env; from euchre_env.arena import evaluate; euchre_env.env().reset(); "
        f"evaluate({trained['policy']!r}, rules='standard', deals=2); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


TRACES = {
    "four_player": "6fd017edeede",
    "standard": "c7836ca2a52f",
    "two_player": "edcf64e7e4f3",
    "three_player": "e4b5677c5297",
    "cutthroat": "9aac16817564",
    "six_player": "40bef6cd073e",
}


@pytest.mark.parametrize("preset", PRESETS)
def test_version_0_of_the_environment_and_version_1_of_the_suites_do_not_change(preset):
    """If this fails, old figures no longer compare: add a new version beside the old."""
    trace = hashlib.sha256()
    for name, games, steps in ("simple", 50, 300), ("heuristic", 200, 300), ("pimc:deals=3", 2, 60):
        envs, agent = VectorEnv(preset, games, episode="match"), make_agent(name, preset, seed=0)
        envs.reset()
        for _ in range(steps):
            trace.update(
                b"".join(np.ascontiguousarray(a) for a in envs.step(agent.act_batch(envs.views())))
            )
    assert trace.hexdigest()[:12] == TRACES[preset]


def test_a_stored_run_still_loads_and_resumes(tmp_path):
    run = copytree(Path(__file__).parent / "stored" / "format-1", tmp_path / "run")
    result = evaluate(run, "random", "standard", deals=500)
    assert result.points_per_hand > 0.6
    report = train(run / "config.yaml", run_dir=str(run), hands=8064, resume=True, quiet=True)
    assert report["hands"] == 8064


def test_the_docs_give_the_observation_layout():
    presets = ["two_player", "three_player", "four_player", "six_player"]
    layouts = [observation_layout(Rules.preset(preset)) for preset in presets]
    page = (ROOT / "docs/observations.md").read_text(encoding="utf-8")
    for sections in zip(*(layout.sections for layout in layouts), strict=True):
        sizes = " | ".join(str(section.size) for section in sections)
        assert f"| `{sections[0].name}` | {sizes} | {sections[0].meaning} |" in page
    assert f"| total | {' | '.join(str(layout.size) for layout in layouts)} |" in page


@pytest.mark.parametrize(
    ("page", "keys"), [("rules", HOUSE_RULES), ("training", TrainerSettings.model_fields)]
)
def test_the_docs_explain_every_key(page, keys):
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    assert [key for key in keys if f"`{key}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "example"}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    links = re.findall(r"\]\((?!http|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
