"""The package in clean environments, away from the checkout. `make wheel` runs this."""

import json
import os
import re
import shutil
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from helpers import ROOT

pytestmark = pytest.mark.wheel


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder with spaces ")
    pip = [folder / "venv/bin/python", "-m", "pip", "--quiet"]
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    pinned = "--constraint", ROOT / "constraints.txt"
    subprocess.run([*pip, "install", "--no-compile", *pinned, f"{wheel}[serve]"], check=True)
    return folder


@pytest.fixture
def start(home):
    """Starts the installed command, and afterwards checks that it wrote nothing in the package."""
    (package,) = home.glob("venv/lib/*/site-packages/euchre_env")
    before = sorted(package.rglob("*"))
    settings = {"NUMBA_CACHE_DIR": str(home / "cache"), "PYTHONPYCACHEPREFIX": str(home / "pyc")}
    environment = os.environ | settings | {"PYTHONDONTWRITEBYTECODE": ""}

    def started(arguments):
        command = [home / "venv/bin/euchre", *arguments.split()]
        return subprocess.Popen(
            command, cwd=home, env=environment, stdout=subprocess.PIPE, text=True
        )

    yield started
    assert sorted(package.rglob("*")) == before


def test_two_first_runs_at_once_agree_that_pretrained_wins(start):
    runs = [start("eval pretrained heuristic --deals 3000 --workers 1 --json") for _ in range(2)]
    first, second = (json.loads(run.communicate()[0]) for run in runs)
    assert first["points_per_hand"] == second["points_per_hand"] > first["ci95"]


def test_it_trains_with_no_config(start, home):
    run = start("train --set hands=2000 final_deals=100 eval_deals=20 --json")
    assert (home / json.loads(run.communicate()[0])["policy"]).is_file()


def test_it_serves_the_page(start):
    with start("serve --port 0") as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            fetch = build_opener(ProxyHandler({})).open
            assert b"main.js" in fetch(address).read()
            assert fetch(f"{address}main.js").headers.get_content_type() == "text/javascript"
            assert "standard" in json.load(fetch(f"{address}api/options"))["presets"]
        finally:
            server.terminate()


def test_the_tutorial_runs_to_the_letter_in_a_fresh_copy(tmp_path):
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"(?s)Save\sthis\sas\s`(\S+)`:\n\n```python\n(.*?)```", text):
        (tmp_path / name).write_text(code, encoding="utf-8")
    script = "".join(re.findall(r"(?s)```bash\n(.*?)```", text))
    out = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, text=True)

    mentioned = re.findall(r"`(runs/\S+\.\w+)`", text)
    assert len(mentioned) == 3 and all((tmp_path / name).is_file() for name in mentioned)
    assert "ThreeTrumps against heuristic: -" in out
    comparison = json.loads((tmp_path / "runs/comparison/compare.json").read_bytes())
    best = max(comparison["groups"], key=lambda group: group["points_per_hand"])
    assert len(comparison["groups"]) == 2 and best["label"] == "algorithm=ppo"
