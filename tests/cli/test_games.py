"""`play`, `replay` and `review`."""

import io
import json
from dataclasses import replace
from pathlib import Path
from signal import SIGHUP, raise_signal

import pytest

from euchre_env.records import read_games, replay, write_games

from helpers import PRESETS, recorded


@pytest.fixture
def typing(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_whole_match_is_played_saved_and_replayed(cli, typing, preset):
    typing("hint\nback\nnonsense\n7S\n" + "1\n" * 2000)
    options = "--rules", preset, "--adviser", "search:samples=3", "--seed", 1
    status, out = cli("play", "heuristic", *options, "--save", "game.jsonl")
    assert status == 0 and "The match goes to" in out and "Where the unseen cards are" in out
    assert "That is not a move" in out and "cannot play 7S" in out
    score = json.loads(cli("replay", "game.jsonl", "--json")[1])["score"]
    assert f"Score {'-'.join(map(str, score))}.\nThe match" in out


def test_the_terminal_shows_no_hidden_card(cli, typing):
    typing("1\n" * 8)
    _, out = cli("play", "heuristic", "--rules", "standard", "--seed", 2, "--save", "game.egn")
    hand = replay(read_games("game.egn")[0]).hands[0]
    to_first_card = out[: out.index("You to play")]
    view = next(view for view, _ in hand.decisions() if view.seat == 0 and view.phase == "play")
    assert len(view.unseen) > 10 and not [c for c in view.unseen if str(c) in to_first_card]


def test_quitting_at_once_leaves_no_file(cli, typing):
    typing("quit\n")
    assert cli("play", "simple", "--save", "game.jsonl", "--seed", 0)[0] == 0
    assert not Path("game.jsonl").exists()


def test_closing_the_terminal_keeps_the_finished_hands(cli, monkeypatch):
    answers = iter(["1"] * 12)
    monkeypatch.setattr("builtins.input", lambda _: next(answers, None) or raise_signal(SIGHUP))
    assert cli("play", "heuristic", "--save", "game.jsonl", "--seed", 0)[0] == 130
    assert read_games("game.jsonl")[0].hands


@pytest.mark.slow
def test_a_match_too_long_for_egn_is_kept_as_json_lines(cli):
    options = "--rules", "standard:target=120", "--adviser", "simple", "--seed", 0
    assert cli("play", "simple", "--watch", *options, "--save", "game.egn")[0] == 0
    assert len(read_games("game.jsonl")[0].hands) > 100 and not Path("game.egn").exists()


def test_watching_needs_no_input(cli):
    status, out = cli(
        "play", "simple", "heuristic", "oracle", "--watch", "--rules", "three_player", "--seed", 0
    )
    assert status == 0 and "oracle (sees all cards)" in out and "The match goes to" in out


def test_the_wrong_number_of_agents_is_refused(cli):
    assert "3 seats for agents, not 2" in cli("play", "simple", "simple")[0]


def test_replay_picks_a_game_and_converts_it(cli):
    cli("eval", "simple", "--rules", "standard", "--deals", 2, "--workers", 1, "--save", "a.jsonl")
    status, out = cli("replay", "a.jsonl", "--game", 3, "--save", "third.egn")
    assert status == 0 and "game 3 of 4" in out
    assert read_games("third.egn") == read_games("a.jsonl")[2:3]
    assert "has no game 5" in cli("replay", "a.jsonl", "--game", 5)[0]


def test_names_cannot_drive_the_terminal(cli):
    record, _ = recorded("standard", 1, hands=1)
    write_games("game.egn", replace(record, players=("\x1b[2J", "[bold]", "c", "d")))
    for command in ["replay"], ["review", "--samples", 2]:
        status, out = cli(*command, "game.egn")
        assert status == 0 and "\x1b" not in out and "[bold]" in out


def test_an_agents_path_shows_as_written_but_cannot_drive_the_terminal(cli):
    path = Path("Ann\u3000Lee\x1b.py")
    path.write_text("class Bot:\n    def act(self, view): return view.legal_actions[0]")
    status, out = cli("eval", f"{path}:Bot", "random", "--deals", 2, "--workers", 1)
    assert status == 0 and "\x1b" not in out and "Ann\u3000Lee" in out


def test_review_writes_a_page_but_never_over_a_file(cli):
    write_games("game.jsonl", recorded("standard", 1, hands=1)[0])
    command = "review", "game.jsonl", "--samples", 2, "--html", "page.html", "--json"
    decision = json.loads(cli(*command)[1])["hands"][0]["decisions"][0]
    assert {"seat", "made", "best", "points_lost", "mistake"} <= decision.keys()
    assert "<table>" in Path("page.html").read_text(encoding="utf-8")
    assert "never overwritten" in cli(*command)[0]
