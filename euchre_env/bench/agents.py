"""How long the shipped agents take over one decision, and over judging a match."""

import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from timeit import timeit

from euchre_env.agents.base import Agent
from euchre_env.agents.loading import make_agent
from euchre_env.arena.evaluation import evaluate
from euchre_env.bench.timing import Figure, Stopwatch, Trial
from euchre_env.engine import Action, Game, View, ViewBatch
from euchre_env.engine.rules import PRESETS
from euchre_env.records.storage import read_games
from euchre_env.review import judge
from euchre_env.review.advice import advise

_ANSWERS_FIRST_MOVE = """
import json, sys
for line in sys.stdin:
    if view := json.loads(line).get("view"):
        print(json.dumps({"action": view["legal_actions"][0]}), flush=True)
"""
_HANDS = 20
_STRIDE = 7  # through the decisions, so that a short trial meets every stage of a hand


def decisions(watch: Stopwatch) -> Iterator[Figure]:
    """One call of `act` at a time, averaged over the choices that `pretrained` meets."""
    for preset in PRESETS:
        views = list(_choices(preset))
        for name in ("pretrained", "search"):
            yield watch.compare(f"{name} on {preset}", "ms", _acting(watch, name, preset, views))


def advice(watch: Stopwatch) -> Iterator[Figure]:
    """The slowest answer among the first 8 choices that `pretrained` meets."""
    for preset in PRESETS:
        views = list(itertools.islice(_choices(preset), 8))
        advise(views[0], "search:samples=1")

        def slowest(views: list[View] = views) -> float:
            return max(timeit(partial(advise, view), number=1) for view in views)

        yield watch.compare(f"advice on {preset}", "s", slowest)


def program(watch: Stopwatch) -> Iterator[Figure]:
    """This process's own CPU time for a move, which leaves out the program's."""
    command, views = [sys.executable, "-c", _ANSWERS_FIRST_MOVE], list(_choices("standard"))
    with closing(make_agent("program", "standard", command=command)) as agent:

        def trial() -> float:
            unread, started = ViewBatch.of(views * 5), time.process_time()
            agent.act_batch(unread)
            return 1000 * (time.process_time() - started) / len(unread)

        trial()
        yield watch.compare("a program's move, our side", "ms", trial)


def review(watch: Stopwatch) -> Iterator[Figure]:
    """Each trial judges another match between four `heuristic`s."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matches.jsonl")
        evaluate("heuristic", "heuristic", "standard", matches=watch.repeats, save=path)
        matches = list({record.title: record for record in read_games(path)}.values())
    judge.review(matches[0], samples=1)

    def trial() -> float:
        started = time.perf_counter()
        judge.review(matches.pop())
        return time.perf_counter() - started

    yield watch.compare("review of a match", "s", trial)


def waiting(watch: Stopwatch) -> Iterator[Figure]:
    """Whole evaluations of an agent that waits 50 ms for every move."""

    def rate(in_flight: int, deals: int) -> float:
        started = time.perf_counter()
        result = evaluate(_Waits, "heuristic", "standard", deals=deals, concurrency=in_flight)
        return result.agents[0].decisions / (time.perf_counter() - started)

    rate(1, 1)
    many, one = partial(rate, 32, 320), partial(rate, 1, 4)
    yield watch.compare("32 games in flight", "moves/s", many, "one at a time", one)


def aivat(watch: Stopwatch) -> Iterator[Figure]:
    """The time is nearly all the estimator's, as these agents take microseconds."""

    def measure() -> int:
        return evaluate("simple", "heuristic", "standard", deals=200, estimator="aivat").deals

    rate = watch.rate(measure)
    yield watch.compare("aivat for simple against heuristic", "ms a deal", lambda: 1000 / rate())


class _Waits(Agent):
    def act(self, view: View) -> Action:
        time.sleep(0.05)
        return view.legal_actions[0]


def _acting(watch: Stopwatch, name: str, preset: str, views: list[View]) -> Trial:
    agent = make_agent(name, preset, seed=0)
    agent.analyse(views[0])  # the first search works out the match's odds
    order = itertools.cycle([view for start in range(_STRIDE) for view in views[start::_STRIDE]])

    def one_decision() -> int:
        agent.act(next(order))
        return 1

    rate = watch.rate(one_decision)
    return lambda: 1000 / rate()


def _choices(preset: str) -> Iterator[View]:
    agent = make_agent("pretrained", preset)
    for seed in range(_HANDS):
        game = Game(preset, seed)
        while not game.hand_over:
            view = game.view(game.seat)
            if len(view.legal_actions) > 1:
                yield view
            game.play(agent.act(view))
