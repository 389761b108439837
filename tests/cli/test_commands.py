import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import ROOT, euchre, wait_until

NOISY = """
class Noisy:
    def act(self, view):
        print("thinking")
        return view.legal_actions[0]
"""


def test_json_is_alone_on_stdout_even_if_an_agent_prints(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    command = [
        sys.executable,
        ROOT / "train/evaluate.py",
        "noisy.py:Noisy",
        "simple",
        "--matches",
        "2",
        "--json",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert {"points_per_hand", "ci95", "deals", "match_win_rate"} <= json.loads(done.stdout).keys()
    assert "thinking" in done.stderr


LOUD = """
import ctypes, os
os.system("echo from a child")
class Loud:
    def act(self, view):
        ctypes.CDLL(None).puts(b"from C")
        return view.legal_actions[0]
"""


@pytest.mark.slow
def test_json_is_alone_on_stdout_even_if_c_code_or_a_child_prints(tmp_path):
    (tmp_path / "loud.py").write_text(LOUD)
    settings = "hands=8 hidden=4 processes=1 eval_deals=8 final_deals=2 baselines=loud.py:Loud"
    done = euchre("train", "--json", "--set", *settings.split(), cwd=tmp_path)
    assert json.loads(done.stdout)["hands"] == 8
    assert "from C" in done.stderr and "from a child" in done.stderr


def test_eval_takes_a_partner(cli):
    status, out = cli("eval", "heuristic", "--partner", "random", "--deals", 100, "--workers", 1)
    assert status == 0 and "heuristic with random against heuristic: -" in out


def test_eval_takes_its_rules_from_the_weights(cli, trained):
    status, out = cli("eval", trained["run_dir"], "random", "--deals", 100, "--workers", 1)
    assert status == 0 and "100 duplicate deals of standard" in out and "dealer" in out


def test_an_error_is_one_line_with_no_traceback():
    done = euchre("eval", "heuristic", "simple", "--rules", "standrd")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "Error: Unknown preset 'standrd'. Did you mean 'standard'?\n"


@pytest.mark.parametrize(
    "command", ["train", "eval", "league", "suite", "exploit", "bench", "replay", "review"]
)
def test_help(cli, command):
    status, out = cli(command, "--help")
    assert status == 0 and "--json" in out


COUNTING = """
import os, pathlib
class Counting:
    def __init__(self):
        with open("made", "a") as log:
            print(os.getpid(), file=log)
    def act(self, view):
        return view.legal_actions[0]
"""


@pytest.mark.slow
def test_ctrl_c_keeps_finished_results_and_leaves_no_worker(tmp_path):
    (tmp_path / "counting.py").write_text(COUNTING)
    made = tmp_path / "made"
    made.touch()
    command = [
        sys.executable,
        "-m",
        "euchre_env",
        "eval",
        "counting.py:Counting",
        "--deals",
        "100000",
        "--json",
    ]
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job ignores Ctrl-C, and its children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(made.read_text().split()) > 60)
    os.killpg(process.pid, signal.SIGINT)
    out, errors = process.communicate()
    assert process.returncode == 130 and "Traceback" not in errors
    assert json.loads(out)["deals"] > 0 and not json.loads(out)["complete"]
    for pid in set(made.read_text().split()):
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)


@pytest.mark.slow
def test_league_ranks_pairs_and_keeps_names_as_text(cli):
    Path("=<b>$x$.py").write_text(NOISY.replace("print", "str"))
    name = "=<b>$x$.py:Noisy"
    arguments = (
        "league",
        "random",
        "heuristic",
        name,
        "--deals",
        100,
        "--out",
        "out",
        "--workers",
        1,
    )
    status, out = cli(*arguments, "--json")
    standings = json.loads(out)
    assert status == 0 and standings == json.loads(Path("out/league.json").read_text())
    assert [row["agent"] for row in standings["ratings"]] == ["heuristic", name, "random"]
    paired = {
        (row["agent"], row["partner"]): row["points_per_hand"] for row in standings["cross_play"]
    }
    assert (
        len(paired) == 9
        and paired["random", "random"]
        < paired["random", "heuristic"]
        < paired["heuristic", "heuristic"]
        == 0
    )
    with Path("out/ratings.csv").open() as file:
        assert [row["agent"] for row in csv.DictReader(file)][1] == f"'{name}"
    page = Path("out/report.html").read_text()
    assert (
        "<b>$x" not in page
        and "&lt;b&gt;" in page
        and page.count('src="data:') == page.count("src=") == 1
    )
    against = {(r["agent"], r["opponent"]): r["points_per_hand"] for r in standings["results"]}
    assert paired["random", "random"] == -against["heuristic", "random"]  # one line-up
    assert cli(*arguments)[0] == 0  # it has nothing left to play
    assert json.loads(Path("out/league.json").read_text())["results"] == standings["results"]
    assert "seed" in cli(*arguments, "--seed", 1)[0]
    assert "never overwritten" in cli(*arguments, "--out", ".")[0]


@pytest.mark.parametrize(("preset", "partnerships"), [("cutthroat", 0), ("six_player", 4)])
@pytest.mark.slow
def test_league_at_other_tables(cli, preset, partnerships):
    status, out = cli(
        "league", "random", "simple", "--rules", preset, "--deals", 200, "--workers", 1
    )
    standings = json.loads(Path("league-1/league.json").read_text())
    assert status == 0 and "0 is the mean" in out and standings["ratings"][0]["agent"] == "simple"
    assert (len(standings["results"]), len(standings["cross_play"])) == (2, partnerships)


def test_suite_reports_each_leg(cli, monkeypatch):
    from euchre_env.arena.suites import SUITES, Leg, run_suite

    monkeypatch.setitem(
        SUITES, "tiny-v1", ("standard", [Leg("random", 1, deals=50), Leg("simple", 2, matches=5)])
    )
    status, out = cli("suite", "heuristic", "--suite", "tiny-v1", "--workers", 1)
    assert status == 0 and "50 deals" in out and "5 matches" in out
    printed = json.loads(
        cli("suite", "heuristic", "--suite", "tiny-v1", "--workers", 1, "--json")[1]
    )
    points = [
        [leg["points_per_hand"] for leg in r["results"]]
        for r in (printed, run_suite("heuristic", "tiny-v1"))
    ]
    assert points[0] == points[1] and min(points[0]) > 0
    assert "Did you mean 'standard-v1'" in cli("suite", "heuristic", "--suite", "standard")[0]


@pytest.mark.slow
def test_exploit_finds_a_hole_in_simple(cli):
    small = "hands=16000", "processes=1", "hidden=64", "batch_hands=128", "minibatch=512"
    settings = *small, "learn_share=1", "gae_lambda=0.5", "eval_deals=8"
    status, out = cli(
        "exploit", "simple", "--rules", "standard", "--deals", 2000, "--json", "--set", *settings
    )
    found = json.loads(out)
    assert status == 0 and found["gain"] - found["ci95"] > 0.15 and Path(found["policy"]).is_file()
    tried = {probe["name"]: probe["tried"] for probe in found["probes"]}
    assert found["start_from"] is None and tried["trained"]["gain"] > tried["trained"]["ci95"]
    assert "cannot change" in cli("exploit", "random", "--resume")[0]


def test_bench_measures_each_peer_in_the_same_run(cli):
    status, out = cli(
        "bench", "vector", "aec", "solver", "--seconds", 0.01, "--repeats", 1, "--json"
    )
    vector, aec, solver = json.loads(out)["figures"]
    assert status == 0 and solver["ratio"] is None
    assert all(figure["theirs"]["median"] > 0 for figure in (vector, aec))


@pytest.mark.parametrize("command", [["train"], ["compare", "runs"]])
def test_a_command_that_needs_torch_says_so_where_there_is_none(command):
    code = "import sys; from euchre_env.cli import main; sys.modules['torch'] = None; main()"
    done = subprocess.run([sys.executable, "-c", code, *command], capture_output=True, text=True)
    assert done.stderr == "Error: This needs torch. Run: pip install torch tensorboard\n"
