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


def _seconds(*arguments: str, **environment: str) -> float:
    started, command = time.perf_counter(), [sys.executable, *arguments]
    subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - started
