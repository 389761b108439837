"""How long whole commands take, each in a new process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from euchre_env.bench.timing import Figure, Stopwatch

_FIRST_STEP = (
    "from euchre_env import VectorEnv; envs = VectorEnv('standard', 1024); "
    "envs.step(envs.reset().action_mask.argmax(1))"
)


def startup(watch: Stopwatch) -> Iterator[Figure]:
    def compiling() -> float:
        with tempfile.TemporaryDirectory() as empty:
            return _seconds("-c", _FIRST_STEP, NUMBA_CACHE_DIR=empty)

    _seconds("-c", _FIRST_STEP)
    yield Stopwatch(watch.seconds, 1).compare("first step, compiling", "s", compiling)
    yield watch.compare("first step", "s", lambda: _seconds("-c", _FIRST_STEP))
    yield watch.compare("euchre --help", "s", lambda: _seconds("-m", "euchre_env", "--help"))


def arena(watch: Stopwatch) -> Iterator[Figure]:
    from euchre_env.bench.training import short_run  # which imports torch

    with tempfile.TemporaryDirectory() as folder:
        policy = short_run(folder, hands=20_000, hidden=[256, 256], processes=1)["policy"]
        command = "-m", "euchre_env", "eval", policy, "heuristic", "--deals", "100000"
        yield watch.compare("euchre eval, 100,000 deals", "s", lambda: _seconds(*command))


def _seconds(*arguments: str, **environment: str) -> float:
    started, command = time.perf_counter(), [sys.executable, *arguments]
    subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - started
