"""A language model in a seat, against a stand-in server on the loopback address."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import given

from euchre_env import Action, EuchreError, Rules
from euchre_env.agents import make_agent
from euchre_env.agents.external.llm import FAULTS, move_in
from euchre_env.arena import AgentError, evaluate, position

from helpers import HOUSE_RULES, any_rules

KEY, TRICKLE = "sk-not-a-real-key-123", object()
VIEW = position("standard", "JH AH 9C KS QS", "TH", moves="hearts partner")


def completion(content, ending="stop", **more):
    choice = {"message": {"content": content, **more}, "finish_reason": ending}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 3}}


class StandIn(BaseHTTPRequestHandler):
    """It gives the answers in its server's `script`, and then the first legal move."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(dict(self.headers))
        legal = request["messages"][0]["content"].partition("Legal actions: ")[2].split()
        answer = self.server.script.pop(0) if self.server.script else f"Hmm.\nMove: {legal[0]}"
        if not all(message["content"] for message in request["messages"]):
            answer = 400
        if "response_format" in request:
            schema = request["response_format"]["json_schema"]["schema"]
            answer = json.dumps({"move": schema["properties"]["move"]["enum"][0]}, indent=1)
        body = {"error": {"message": f"No good: {self.headers['Authorization']}"}}
        if isinstance(answer, str):
            answer = completion(answer, "length" if answer.endswith("...") else "stop")
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        with suppress(OSError):
            while answer is TRICKLE:
                self.wfile.write(b" ")
                time.sleep(0.02)
            self.wfile.write(json.dumps(body if isinstance(answer, int) else answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(in_an_empty_folder, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.script, server.requests, server.headers = [], [], []
        server.agent = f"llm:model=small,base_url=http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class First:
    def act(self, view):
        return view.legal_actions[0]


def test_an_answer_that_is_cut_off_is_no_move_and_the_folder_takes_the_advice(server):
    server.script += ["I might pass, go alone, or..."] * 6
    with pytest.raises(EuchreError, match="raise max_tokens"):
        evaluate(server.agent, "simple", "standard", deals=2, out="kept")
    result = evaluate(server.agent, "simple", "standard", deals=2, out="kept", on_illegal="random")
    assert result.agents[0].usage["cut_off"] == 3
    with pytest.raises(EuchreError, match="on_illegal is random"):
        evaluate(server.agent, "simple", "standard", deals=2, out="kept")


def test_a_model_plays_and_the_report_counts_what_that_took(server):
    server.script += [429, "I fold.", 503]
    result = evaluate(server.agent, "simple", "standard", deals=3, out="kept")
    assert (
        result.by_deal.tolist() == evaluate(First, "simple", "standard", deals=3).by_deal.tolist()
    )
    agent, calls = result.agents[0], len(server.requests) - 2
    assert agent.usage == {
        **{"calls": calls, "prompt_tokens": 100 * calls, "completion_tokens": 3 * calls},
        **{"retries": 2, "illegal_answers": 0, "cut_off": 0, "wrong_form": 1},
    }
    assert agent.decisions == calls - 1 and agent.identity.endswith("prompt=v2")
    prompts = [request["messages"][0]["content"] for request in server.requests]
    assert all(Rules.parse("standard").describe() in prompt for prompt in prompts)
    assert all(len(p.partition("Legal actions: ")[2].splitlines()[0]) > 2 for p in prompts)
    first = json.loads(Path("kept/transcripts/0.json").read_text())[0]
    assert [message["content"] for message in first["messages"]][1] == "I fold."


def test_an_outage_is_no_illegal_move_and_the_key_reaches_only_the_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script += [f"Your key is {KEY}.", *["Move: pass"] * 40, *[500] * 3]
    with pytest.raises(AgentError, match="gave no answer") as failure:
        agent = f"{server.agent},server_retries=2,key_variable=OPENAI_API_KEY"
        evaluate(agent, deals=20, on_illegal="random", out="kept")
    assert server.headers[0]["authorization"] == f"Bearer {KEY}" and server.script == []
    assert KEY not in str(failure.value) and failure.value.__cause__.__cause__ is None
    files = [path.read_text() for path in Path("kept").rglob("*.json")]
    assert any("[key]" in text for text in files) and not any(KEY in text for text in files)


def test_a_model_is_asked_again_only_so_often(server):
    server.script += ["No."] * 5
    with pytest.raises(AgentError, match="no legal move in 2 answers"):
        evaluate(f"{server.agent},retries=1", deals=1)
    assert [len(request["messages"]) for request in server.requests] == [1, 3]


def test_a_prompt_can_be_replaced_and_its_text_is_part_of_the_identity(server):
    identities = set()
    for words in "Win $5.", "Lose.":
        Path("prompt.txt").write_text(f"\ufeff{words}\r\n$view", encoding="utf-8")
        identities.add(evaluate(f"{server.agent},prompt=prompt.txt", deals=1).agents[0].identity)
        assert server.requests[-1]["messages"][0]["content"].startswith(f"{words}\nEuchre")
    assert len(identities) == 2
    Path("prompt.txt").write_text("Jouez à $view", encoding="cp1252")
    with pytest.raises(EuchreError, match=r"prompt\.txt is not Unicode"):
        make_agent(f"{server.agent},prompt=prompt.txt")
    Path("prompt.txt").write_text("Play.")
    with pytest.raises(EuchreError, match=r"needs \$view"):
        make_agent(f"{server.agent},prompt=prompt.txt")


def test_there_is_no_default_server():
    with pytest.raises(EuchreError, match="base_url"):
        make_agent("llm:model=small")


@pytest.mark.parametrize(
    ("answer", "move"),
    [
        ("Move: JH\nWhy this move: it draws trump, so AH wins later.", "JH"),
        ("**Move:** PASS", "pass"),
        ("They are weak. Move: `hearts`.", "hearts"),
        ("### Final move:\r\n\r\n10♥", "TH"),
        ("- move: The Ten of Hearts", "TH"),
        ("Move: JH (jack of hearts)", "JH"),
        ("Move: J of hearts\nSo:\nMove: jh", "JH"),
        ("<think>Move: AS</think>9 clubs", "9C"),
        ("Move: AS, or not.</think>\nMove: KS", "KS"),
        ('{"move": "alone"}', "alone"),
        ("as", "AS"),
        ("Move: the right bower\nThat keeps 9C for last.", None),
        ("Move: not going alone", None),
        ("I'll pass, since my hearts are too weak.", None),
        ("I could write Move: 9C, but wait", None),
        ("Move: JH or AH", None),
        ("Move: JH (not AH)", None),
        ("Move: JH\nNo.\nMove: AH", None),
        ("~~Move: JH~~ The ace is better.", None),
        ("Move: D", None),
        ("<think>Move: pass", None),
        ("", None),
    ],
)
def test_a_move_is_read_only_where_exactly_one_is_stated(answer, move):
    assert move_in(answer) == (move and Action.parse(move))


@pytest.mark.parametrize(
    ("answer", "fault", "words"),
    [
        *((completion("Move: 9C", end), "cut_off", "cut off") for end in ("length", "abort")),
        *(
            (completion("Move: 9C", end), "cut_off", "cut off")
            for end in ("content_filter", "error")
        ),
        (completion("I like 9C."), "wrong_form", "exactly one move"),
        (completion(None, refusal="No."), "wrong_form", "exactly one move"),
        (completion("Move: AS"), "illegal_answers", "not legal"),
    ],
)
def test_anything_else_is_asked_again_and_told_what_was_wrong(server, answer, fault, words):
    server.script += [answer, "Move: KS"]
    agent = make_agent(server.agent, "standard")
    assert agent.act(VIEW) == Action.KS and words in server.requests[1]["messages"][2]["content"]
    assert [name for name in FAULTS if agent.usage[name]] == [fault]


def test_parts_are_read_and_reasoning_is_kept_but_not_sent_back(server):
    parts = [{"type": "thinking", "thinking": "Move: AH"}, {"type": "text", "text": "Move: JH"}]
    asides = {"reasoning": "a", "reasoning_content": "b", "refusal": "c"}
    server.script += [completion("", **asides), completion(parts)]
    agent = make_agent(server.agent, "standard")
    assert agent.act(VIEW) == Action.JH
    assert asides.items() < agent.transcript[0]["messages"][1].items()
    assert all(each.keys() == {"role", "content"} for each in server.requests[1]["messages"])


def test_another_server_gets_only_the_key_and_the_fields_that_are_named(server, monkeypatch):
    for name in "API_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Mine: private\nAuthorization: private")
    monkeypatch.setenv("THEIRS", KEY)
    more = 'key_variable=THEIRS,seed=4,reasoning_effort=low,stop=(["a", "b"])'
    for agent in server.agent, f"{server.agent},{more}":
        make_agent(agent, "standard", seed=1).act(VIEW)
    assert "private" not in str(server.headers) and "authorization" not in server.headers[0]
    assert server.headers[1]["authorization"] == f"Bearer {KEY}"
    plain, full = ({k: v for k, v in each.items() if k != "messages"} for each in server.requests)
    assert plain == {"model": "small"}
    assert full == plain | {"seed": 4, "reasoning_effort": "low", "stop": ["a", "b"]}


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("retires=1", "mean 'retries'"),
        ("api_key=1", "key_variable"),
        ("key_variable=X_", "not set"),
    ],
)
def test_an_option_that_would_go_astray_is_refused(server, option, words):
    with pytest.raises(EuchreError, match=words):
        make_agent(f"{server.agent},{option}")


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ({"error": {"message": "The provider is down"}}, "The provider is down"),
        ({"choices": [{"error": "Overloaded", "message": {"content": "Move: JH"}}]}, "Overloaded"),
        (TRICKLE, "none was finished in 1 s"),
    ],
)
@pytest.mark.slow
def test_a_failure_inside_a_200_is_retried_and_then_stops_the_play(server, failure, words):
    server.script += [failure] * 2
    agent = f"{server.agent},server_retries=1" + ",timeout=1" * (failure is TRICKLE)
    with pytest.raises(AgentError, match=words):
        evaluate(agent, deals=1, on_illegal="random")
    assert len(server.requests) == 2


def test_structured_output_offers_the_legal_moves(server):
    result = evaluate(f"{server.agent},structured=true", "simple", deals=2)
    assert result.by_deal.tolist() == evaluate(First, "simple", deals=2).by_deal.tolist()
    assert result.agents[0].usage["calls"] == result.agents[0].decisions


@given(any_rules)
def test_any_house_rule_that_can_change_a_hand_changes_the_description(rules):
    for keyword, values in HOUSE_RULES.items():
        try:
            other = Rules.parse(rules, **{keyword: values[-1]})
        except EuchreError:
            continue
        never_paid = keyword.endswith(("euchred_points", "defence_points")) and (
            max(getattr(rules, keyword), values[-1]) <= rules.euchre_points
        )
        assert (other.describe() == rules.describe()) == (other == rules or never_paid)
