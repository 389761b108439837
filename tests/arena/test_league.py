"""A league of other people's agents."""

import csv
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from euchre_env import EuchreError, View
from euchre_env.agents import Agent, make_agent
from euchre_env.arena import AgentError, evaluate, run_league, run_suite
from euchre_env.records import read_games, replay

pytestmark = [
    pytest.mark.usefixtures("in_an_empty_folder"),
    pytest.mark.filterwarnings("ignore:.*was withdrawn"),
]

ENTRANT = """
import os, pathlib, time
from euchre_env.agents import make_agent
HERE = pathlib.Path(__file__).parent
{on_import}
class MyAgent:
    def __init__(self, rules):
        {on_start}
        self.rules, self.inner = rules, None

    def act(self, view):
        {on_move}
        self.inner = self.inner or make_agent(open({weights}).read(), self.rules, 0)
        return self.inner.act(view)
"""
IN_PLAY = "if view.phase == 'play' and len(view.hand) == 3 and view.seat == view.dealer: "


def entrant(name, plays="simple", on_import="", on_start="", on_move="", weights="HERE / 'w.pt'"):
    Path(name).mkdir(exist_ok=True)
    Path(name, "w.pt").write_text(plays)
    parts = {"on_import": on_import, "on_start": on_start, "on_move": on_move, "weights": weights}
    Path(name, "agent.py").write_text(ENTRANT.format(**parts))
    return f"{name}={name}/agent.py:MyAgent"


def league(*entrants, **options):
    return run_league(entrants, "standard", **{"deals": 6} | options)


def ratings(standings):
    return {row["agent"]: row["rating"] for row in standings["ratings"]}


@pytest.mark.parametrize(
    ("fault", "words", "options"),
    [
        ({"on_move": IN_PLAY + "1 / 0"}, "ZeroDivisionError.*It was seat", {}),
        ({"on_move": IN_PLAY + "return 'pass'"}, "illegal.*It was seat", {}),
        ({"on_move": IN_PLAY + "time.sleep(1000)"}, "longer.*It was seat", {"move_timeout": 2}),
        ({"on_import": "import no_such_module"}, "no_such_module", {}),
        ({"on_start": "open('missing.pt')"}, "missing.pt", {}),
    ],
    ids=["raises", "illegal", "hangs", "import", "constructor"],
)
def test_an_entrant_that_fails_is_withdrawn_and_the_rest_are_rated(fault, words, options):
    with pytest.warns(UserWarning, match="bad was withdrawn"):
        standings = league("random", entrant("bad", **fault), "heuristic", "simple", **options)
    (withdrawn,) = standings["withdrawn"]
    assert withdrawn["agent"] == "bad" and re.search(words, withdrawn["reason"], re.DOTALL)
    assert standings["complete"] and ratings(standings) == ratings(
        league("simple", "heuristic", "random")
    )


def test_a_misspelt_entrant_is_refused_before_any_play():
    with pytest.raises(EuchreError, match="Did you mean 'simple'"):
        league("random", "simpel", out="out")
    assert not [*Path("out/pairings").iterdir()]


@pytest.mark.parametrize(
    ("misdeed", "options", "counted"),
    [
        ("return 'pass'", {"on_illegal": "random"}, "illegal_moves"),
        ("1 / 0", {"on_error": "random"}, "errors"),
        ("time.sleep(1000)", {"on_error": "random", "move_timeout": 0.3}, "errors"),
        (
            "time.sleep(0.4)",
            {"on_error": "random", "move_timeout": 0.3, "concurrency": 4},
            "errors",
        ),
    ],
)
def test_a_fault_can_be_forgiven_and_is_then_counted(misdeed, options, counted):
    standings = league(
        entrant("bad", on_move=IN_PLAY + misdeed), "random", deals=2, cross_play=False, **options
    )
    (bad,) = (row for row in standings["entrants"] if row["agent"] == "bad")
    assert not standings["withdrawn"] and bad[counted] == bad["errors"] + bad["illegal_moves"] > 0


class FailsOnSome(Agent):
    keeps_memory = False

    def act_batch(self, views):
        if views.action_mask()[:, 0].any():
            raise KeyError("the ace of clubs")
        return (views.action_mask() * views.random(39)).argmax(1)

    def end_hand(self, view):
        assert view.maker != view.seat


def test_in_a_batch_only_the_games_that_fail_pay_for_it():
    few, many = (evaluate(FailsOnSome, deals=n, on_error="random") for n in (9, 40))
    assert (few.by_deal == many.by_deal[:9]).all() and "calls failed" in str(many)
    assert 0 < many.agents[0].errors < many.agents[0].decisions / 3
    with pytest.raises(AgentError, match=r"KeyError|AssertionError"):
        evaluate(FailsOnSome, deals=9, on_illegal="random")
    (first, *_) = run_suite(FailsOnSome, share=0.001, on_error="random")["results"][2:]
    assert first["agents"][0]["errors"] > 0


def test_a_program_that_ends_is_started_again_if_that_is_forgiven():
    Path("bot.py").write_text(
        "import json, sys\n"
        "for view in (m['view'] for m in map(json.loads, sys.stdin) if m['type'] == 'act'):\n"
        "    if len(view['hand']) == 1: break\n"
        "    print(json.dumps({'action': view['legal_actions'][0]}), flush=True)\n"
    )
    result = evaluate(f"program:command={sys.executable} -S bot.py", deals=2, on_error="random")
    assert 0 < result.agents[0].errors <= 8


@pytest.mark.parametrize("when", ["on_import", "on_start", "on_move"])
@pytest.mark.slow
def test_entrants_that_change_folder_each_play_with_their_own_weights(when):
    moving, home = {when: "os.chdir(HERE)", "weights": "'w.pt'"}, Path.cwd()
    pair = entrant("a", "counter", **moving), entrant("b", "simple", **moving)
    Path("w.pt").write_text("random")
    standings = league(*pair, "random", deals=10, out="out")
    truth = league("a=counter", "b=simple", "random", deals=10)
    assert standings["results"] == truth["results"] and Path.cwd() == home
    assert sorted(path.name for path in Path("a").iterdir()) == ["agent.py", "w.pt"]
    entrant("c", **moving | {when: "os.chdir(HERE); time.sleep(0.1)"})  # so that calls overlap
    with pytest.raises(EuchreError, match="cannot play in threads"):
        evaluate("c/agent.py:MyAgent", deals=4, concurrency=4)
    assert Path.cwd() == home


def test_an_agent_that_changed_folder_keeps_it_wherever_it_sits():
    entrant("a", on_import="os.chdir(HERE)", weights="'w.pt'")
    for agent in make_agent("a/agent.py:MyAgent"), {"a/agent.py:MyAgent": 1}:
        assert not evaluate(agent, "simple", deals=4).by_deal.any()


def test_only_the_pairings_of_a_new_or_mended_entrant_are_played():
    def play(*entrants):
        before = set(Path("out").glob("pairings/*/deals"))
        standings = league(*entrants, out="out", cross_play=False)
        assert standings["results"] == league(*entrants, cross_play=False)["results"]
        return len(set(Path("out").glob("pairings/*/deals")) - before), ratings(standings)

    a, b, c = entrant("a"), entrant("b", "heuristic"), entrant("c", "counter")
    assert [play(*names)[0] for names in [(b, c), (a, c, b), (c, a)]] == [1, 2, 0]
    assert play(a, b, c.replace("c=", "0="))[0] == 0
    entrant("a", on_move="pass")
    new, before = play(a, b, c)
    entrant("a", "random", on_move="pass")  # only its weights
    assert new == 2 and play(a, b, c)[1]["a"] < before["a"]
    assert len([*Path("out/superseded-1").iterdir()]) == 2


def test_a_league_that_was_killed_as_it_made_its_folders_resumes():
    expected = league("simple", "random", out="out")["results"]
    for pairing in Path("out/pairings").iterdir():
        shutil.rmtree(pairing / "deals")
        (pairing / "result.json").unlink()
        (pairing / "evaluation.json").rename(pairing / ".partial-evaluation.json")
    assert league("simple", "random", out="out")["results"] == expected
    shutil.rmtree("out/pairings")
    assert league("simple", "random", out="out")["results"] == expected


@pytest.mark.parametrize("options", [{}, {"concurrency": 2}])
def test_each_entrant_prints_to_its_own_log(options, capsys):
    talkers = [entrant(name, on_move=f"print({name!r})") for name in "ab"]
    standings = league(*talkers, "simple", deals=2, out="out", **options)
    moves = {row["agent"]: row["decisions"] for row in standings["entrants"]}
    logs = {path.stem: path.read_text().split() for path in Path("out/logs").iterdir()}
    assert logs == {name: [name] * moves[name] for name in "ab"} and not capsys.readouterr().out


def test_places_that_cannot_be_told_apart_are_ties():
    agents = {"first": "heuristic", "twin": "simple", "other twin": "simple", "last": "random"}
    standings = run_league(agents, "standard", deals=300)
    assert [row["places"] for row in standings["entrants"]] == [[1, 1], [2, 3], [2, 3], [4, 4]]
    cells = {(row["agent"], row["partner"]): row for row in standings["cross_play"]}
    own = [cells[name, name]["points_per_hand"] for name in ("first", "last")]
    pair = cells["last", "first"]
    assert pair["synergy"] == pytest.approx(pair["points_per_hand"] - sum(own) / 2)
    assert cells["twin", "other twin"]["synergy"] == cells["last", "last"]["synergy"] == 0


@pytest.mark.parametrize(
    ("rules", "size"), [("four_player", {"deals": 30}), ("cutthroat", {"matches": 3})]
)
def test_hands_won_are_those_in_which_the_team_scored_most(rules, size):
    result, won = evaluate("heuristic", "simple", rules, save="g.jsonl", **size), []
    for record in read_games("g.jsonl"):
        team = record.players.index("heuristic") % record.rules.teams
        won += [0 < hand.points[team] == max(hand.points) for hand in replay(record).hands]
    assert result.hands_won == pytest.approx(sum(won) / len(won)) and result.hands_won_ci95 > 0


@pytest.mark.slow
def test_a_report_is_replaced_only_by_a_whole_one_and_shows_where_points_went(cli, monkeypatch):
    def run(*more):
        options = "--rules", "standard", "--deals", 10, "--workers", 1, "--out", "out"
        return cli("league", entrant("a", "random"), "heuristic", *more, *options)

    assert run("--breakdown")[0] == 0
    standings, page = json.loads(Path("out/league.json").read_text()), Path("out/report.html")
    worst = standings["entrants"][1]["breakdown"]["costliest"][0]
    Path("worst.jsonl").write_text(json.dumps(worst["position"]))
    game = replay(*read_games("worst.jsonl")).hands[0].positions[-1]
    assert game.view(game.seat) == View.from_json(worst["view"])
    assert 'class="card' in page.read_text() and "import Game" not in page.read_text()

    status, out = run(entrant("b", on_move="1 / 0"), "--no-cross-play")
    assert "b was withdrawn" in status and "heuristic" in out
    assert "Withdrawn: b" in page.read_text() and not Path("out/cross_play.csv").exists()

    def interrupted(evaluation, *arguments):
        if "zz" in evaluation.job.names:
            raise KeyboardInterrupt
        return play(evaluation, *arguments)

    from euchre_env.arena.evaluation import Evaluation

    play, before = Evaluation.run, page.read_bytes()
    monkeypatch.setattr(Evaluation, "run", interrupted)
    run("z=random", "--no-cross-play")
    assert page.read_bytes() != before
    before, (status, out) = page.read_bytes(), run("z=random", "zz=counter")
    assert status == 130 and "Stopped early" in out and page.read_bytes() == before


@pytest.mark.slow
def test_any_names_stay_text_and_many_fit_80_columns(cli):
    odd = "a\r=1+1", "b\n\x1b[31m", "caf\udce9", "a very long name, " * 9
    entrants = [f"{name.replace('=', '@')}=simple" for name in (*odd, *"efgh")]
    status, out = cli("league", *entrants, "--deals", 200, "--workers", 1, "--no-cross-play")
    page = Path("league-1/report.html").read_bytes().decode()
    assert status == 0 and not re.search("[\r\x1b]", out + page) and "caf\\udce9" in page
    assert max(map(len, out.splitlines())) <= 80
    assert out.count("±") == len(re.findall(r"[+-]\d\.\d{3} ± \d\.\d{3}", out)) == 8 + 8 * 7
    with Path("league-1/results.csv").open(newline="") as file:
        assert len([*csv.reader(file)]) == 1 + 8 * 7
