"""The extra processes of a run on one machine."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from euchre_env.errors import EuchreError
from euchre_env.learn.run.group import Group
from euchre_env.processes import Call, Child


@contextmanager
def local_group(size: int, work: Callable[[Group], None]) -> Iterator[Group]:
    """Start ranks 1 and up on `work`, and join them as rank 0. They do not outlive this block."""
    replies: SimpleQueue[tuple[Child, Any]] = SimpleQueue()
    with tempfile.TemporaryDirectory(prefix="euchre-") as scratch, ExitStack() as stack:
        store = str(Path(scratch, "store"))
        for rank in range(1, size):
            call, child = Call(_join, work, rank, size, store), Child(replies)
            stack.callback(child.stop)
            child.send(call)
        # Joining would wait for ever for a rank that failed while starting.
        while not all(Path(f"{store}.{rank}").exists() for rank in range(1, size)):
            if not replies.empty():
                reason = replies.get()[1]
                raise EuchreError(f"A training process failed to start: {reason} Try processes=1.")
            time.sleep(0.02)
        yield Group(0, size, store)


def _join(work: Callable[[Group], None], rank: int, size: int, store: str) -> None:
    Path(f"{store}.{rank}").touch()
    work(Group(rank, size, store))
