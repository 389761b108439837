"""The package's shape, and its docs."""

import ast
import re
import subprocess
import sys

import pytest

from euchre_env import Rules
from euchre_env.engine.observation import observation_layout
from euchre_env.engine.rules import HOUSE_RULES
from euchre_env.learn.config import TrainerSettings

from helpers import ROOT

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
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not heading or heading in anchors(target)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
