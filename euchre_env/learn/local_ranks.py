"""The extra processes of a run on one machine."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from euchre_env.errors import EuchreError
from euchre_env.learn.group import Group
from euchre_env.system import ONE_THREAD


@contextmanager
def local_group(size: int) -> Iterator[Group]:
    """Start ranks 1 and up, and join them as rank 0. They do not outlive this block."""
    with tempfile.TemporaryDirectory(prefix="euchre-") as scratch:
        store = str(Path(scratch, "store"))
        followers = [_start(rank, size, store) for rank in range(1, size)]
        try:
            # Joining would wait out its whole time limit for a follower that died while starting.
            while not all(Path(f"{store}.{rank}").exists() for rank in range(1, size)):
                if any(follower.poll() is not None for follower in followers):
                    raise EuchreError("A training process failed to start. Try processes=1.")
                time.sleep(0.02)
            yield Group(0, size, store)
        finally:
            for follower in followers:
                follower.kill()
                follower.communicate()


def _start(rank: int, size: int, store: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-c", f"from {__name__} import serve; serve({rank}, {size}, {store!r})"],
        stdin=subprocess.PIPE,
        stdout=2,  # a plug-in's prints must not land in rank 0's JSON
        env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C reaches rank 0 alone, which stops them all in step
    )


def serve(rank: int, size: int, store: str) -> None:
    from euchre_env.learn.launch import follow  # which imports this module

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    Path(f"{store}.{rank}").touch()
    with suppress(EuchreError):  # rank 0 reports it
        follow(Group(rank, size, store))


def _exit_with_parent() -> None:
    os.read(0, 1)  # returns when the parent's end of the pipe closes, however it died
    os._exit(1)
