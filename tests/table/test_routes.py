import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from shutil import copytree

import pytest
from fastapi.testclient import TestClient

from euchre_env import Rules
from euchre_env.records import replay
from euchre_env.records.jsonl import read_line
from euchre_env.table import lobby, routes
from euchre_env.table.routes import make_app

from helpers import PRESETS, never_seen

QUICK = "search:samples=2"


def client_of(*agents):
    app = make_app(lobby.Lobby([QUICK, *agents], Rules.preset("standard"), seed=0))
    return TestClient(app, base_url="http://127.0.0.1:8000")


@pytest.fixture
def client():
    with client_of() as entered:
        yield entered


def ask_for_game(client, rules="standard", others="heuristic", own=None, adviser=QUICK):
    seats = [own] + [others] * (Rules.parse(rules).seats - 1)
    return client.post("/api/games", json={"rules": rules, "seats": seats, "adviser": adviser})


def open_game(client, **choices):
    return f"/api/games/{ask_for_game(client, **choices).json()['key']}"


def step(client, path, state):
    if state["legal"]:
        move = {"step": state["step"], "move": state["legal"][-1]["move"]}
        return client.post(f"{path}/move", json=move).json()
    return client.post(f"{path}/advance", json={"step": state["step"]}).json()


def until_my_turn(client, path):
    state = client.get(path).json()
    while not state["legal"]:
        state = step(client, path, state)
    return state


@pytest.mark.parametrize("rules", [*PRESETS, "standard:defend_alone=always,discard_upcard=true"])
def test_no_reply_holds_a_card_that_the_seat_has_not_seen(client, rules):
    path = open_game(client, rules=rules)
    states = [client.get(path).json()]
    while states[-1]["hands_finished"] < 2 and not states[-1]["outcome"]:
        states.append(step(client, path, states[-1]))
    hands = replay(read_line(client.get(f"{path}/record.jsonl").text)).hands
    for state, game in zip(states, [g for hand in hands for g in hand.positions], strict=True):
        sent = set(re.findall(r'"([AKQJT987][CDHS])"', json.dumps(state)))
        assert sent >= set(map(str, game.view(0).hand))
        assert not sent & set(never_seen(game, 0))


def test_the_hand_in_play_is_neither_shown_nor_saved(client):
    path = open_game(client)
    until_my_turn(client, path)
    assert [client.get(f"{path}/hands/{number}").status_code for number in (1, 0, -1)] == [400] * 3
    assert json.loads(client.get(f"{path}/record.jsonl").text)["hands"] == []


def test_out_of_turn_there_is_no_move_no_hint_and_no_list_of_cards(client):
    path = open_game(client)
    state = step(client, path, until_my_turn(client, path))
    while state["legal"]:
        state = step(client, path, state)
    for route, more in ("move", {"move": "AC"}), ("hint", {}):
        reply = client.post(f"{path}/{route}", json={"step": state["step"], **more})
        assert reply.status_code == 400 and "your turn" in reply.json()["error"]


def test_a_doubled_click_is_played_once(client):
    path = open_game(client)
    state = until_my_turn(client, path)
    move = {"step": state["step"], "move": state["legal"][-1]["move"]}
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: client.post(f"{path}/move", json=move), range(6)))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    assert client.get(path).json()["step"] == state["step"] + 1


@pytest.mark.parametrize("body", [{"move": "7S"}, {"move": 3}, {"move": "pass", "also": 1}, {}])
def test_a_bad_move_changes_nothing(client, body):
    path = open_game(client)
    state = until_my_turn(client, path)
    reply = client.post(f"{path}/move", json={"step": state["step"], **body})
    assert reply.status_code == 400 and reply.json()["error"] and client.get(path).json() == state


@pytest.mark.parametrize("adviser", [QUICK, "heuristic"])
def test_a_hint_covers_each_move_and_each_unseen_card(client, adviser):
    path = open_game(client, adviser=adviser)
    state = until_my_turn(client, path)
    hint = client.post(f"{path}/hint", json={"step": state["step"]}).json()
    assert {row["move"] for row in hint["moves"]} == {row["move"] for row in state["legal"]}
    assert sum(row["probability"] for row in hint["moves"]) == pytest.approx(1)
    assert all((row["value"] is None) == (adviser != QUICK) for row in hint["moves"])
    assert len(hint["beliefs"]) > 10


def test_an_agent_that_sees_all_cards_gives_no_hints(client):
    assert "cannot give hints" in ask_for_game(client, adviser="oracle").json()["error"]


def test_only_agents_named_at_start_up_can_be_chosen(client, trained, tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit('imported')")
    for name in f"{tmp_path / 'mine.py'}:Mine", trained["policy"], "pimc:deals=9":
        assert "Unknown agent" in ask_for_game(client, others=name).json()["error"]
        assert "Unknown agent" in ask_for_game(client, adviser=name).json()["error"]


def test_a_recent_run_is_on_offer(trained, tmp_path, monkeypatch):
    copytree(trained["run_dir"], tmp_path / "runs" / "ppo-1")
    monkeypatch.chdir(tmp_path)
    reply = ask_for_game(client_of(), "four_player", others="runs/ppo-1")
    assert "was trained for standard" in reply.json()["notes"][0]
    reply = ask_for_game(client_of(), "four_player", adviser="runs/ppo-1")
    assert reply.json()["notes"][0].startswith("About the hints, from runs/ppo-1")


@pytest.mark.parametrize("rules", ["two_player", "standard:deck=akqjt987,euchre_points=9"])
def test_the_agents_on_offer_are_those_that_are_not_refused(client, rules):
    able = client.get("/api/rules", params={"rules": rules}).json()["agents"]
    assert "heuristic" in able and "teammate" not in able
    for agent in client.get("/api/options").json()["agents"]:
        reply = ask_for_game(client, rules, agent["name"], adviser="simple")
        assert reply.is_success == (agent["name"] in able)


def test_advice_holds_up_no_other_request(client, monkeypatch):
    opened, consult = [], routes.consult

    def while_a_game_is_opened(*asked):
        opened.append(pool.submit(ask_for_game, client).result(timeout=60).status_code)
        return consult(*asked)

    monkeypatch.setattr(routes, "consult", while_a_game_is_opened)
    told = {"rules": "standard", "hand": "JH JD AH 9H AS", "upcard": "QH", "adviser": QUICK}
    with ThreadPoolExecutor(1) as pool:
        assert client.get("/api/advice", params=told).json()["best"] == "hearts"
    assert opened == [201]


def test_a_card_that_has_not_been_told_is_not_shown(client):
    for rules in "standard", "two_player":
        reply = client.get("/api/position", params={"rules": rules, "hand": "9S", "moves": ""})
        assert re.findall(r'"([AKQJT987][CDHS])"', json.dumps(reply.json()["scene"])) == ["9S"]


def test_an_agents_failure_reaches_the_terminal_and_not_the_page(tmp_path, capsys):
    (tmp_path / "bad.py").write_text("class Bad:\n    def act(self, view): raise KeyError(view)")
    client = client_of(name := f"{tmp_path / 'bad.py'}:Bad")
    path = open_game(client, own=name, others=name)
    reply = client.post(f"{path}/advance", json={"step": 0})
    assert reply.status_code == 500 and "hand" not in reply.text
    assert "raised KeyError" in capsys.readouterr().err


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "table.example"},
        {"Host": "localhost.example:8000"},
        {"Origin": "http://table.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(client, headers):
    assert client.get("/api/options").status_code == 200
    assert client.get("/api/options", headers=headers).status_code == 403


def test_a_large_request_is_refused(client):
    assert client.post("/api/games", content=b" " * 20_000).status_code == 413


def test_open_games_are_capped_and_an_idle_one_gives_way(client, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_GAMES", 2)
    first, second = open_game(client), open_game(client)
    assert ask_for_game(client).status_code == 429
    client.get(first)
    monkeypatch.setattr(lobby, "IDLE_SECONDS", 0)
    assert ask_for_game(client).status_code == 201
    assert (client.get(first).status_code, client.get(second).status_code) == (200, 404)


def test_each_hand_is_saved_as_it_ends_and_no_game_takes_anothers_file(tmp_path):
    app = make_app(lobby.Lobby([QUICK], Rules.preset("standard"), 0, tmp_path / "games"))
    with TestClient(app, base_url="http://127.0.0.1:8000") as client:
        for path, hands in (open_game(client), 2), (open_game(client), 1):
            state = client.get(path).json()
            assert state["saved"] is None
            while state["hands_finished"] < hands:
                state = step(client, path, state)
            assert Path(state["saved"]).read_text() == client.get(f"{path}/record.jsonl").text
    assert sorted(len(read_line(f.read_text()).hands) for f in tmp_path.glob("games/*")) == [1, 2]
