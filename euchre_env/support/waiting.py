"""Running a coroutine from plain code, in any thread, even within a notebook's own event loop."""

import asyncio
import os
import threading
from contextlib import suppress
from functools import cache
from types import CoroutineType
from typing import Any

_STARTING = threading.Lock()
_thread = threading.local()


def awaited(answer: Any) -> Any:
    """Anything but a coroutine is its own result."""
    while type(answer) is CoroutineType:
        with _STARTING:  # a loop that waited for itself would wait for ever, so it asks the next
            loop = _loop_of(os.getpid(), getattr(_thread, "depth", 0) + 1)
        answer = asyncio.run_coroutine_threadsafe(answer, loop).result()
    return answer


@cache
def _loop_of(process: int, depth: int) -> asyncio.AbstractEventLoop:
    """It serves all agents, as a client or a semaphore that they share belongs to one loop."""
    loop = asyncio.new_event_loop()

    def serve() -> None:
        _thread.depth = depth
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # the task's result has them too
                loop.run_forever()

    threading.Thread(target=serve, daemon=True).start()
    return loop
