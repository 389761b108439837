"""The package's shape, and its docs."""

import ast
import re
import runpy
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from euchre_env import Rules
from euchre_env.engine.core.observation import observation_layout
from euchre_env.engine.rules import HOUSE_RULES
from euchre_env.learn.run.config import ALGORITHMS, load_algorithm
from euchre_env.learn.settings import TrainerSettings

from helpers import ROOT, positions, recorded

LAYERS = [
    "support",
    "engine",
    "agents",
    "envs",
    "records",
    "review",
    "arena",
    "learn",
    "table",
    "bench",
    "cli",
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "euchre_env").rglob("*.py")
}


def imports_of(module):
    """The project's modules that one imports when it runs, inside functions too."""
    tree, names = ast.parse(MODULES[module].read_text(encoding="utf-8")), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            node.body = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            names |= {name if name in MODULES else node.module for name in inner}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    return names & MODULES.keys()


def layer_of(module):
    folder = (module + ".").split(".")[1].replace("euchre_v0", "envs")
    return LAYERS.index(folder) if folder in LAYERS else -1


def test_imports_point_one_way_and_never_in_a_circle():
    folders = {path.parent.name for path in (ROOT / "euchre_env").glob("*/__init__.py")}
    assert folders == set(LAYERS)
    graph = {module: imports_of(module) for module in MODULES if "__main__" not in module}
    assert [(a, b) for a in graph for b in graph[a] if layer_of(b) > layer_of(a)] == []
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the circle


def test_a_training_batch_never_climbs_into_the_arena():
    reached, frontier = set(), {"euchre_env.learn.collect"}
    while frontier:
        reached |= frontier
        frontier = set().union(*map(imports_of, frontier)) - reached
    assert "euchre_env.agents.seating" in reached
    assert not [module for module in reached if module.startswith("euchre_env.arena")]


def test_playing_and_evaluating_a_network_never_imports_torch(trained):
    code = (
        "import sys, euchre_env; from euchre_env.arena import evaluate; euchre_env.env().reset(); "
        f"evaluate({trained['policy']!r}, rules='standard', deals=2); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_page_of_config_keys_is_current():
    page = runpy.run_path(str(ROOT / "docs/config_page.py"))["page"]()
    assert (ROOT / "docs/config.md").read_text(encoding="utf-8") == page


def test_every_config_key_has_a_description():
    for model in TrainerSettings, *(load_algorithm(name).Settings for name in ALGORITHMS):
        assert [key for key, field in model.model_fields.items() if not field.description] == []


def test_the_view_files_import_one_way_and_nothing_names_a_higher_layer_in_a_string():
    for module in "view", "view_text":
        assert "view_batch" not in MODULES[f"euchre_env.engine.{module}"].read_text(
            encoding="utf-8"
        )
    for module, path in MODULES.items():
        named = re.findall(r"[\"'](euchre_env\.[\w.]+):", path.read_text(encoding="utf-8"))
        assert [name for name in named if layer_of(name) > layer_of(module)] == []


def test_the_docs_give_the_observation_layout():
    presets = ["two_player", "three_player", "four_player", "six_player"]
    layouts = [observation_layout(Rules.preset(preset)) for preset in presets]
    page = (ROOT / "docs/observations.md").read_text(encoding="utf-8")
    for sections in zip(*(layout.sections for layout in layouts), strict=True):
        sizes = " | ".join(str(section.size) for section in sections)
        assert f"| `{sections[0].name}` | {sizes} | {sections[0].meaning} |" in page
    assert f"| total | {' | '.join(str(layout.size) for layout in layouts)} |" in page


def test_the_docs_give_the_order_of_the_phases():
    page = (ROOT / "docs/observations.md").read_text(encoding="utf-8")
    order = re.findall(r"`(\w+)`", re.search(r"(?s)The phases, in order, are (.*?)\.", page)[1])
    rules, seen = Rules.parse("four_player:defend_alone=always"), set()
    views = [game.view(0) for seed in range(20) for game in positions(rules, seed)]
    for view in *views, recorded(rules, 0, hands=1)[1][0].view(0):
        seen.add(view.phase)
        assert order[view.observation()[observation_layout(rules)["phase"]].argmax()] == view.phase
    assert seen == set(order)


@pytest.mark.parametrize(
    ("page", "keys"), [("rules", HOUSE_RULES), ("config", TrainerSettings.model_fields)]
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
