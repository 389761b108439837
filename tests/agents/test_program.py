import csv
import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import pytest

from euchre_env import EuchreError
from euchre_env.agents import make_agent
from euchre_env.arena import AgentError, evaluate
from euchre_env.records import load_arrays

from helpers import ROOT, wait_until

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def program(habit):
    return f"program:command={sys.executable} -S {Path(__file__).with_name('program.py')} {habit}"


def left_behind():
    """The programs, and anything that they started, all of which run in this test's folder."""
    found = psutil.process_iter(["cwd", "cmdline"])
    here = [each.info["cmdline"] for each in found if each.info["cwd"] == str(Path.cwd())]
    return [words for words in here if "-S" in words or "sleep" in str(words)]


class FirstMove:
    def act(self, view):
        return view.legal_actions[0]


def test_a_program_plays_as_its_python_twin_with_a_process_for_each_seat():
    result = evaluate(program("plays"), "heuristic", "standard", deals=20)
    assert (result.by_deal == evaluate(FirstMove, "heuristic", "standard", deals=20).by_deal).all()
    logs = [list(map(json.loads, log.read_text().splitlines())) for log in Path().glob("heard-*")]
    for start, *rest in logs:
        assert (start["type"], start["protocol"], start["rules"]["seats"]) == ("start", 1, 4)
        views = [message["view"] for message in rest if message["type"] != "new_episode"]
        assert {view["seat"] for view in views} == {start["seat"]} and len(rest) - len(views) == 20
    assert sum(message["type"] == "end_hand" for log in logs for message in log) == 80
    assert len(logs) == 4 and left_behind() == []


@pytest.mark.parametrize(
    ("habit", "complaint"),
    [
        ("dies", "exit code 3"),
        ("hangs,timeout=2", "no answer in 2 s"),
        ("babbles", "not a line of JSON"),
        ("repeats", "unasked|illegal"),
        ("cheats", "which is illegal"),
    ],
)
def test_a_bad_program_is_reported_with_its_stderr_and_leaves_no_process(habit, complaint):
    with pytest.raises(AgentError, match=complaint) as caught:
        evaluate(program(habit), "random", "standard", deals=2)
    assert "my last words" in str(caught.value)
    wait_until(lambda: not left_behind())


def test_no_shell_reads_the_command():
    with pytest.raises(EuchreError, match="no program 'true;'"):
        make_agent("program:command=true; touch made")
    assert not Path("made").exists()


@pytest.mark.slow
def test_nonsense_is_replaced_only_on_request_and_is_counted(cli):
    command = ["eval", program("cheats"), "simple", "--deals", 6, "--workers", 1, "--json"]
    _, out = cli(*command, "--on-illegal", "random", "--csv", "d.csv", "--save", "g.jsonl")
    result = json.loads(out)
    cheat, other = result["agents"]
    assert cheat["illegal_moves"] == cheat["decisions"] > 0 == other["illegal_moves"]

    rows = list(csv.DictReader(Path("d.csv").read_text().splitlines()))
    points = [float(row["points"]) for row in rows]
    assert len(rows) == 6 and np.mean(points) == pytest.approx(result["points_per_hand"])
    data = load_arrays("g.jsonl")
    assert set(zip(data.deal, data.rotation, strict=True)) == set(np.ndindex(6, 2))


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
@pytest.mark.parametrize("rules", ["standard", "two_player"])
@pytest.mark.slow
def test_the_javascript_example_beats_random(rules):
    result = evaluate(f"program:command=node {ROOT}/agents/bot.js", "random", rules, deals=100)
    assert result.points_per_hand > result.ci95


@pytest.mark.slow
def test_a_program_that_stalls_on_the_end_of_a_hand_runs_out_of_time():
    opponent = program("stalls,timeout=1,memory=false")
    envs = gymnasium.make_vec("euchre_env.envs:Euchre-v0", 300, rules="tiny", opponent=opponent)
    masks = envs.reset(seed=0)[1]["action_mask"]
    with pytest.raises(AgentError, match="no answer in 1 s"):
        while True:
            masks = envs.step(masks.argmax(1))[4]["action_mask"]
    with suppress(AgentError):
        envs.close()
    assert left_behind() == []


def test_a_hanging_program_dies_with_a_script_that_is_killed():
    code = f"from euchre_env.arena import evaluate; evaluate({program('hangs')!r}, deals=1)"
    with subprocess.Popen([sys.executable], stdin=subprocess.PIPE, text=True) as script:
        script.stdin.write(code), script.stdin.close()
        wait_until(lambda: any("sleep" in str(words) for words in left_behind()))
        script.kill()
    wait_until(lambda: left_behind() == [])


def test_a_command_is_started_by_the_path_that_was_found():
    assert make_agent("program:command=sh -c true").command == [shutil.which("sh"), "-c", "true"]
