"""The engine and its environments. A step is one move, with the next observation and mask."""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

from euchre_env.agents.loading import make_agent
from euchre_env.agents.player import Player
from euchre_env.bench.timing import Figure, Stopwatch, Work
from euchre_env.engine import Array, GameBatch, Rules
from euchre_env.engine.core.state import PLAY
from euchre_env.engine.rules import record_of
from euchre_env.engine.solver.double_dummy import Workspace, count_makers_tricks
from euchre_env.engine.vector import VectorEnv
from euchre_env.envs.aec import env

_FIRST_STEP = (
    "from euchre_env import VectorEnv; envs = VectorEnv('standard', 1024); "
    "envs.step(envs.reset().action_mask.argmax(1))"
)
_DEALS_A_SECOND = 50_000  # only sets the size of a trial
GAMES = 1024
_UNIT = "steps/s"


def vector(watch: Stopwatch) -> Iterator[Figure]:
    """Both sides replay random moves recorded beforehand, so only the environment is timed."""
    theirs = watch.rate(_openspiel_steps()) if find_spec("pyspiel") else None
    yield watch.compare("VectorEnv", _UNIT, watch.rate(vector_steps()), "OpenSpiel", theirs)


def aec(watch: Stopwatch) -> Iterator[Figure]:
    theirs = None
    if find_spec("shimmy") and find_spec("pyspiel"):
        import pyspiel
        from shimmy import OpenSpielCompatibilityV0

        theirs = watch.rate(_aec_loop(OpenSpielCompatibilityV0(pyspiel.load_game("euchre"))))
    ours = watch.rate(_aec_loop(env("standard", "hand")))
    yield watch.compare("AEC loop", _UNIT, ours, "OpenSpiel through Shimmy", theirs)


def vector_steps(preset: str = "standard", games: int = GAMES, steps: int = 200) -> Work:
    envs, agent, moves = VectorEnv(preset, games), make_agent("random", preset, seed=0), []
    envs.reset(seed=0)
    for _ in range(steps):
        moves.append(agent.act_batch(envs.views()))
        envs.step(moves[-1])

    def replay() -> int:
        envs.reset(seed=0)
        for actions in moves:
            envs.step(actions)
        return games * steps

    return replay


def _openspiel_steps(hands: int = 100) -> Work:
    import pyspiel

    game, rng, histories = pyspiel.load_game("euchre"), random.Random(0), []
    for _ in range(hands):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        histories.append(state.history())
    deal = 22  # chance moves: the dealer, 20 cards and the up card

    def replay() -> int:
        for history in histories:
            state = game.new_initial_state()
            for action in history[:deal]:
                state.apply_action(action)
            for action in history[deal:]:
                state.information_state_tensor()
                state.legal_actions_mask()
                state.apply_action(action)
        return sum(len(history) - deal for history in histories)

    return replay


def _aec_loop(table: Any) -> Work:
    rng = random.Random(0)
    table.reset(seed=0)

    def play_hand() -> int:
        moves = 0
        table.reset()
        for _ in table.agent_iter():
            seen, _, terminated, truncated, info = table.last()
            if terminated or truncated:
                table.step(None)
            else:
                mask = seen["action_mask"] if isinstance(seen, dict) else info["action_mask"]
                table.step(int(rng.choice(mask.nonzero()[0])))
                moves += 1
        return moves

    return play_hand


def solver(watch: Stopwatch) -> Iterator[Figure]:
    """The makers' exact tricks from the opening lead. No deal is solved twice."""
    rules = Rules.preset("standard", go_alone=False)
    work, seeds = Workspace.new(), itertools.count()

    def trial() -> float:
        states = _after_bidding(rules, next(seeds), int(_DEALS_A_SECOND * watch.seconds) + 1)
        tricks, started = np.zeros(len(states), np.int64), time.perf_counter()
        count_makers_tricks(record_of(rules), states, work, tricks)
        return len(states) / (time.perf_counter() - started)

    trial()
    yield watch.compare("double-dummy solver", "deals/s", trial)


def _after_bidding(rules: Rules, seed: int, deals: int) -> Array:
    batch, bidder = GameBatch.deal(rules, deals, seed), Player("heuristic", rules, 0)
    while len(rows := np.flatnonzero(batch.states["phase"] < PLAY)):
        bidder.move(batch, rows)
    return batch.states


def startup(watch: Stopwatch) -> Iterator[Figure]:
    def compiling() -> float:
        with tempfile.TemporaryDirectory() as empty:
            return _seconds("-c", _FIRST_STEP, NUMBA_CACHE_DIR=empty)

    _seconds("-c", _FIRST_STEP)
    yield Stopwatch(watch.seconds, 1).compare("first step, compiling", "s", compiling)
    yield watch.compare("first step", "s", lambda: _seconds("-c", _FIRST_STEP))
    yield watch.compare("euchre --help", "s", lambda: _seconds("-m", "euchre_env", "--help"))


def _seconds(*arguments: str, **environment: str) -> float:
    started, command = time.perf_counter(), [sys.executable, *arguments]
    subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - started
