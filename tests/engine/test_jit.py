import os
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT

SHOW_DEAL = "from euchre_env import Game; print(Game('standard', 0).deal['hands'])"


@pytest.mark.slow
def test_an_edit_or_a_damaged_cache_recompiles_and_nothing_is_written_in_the_package(tmp_path):
    shutil.copytree(
        ROOT / "euchre_env", tmp_path / "euchre_env", ignore=shutil.ignore_patterns("__pycache__")
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run():
        command = [sys.executable, "-B", "-c", SHOW_DEAL]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )

    first, second = run(), run()
    for kind in "nbc", "nbi":
        damaged = next((tmp_path / "cache").rglob(f"*start_matches*.{kind}"))
        damaged.write_bytes(damaged.read_bytes()[:40])
        assert run().stdout == first.stdout
    assert "Compiling" not in run().stderr
    rng = tmp_path / "euchre_env/engine/core/rng.py"
    rng.write_text(rng.read_text().replace("index + 1", "index + 2"))
    edited = run()
    assert ["Compiling" in done.stderr for done in (first, second, edited)] == [True, False, True]
    assert first.stdout == second.stdout != edited.stdout
    assert not list((tmp_path / "euchre_env").rglob("__pycache__"))


@pytest.mark.slow
def test_the_engine_plays_alike_with_the_compiler_off():
    code = """
from euchre_env import VectorEnv
from euchre_env.arena import evaluate
for rules in "six_player", "two_player":
    envs = VectorEnv(rules, 2, seed=0)
    print(envs.step(envs.reset().action_mask.argmax(1)).observation.nonzero())
    print(evaluate("heuristic", "random", rules, deals=3).by_deal)
print(evaluate("pretrained", "pimc:deals=1", "tiny", deals=4).by_deal)
"""
    off, on = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": flag}
        )
        for flag in "10"
    )
    assert off == on
