"""A deal's result depends on the agents, the rules and the seed, and on nothing else."""

import asyncio
import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from shutil import copytree

import numpy as np
import pytest
import torch

from euchre_env import EuchreError, GameBatch
from euchre_env.agents import Agent, make_agent
from euchre_env.arena import AgentError, evaluate, run_suite
from euchre_env.arena.suites import SUITES
from euchre_env.learn import best_response
from euchre_env.records import read_games
from euchre_env.support.files import hold

from helpers import ROOT

pytestmark = [
    pytest.mark.usefixtures("in_an_empty_folder"),
    pytest.mark.filterwarnings("ignore:.*(changes as it plays|not concurrent)"),
]
ASKED, DICE = [], random.Random()


def pick(views, numbers):
    return (views.action_mask() * numbers).argmax(1)


class Learns(Agent):
    moves = 0

    def act(self, view):
        self.moves += 1
        return view.legal_actions[self.moves % len(view.legal_actions)]


class Forgetful(Agent):
    keeps_memory = False

    def act(self, view):
        ASKED.append(view)
        return view.legal_actions[self.rng.integers(len(view.legal_actions))]


class HasAHelper:
    keeps_memory = False

    def __init__(self, seed):
        self.helper = type("Helper", (), {})()
        self.helper.dice = random.Random(seed)

    def act(self, view):
        return self.helper.dice.choice(view.legal_actions)


class UsesGlobals:
    def __init__(self):
        self.bias = int(torch.randint(5, ()))

    def act(self, view):
        draws = random.randrange(9) + np.random.randint(9) + int(torch.randint(9, ()))
        return view.legal_actions[(draws + self.bias) % len(view.legal_actions)]


class Batched(Agent):
    def act_batch(self, views):
        ASKED.append(views)
        return pick(views, views.random(39))


class BatchedWithItsRng(Agent):
    keeps_memory = False

    def act_batch(self, views):
        return pick(views, self.rng.random((len(views), 39)))


class BatchedWithTorch(Agent):
    keeps_memory = False

    def act_batch(self, views):
        return pick(views, torch.rand(len(views), 39).numpy())


class BatchedAndLearns(Agent):
    seen = 0

    def act_batch(self, views):
        self.seen += len(views)
        return pick(views, 1 + np.roll(np.arange(39), self.seen))


BOT = """
import json, random, sys
for message in map(json.loads, sys.stdin):
    print(message["type"], file=open("messages.log", "a"))
    if message["type"] == "start":
        dice = random.Random(message["seed"])
    if message["type"] == "act":
        own = random.Random(message["seed"]) if sys.argv[1:] else dice
        print(json.dumps({"action": own.choice(message["view"]["legal_actions"])}), flush=True)
"""
PROGRAM = f"program:command={sys.executable} -S bot.py"
AGENTS = [
    *("random", "pretrained:sample=true", "habits:careless=3", "pimc:deals=2"),
    "{random: 1, 'pimc:deals=1': 1}",
    *(Learns, Forgetful, HasAHelper, UsesGlobals),
    *(Batched, BatchedWithItsRng, BatchedWithTorch, BatchedAndLearns),
    *(PROGRAM, f"{PROGRAM} seeded,memory=false"),
]


@pytest.fixture(autouse=True)
def bot(in_an_empty_folder):
    Path("bot.py").write_text(BOT)
    ASKED.clear()


@pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: getattr(agent, "__name__", agent)[-24:])
def test_a_deal_scores_the_same_in_any_sample_and_with_a_folder(agent):
    def play(deals, **options):
        return evaluate(agent, "random", "standard", deals=deals, **options)

    whole, few = play(26), play(5, out="kept")
    assert len(set(whole.by_deal)) > 3 and np.array_equal(few.by_deal, whole.by_deal[:5])
    resumed, cut = play(26, out="kept"), play(5, out="kept")
    for first, second in (whole, resumed), (few, cut):
        assert np.array_equal(first.by_deal, second.by_deal)
        assert first.agents[0].by_position == second.agents[0].by_position
        assert first.agents[0].decisions == second.agents[0].decisions


@pytest.mark.parametrize("agent", ["random", Learns, Forgetful, BatchedWithItsRng])
@pytest.mark.slow
def test_a_match_scores_the_same_wherever_it_is_played(agent):
    with ThreadPoolExecutor(2) as pool:
        here, *others = (
            evaluate(agent, "random", "standard:target=3", matches=20, **where).points_by_deal
            for where in ({}, {"concurrency": 3}, {"executor": pool})
        )
    assert all(np.array_equal(here, other) for other in others)


def test_a_sequential_test_stops_at_the_same_deal_under_any_cap():
    results = [
        evaluate("heuristic", "random", deals=cap, until_significant=True, out=out)
        for cap, out in [(1000, None), (10**7, None), (10**7, "kept"), (1000, "kept")]
    ]
    assert len({(result.deals, result.points) for result in results}) == 1
    assert results[0].deals < 200 and len([*Path("kept/deals").iterdir()]) == 1


def test_batches_stay_whole_unless_the_agent_changes_and_then_it_is_told(recwarn):
    evaluate(Batched, "simple", deals=64)
    assert max(map(len, ASKED)) > 10 and not recwarn.list
    with pytest.warns(UserWarning, match=r"ItsRng changes as it plays.*views\.random"):
        evaluate(BatchedWithItsRng, "simple", deals=4)


def test_views_draw_new_uniform_numbers_each_time():
    draws = []

    class Twice(Agent):
        keeps_memory = False

        def act_batch(self, views):
            draws.append(np.column_stack([views.random(), views.random(2)]))
            return views.action_mask().argmax(1)

    evaluate(Twice, "simple", deals=300)
    numbers = np.concatenate(draws)
    assert len(np.unique(numbers)) == numbers.size and 0 < numbers.min() < numbers.max() < 1
    assert abs(numbers.mean() - 0.5) < 0.01 and abs(np.corrcoef(numbers.T) - np.eye(3)).max() < 0.05
    views = GameBatch.deal("standard", 3, 0).views()
    assert np.array_equal(*(views.random(rng=np.random.default_rng(1)) for _ in range(2)))


def test_only_new_deals_are_played_for_more_deals_for_aivat_and_for_saving():
    evaluate(Batched, "simple", deals=20, out="kept")
    ASKED.clear()
    kept = evaluate(Batched, "simple", deals=21, out="kept", estimator="aivat", save="kept.jsonl")
    assert sum(map(len, ASKED)) < 12 + 2 * 2 * 9  # the check of its first moves, and one deal
    fresh = evaluate(Batched, "simple", deals=21, estimator="aivat", save="fresh.jsonl")
    assert kept.points == fresh.points and read_games("kept.jsonl") == read_games("fresh.jsonl")


def test_beside_strangers_a_batched_agent_or_a_program_lives_for_one_match(monkeypatch):
    instances = []

    class Counted(Batched):
        def __init__(self):
            instances.append(0)

    monkeypatch.setitem(SUITES, "one", ("standard:target=1", SUITES["partners-v2"][1][:1]))
    for agent in Counted, PROGRAM:
        (result,) = run_suite(agent, "one", share=3 / 2500)["results"]
    messages = Path("messages.log").read_text().split()
    assert len(instances) - 1 == messages.count("start") == 3 * result["rotations"]


def test_a_program_lives_for_a_fixed_time_and_hears_of_each_episode():
    result = evaluate(PROGRAM, "simple", "standard:target=3", matches=3)
    messages = Path("messages.log").read_text().split()
    assert (result.lifetime, messages.count("start"), messages.count("new_episode")) == (250, 4, 12)


class Reads(Agent):
    def __init__(self, prompt="weights.bin", log=None):
        self.place, self.log = int(Path(prompt).read_text().split()[0]), log

    def act(self, view):
        if self.log:
            with Path(self.log).open("a") as file:
                file.write(".")
        return view.legal_actions[self.place]


@pytest.mark.parametrize(
    ("file", "option", "edit", "words"),
    [
        ("prompt.txt", ":prompt=prompt.txt", "0 please", "whose data is .*prompt.txt"),
        ("weights.bin", "", "-1", "no longer moves as it did"),
    ],
)
def test_a_folder_refuses_an_agent_whose_files_have_changed(file, option, edit, words):
    Path(file).write_text("0")
    for deals in 2, 3:
        evaluate(f"{__name__}:Reads{option}", deals=deals, out="kept")
    Path(file).write_text(edit)
    with pytest.raises(EuchreError, match=words):
        evaluate(f"{__name__}:Reads{option}", deals=3, out="kept")


def test_a_folder_takes_back_an_agent_that_writes_a_log_or_does_not_repeat_itself():
    class Unseeded:
        def act(self, view):
            return DICE.choice(view.legal_actions)

    Path("weights.bin").write_text("0")
    Path("calls.txt").touch()
    for deals in 1, 2:
        assert evaluate(f"{__name__}:Reads:log=calls.txt", deals=deals, out="logs").complete
    DICE.seed(0)
    assert all(evaluate(Unseeded, deals=deals, out="dice").complete for deals in (1, 2, 3))


def test_a_second_command_touches_nothing_in_a_folder_that_is_in_use():
    evaluate("simple", deals=2, out="kept")
    before = Path("kept/evaluation.json").read_bytes()
    with hold(Path("kept"), "evaluation"), pytest.raises(EuchreError, match="Another evaluation"):
        evaluate("simple", deals=9, out="kept", on_illegal="random")
    assert Path("kept/evaluation.json").read_bytes() == before
    assert evaluate("simple", deals=9, out="kept").deals == 9


def test_a_folder_of_release_3_is_added_to_and_gives_its_games():
    out = copytree(ROOT / "tests/stored/release-3/by-deal", "kept")
    stored = [json.loads(Path(out, f"deals/{n}.json").read_text()) for n in range(3)]
    result = evaluate(
        "pimc:deals=2", "simple", "standard", deals=5, seed=3, out=out, save="g.jsonl"
    )
    assert result.by_deal[:3].tolist() == [piece["points"][0] for piece in stored]
    assert Path("g.jsonl").read_text().startswith("".join(g for p in stored for g in p["games"]))
    assert sorted(path.name for path in Path(out).glob("deals/*.npz")) == ["3.npz", "4.npz"]


class Waits(Agent):
    keeps_memory = False

    async def act_batch(self, views):
        await asyncio.sleep(0)
        return views.action_mask().argmax(1)


def test_a_coroutine_plays_wherever_it_sits_and_may_fail():
    class Holds(Agent):
        def __init__(self, rules):
            self.inner = make_agent({Waits: 1}, rules)

        async def act(self, view):
            return self.inner.act(view)

    class Exits:
        async def act(self, view):
            sys.exit(3)

    with pytest.raises(AgentError, match="Exits raised SystemExit: 3"):
        evaluate(Exits, deals=1)
    results = [evaluate(agent, deals=5).by_deal for agent in (Waits, {Waits: 1}, Holds)]
    assert results[0].any() and all(np.array_equal(results[0], each) for each in results)


class Hangs:
    def act(self, view):
        time.sleep(1000)


@pytest.mark.parametrize("rules", ["tiny", "standard"])
@pytest.mark.slow
def test_exploit_gives_up_on_an_agent_that_hangs(rules):
    with pytest.raises(AgentError, match=r"Hangs .*took longer than the 0\.6 s"):
        best_response(f"{__file__}:Hangs", rules, minutes=0.01, quiet=True)
