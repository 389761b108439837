"""Agents that wait: many games in flight, and no deal paid for twice."""

import asyncio
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from euchre_env import EuchreError
from euchre_env.agents import Agent
from euchre_env.arena import AgentError, evaluate, run_league, run_suite
from euchre_env.records import read_games

from helpers import children, wait_until

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


class Dice(Agent):
    def act(self, view):
        return view.legal_actions[self.rng.integers(len(view.legal_actions))]


class AsyncDice(Agent):
    async def act(self, view):
        await asyncio.sleep(0)
        return Dice.act(self, view)


class Metered(Dice):
    """It notes each hand that it finishes, and fails once a file says that it has had enough."""

    def act(self, view):
        if Path("limit").exists() and hands_paid() >= int(Path("limit").read_text()):
            raise ConnectionError("an outage")
        return super().act(view)

    def end_hand(self, view):
        with Path("paid.log").open("a") as log:
            log.write("." * (view.seat < 2))


def hands_paid():
    return len(Path("paid.log").read_text()) if Path("paid.log").exists() else 0


def test_the_result_is_the_same_at_any_concurrency_and_for_a_coroutine():
    results = [
        evaluate(agent, "random", deals=12, concurrency=count).by_deal.tolist()
        for agent, count in [(Dice, 1), (Dice, 5), (AsyncDice, 12)]
    ]
    assert results[0] == results[1] == results[2] and len(set(results[0])) > 2


@pytest.mark.parametrize("is_async", [False, True])
def test_that_many_games_are_in_flight(is_async):
    """No first move is answered until six are being waited for."""
    waiting, all_there = set(), threading.Event()

    def arrive(agent):
        waiting.add(agent)
        if len(waiting) == 6:
            all_there.set()

    class Plain(Dice):
        def act(self, view):
            arrive(self)
            assert all_there.wait(60)
            return super().act(view)

    class Async(Dice):
        async def act(self, view):
            arrive(self)
            async with asyncio.timeout(60):
                while not all_there.is_set():
                    await asyncio.sleep(0.01)
            return super().act(view)

    assert evaluate(Async if is_async else Plain, deals=6, concurrency=6).complete


def test_programs_wait_together_and_are_stopped():
    Path("bot.py").write_text(
        "import json, os, sys, time\n"
        "open(f'{os.getpid()}.here', 'w').close()\n"
        "for message in map(json.loads, sys.stdin):\n"
        "    while message['type'] == 'act' and len(os.listdir()) < 4: time.sleep(0.01)\n"
        "    if message['type'] == 'act':\n"
        "        print(json.dumps({'action': message['view']['legal_actions'][0]}), flush=True)\n"
    )
    result = evaluate(
        f"program:command={sys.executable} bot.py,forgets=true", deals=3, concurrency=3
    )
    assert result.complete and children() == []


def test_a_move_that_never_ends_is_reported_from_a_thread():
    released = threading.Event()

    class Stuck:
        def act(self, view):
            released.wait()

    with pytest.raises(AgentError, match=r"took longer than the 0\.2 s"):
        evaluate(Stuck, deals=2, concurrency=2, move_timeout=0.2)
    released.set()


def test_threads_that_take_turns_say_so():
    with ThreadPoolExecutor(2) as pool, pytest.warns(UserWarning, match="not concurrent"):
        evaluate("simple", deals=2, executor=pool)
    with pytest.raises(EuchreError, match="Leave out workers"):
        evaluate("simple", deals=2, workers=2, concurrency=2)


def test_after_an_outage_only_the_rest_is_played_and_more_deals_add_to_it():
    Path("limit").write_text("9")
    with pytest.raises(AgentError, match="an outage") as failure:
        evaluate(Metered, "random", deals=10, out="kept")
    assert failure.value.result.deals == 4
    Path("limit").unlink()
    evaluate(Metered, "random", deals=10, out="kept", concurrency=3)
    assert hands_paid() == 9 + 2 * 6
    more = evaluate(Metered, "random", deals=13, out="kept", save="games.jsonl")
    assert hands_paid() == 9 + 2 * 9 and len([*read_games("games.jsonl")]) == 26
    assert json.loads(Path("kept/result.json").read_text())["deals"] == 13
    assert more.by_deal.tolist() == evaluate(Metered, "random", deals=13, out="b").by_deal.tolist()


@pytest.mark.slow
def test_a_killed_command_plays_only_the_rest(cli):
    agent = f"{__file__}:Metered"
    command = ["eval", agent, "--deals", "300", "--out", "kept", "--concurrency", "4", "--json"]
    environment = {"PYTHONPATH": str(Path(__file__).parents[1]), "HOME": str(Path.home())}
    with subprocess.Popen([sys.executable, "-m", "euchre_env", *command], env=environment) as first:
        wait_until(lambda: hands_paid() > 40)
        first.kill()
    assert hands_paid() < 600 and json.loads(cli(*command)[1])["deals"] == 300
    assert 600 <= hands_paid() <= 600 + 4 * 2 * 2


@pytest.mark.parametrize(
    "change",
    [
        {"agent": "random"},
        {"opponent": "simple"},
        {"seed": 1},
        {"rules": "standard"},
        {"matches": 1},
    ],
)
def test_a_folder_refuses_another_evaluation(change):
    evaluate("simple", deals=2, out="kept")
    before = {path: path.read_bytes() for path in Path("kept").rglob("*.json")}
    size = {} if "matches" in change else {"deals": 2}
    with pytest.raises(EuchreError, match="another evaluation"):
        evaluate(**{"agent": "simple", "out": "kept"} | size | change)
    assert before == {path: path.read_bytes() for path in Path("kept").rglob("*.json")}


def test_a_strangers_folder_and_a_damaged_deal_are_refused():
    evaluate(Dice, deals=2, out="kept")
    with pytest.raises(EuchreError, match="already in use"):
        evaluate(Dice, deals=2, out=".")
    whole = Path("kept/deals/1.npz").read_bytes()
    for data in b"", b"{", whole[:-40], whole[:300] + bytes(20) + whole[320:]:
        Path("kept/deals/1.npz").write_bytes(data)
        with pytest.raises(EuchreError, match=r"1\.npz is damaged\. Remove it"):
            evaluate(Dice, deals=2, out="kept")


def test_suites_and_leagues_keep_their_deals():
    def play():
        league = run_league([Metered, "simple"], deals=2, concurrency=2, out="league")
        suite = run_suite(Metered, share=0.001, concurrency=2, out="suite")
        return league["results"], [result["points_per_hand"] for result in suite["results"]]

    first, paid = play(), hands_paid()
    assert play() == first and hands_paid() == paid > 0


def test_a_saved_game_marks_the_moves_that_were_replaced():
    class Mumbles(Dice):
        def act(self, view):
            return "pardon?" if view.phase == "play" else super().act(view)

    result = evaluate(Mumbles, "simple", "standard", deals=3, on_illegal="random", save="g.jsonl")
    marked = [
        (game.players, hand.moves[place])
        for game in read_games("g.jsonl")
        for hand in game.hands
        for place in hand.replaced
    ]
    assert len(marked) == result.agents[0].illegal_moves > 10
    assert all(move.is_card for _, move in marked)
