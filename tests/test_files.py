"""Whatever is written can be read, and neither a full disk nor a closed pipe loses a result."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from euchre_env import EuchreError
from euchre_env.arena import evaluate
from euchre_env.learn.run.config import resolve
from euchre_env.learn.run.config_file import read_config, read_overrides
from euchre_env.records import load_arrays, read_games, write_games
from euchre_env.records.jsonl import line_of

from helpers import ROOT, recorded, small_run

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
FILLING = (
    "import resource; from euchre_env.cli import main; "
    "resource.setrlimit(resource.RLIMIT_FSIZE, (16_000, 16_000)); main()"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("eval heuristic --csv deals.csv", "deals.csv"),
        ("eval heuristic --save games.jsonl", "games.jsonl"),
        ("league heuristic random", "report.html"),
    ],
)
def test_when_the_disk_fills_the_result_is_printed_and_the_file_is_named(command, file):
    arguments = [*command.split(), "simple", "--deals", "600", "--workers", "1", "--json"]
    done = subprocess.run([sys.executable, "-B", "-c", FILLING, *arguments], capture_output=True)
    result = json.loads(done.stdout)
    assert (done.returncode, result["deals"], result["complete"]) == (1, 600, True)
    assert f"{file}: File too large. Make room".encode() in done.stderr
    left = [path.name for path in Path().rglob("*") if path.is_file()]
    assert left == ["games.jsonl"] * (file == "games.jsonl")
    assert not left or len(read_games(file)) > 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("eval heuristic simple --deals 10 --workers 1 --csv deals.csv", "deals.csv"),
        ("league heuristic simple --deals 10 --workers 1", "league-1/report.html"),
        ("review game.jsonl --samples 2 --html page.html", "page.html"),
        ("compare runs", "compare-1/compare.json"),
    ],
)
def test_a_file_is_written_even_if_nobody_reads_the_output(command, file):
    write_games("game.jsonl", recorded("standard", 1, hands=1)[0])
    shutil.copytree(ROOT / "tests/stored/report-1", "runs/first")
    reader, writer = os.pipe()
    os.close(reader)  # as `head` does
    subprocess.run([sys.executable, "-m", "euchre_env", *command.split()], stdout=writer)
    os.close(writer)
    assert Path(file).stat().st_size > 0


def test_no_more_is_saved_than_can_be_read(monkeypatch):
    Path("n" * 200).mkdir()
    with pytest.raises(EuchreError, match="fewer with long names"):
        evaluate(f"{'n' * 200}/a.py:A", "simple", deals=200_000, save="games.jsonl")
    monkeypatch.setattr("euchre_env.records.storage.MAX_FILE_BYTES", 5000)
    with pytest.raises(EuchreError, match="has the games that fit") as refusal:
        evaluate("heuristic", "simple", deals=50, save="games.jsonl")
    assert refusal.value.result.complete and len(read_games("games.jsonl")) > 5


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hands: 20.000", "Write 20000 or 20"),
        ("hidden: [1.000, 64]", "Write 1000 or 1"),
        ("hidden: [1,024]", "comma in 1,024 .* Write 1024"),
        ("hidden: [512, 1,280]", "comma in 1,280"),
        ("critic_hidden: 2,048", "comma in 2,048"),
    ],
)
def test_a_number_with_its_thousands_grouped_is_refused(line, words):
    Path("config.yaml").write_text(line)
    with pytest.raises(EuchreError, match=words):
        resolve(read_config(Path("config.yaml")))
    with pytest.raises(EuchreError, match=words):
        resolve(read_overrides([line.replace(": ", "=")]))


def test_other_numbers_with_points_and_commas_are_read(cli):
    Path("config.yaml").write_text("minutes: 20.000\nhidden: [64,128]  # not 1,024")
    trainer = resolve(read_config(Path("config.yaml"))).trainer
    assert (trainer.minutes, trainer.hidden) == (20, [64, 128])
    assert "comma in 20,000" in cli("sweep", "--out", "s", "--over", "hands=20,000")[0]


@pytest.mark.parametrize(
    ("saved", "is_continued"),
    [
        (lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), True),
        (lambda text: text.replace(",", ";").replace(".", ",").encode("cp1252"), False),
        (lambda text: text.replace(",", "\t").encode("utf-16"), False),
        (lambda text: (text + "total,=SUM(B2:B9)\n").encode(), False),
    ],
)
def test_a_run_resumes_after_a_spreadsheet_has_saved_its_metrics(saved, is_continued):
    small_run(run_dir="run")
    table = Path("run/metrics.csv")
    table.write_bytes(theirs := saved(table.read_text()))
    assert small_run(run_dir="run", resume=True, hands=320)["hands"] == 320
    hands = [line.partition(",")[0] for line in table.read_text().splitlines()]
    assert hands[-1] == "320" and ("256" in hands) == is_continued
    assert [path.read_bytes() for path in Path("run").glob("metrics-*")] == [theirs][is_continued:]


def test_a_game_may_be_spread_over_lines_and_its_real_fault_is_named():
    printed = (ROOT / "docs/records.md").read_text().split("```json\n")[1].partition("```")[0]
    line, file = line_of(recorded("two_player", 0)[0]), Path("games.jsonl")
    file.write_text(printed + line + json.dumps(json.loads(line) | {"title": '"{['}, indent=1))
    assert [game.rules.name for game in read_games(file)] == ["standard", *["two_player"] * 2]
    for text, words in [
        (line + printed.replace('"9C"]}', '"9C",]}'), "line 2: .*trailing comma.*Correct it"),
        (line[:-20] + "\n" + line, "line 1: .*(cut short|Correct it)"),
    ]:
        file.write_text(text)
        with pytest.raises(EuchreError, match=words):
            read_games(file)


def test_the_arrays_hold_each_name_once():
    evaluate("heuristic", "simple", deals=3, save="games.jsonl")
    assert len({*map(id, load_arrays("games.jsonl").player)}) == 2
