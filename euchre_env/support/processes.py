"""Other Python processes that run functions for this one: arena workers, ranks and sweep runs.

Unlike a standard pool's, one can be stopped in mid-call, dies with its parent, and needs no
`if __name__ == "__main__"` in the script that starts it.
"""

import io
import multiprocessing.spawn
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import IO, Any

import cloudpickle
import psutil

from euchre_env.errors import EuchreError
from euchre_env.support.plugins import describe
from euchre_env.support.system import ONE_THREAD

_IMPORTING_SCRIPT = "EUCHRE_IMPORTING_SCRIPT"
# Ctrl-C then reaches the parent alone, which decides what it means. Windows goes by the second key.
OWN_GROUP: dict[str, Any] = {"start_new_session": True}
OWN_GROUP["creationflags"] = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


class Died(EuchreError):
    def __init__(self, exit_code: int) -> None:
        super().__init__(f"Its process ended with exit code {exit_code}.")
        self.exit_code = exit_code


class Call:
    """A function and its arguments, packed so that classes from a script or a notebook travel."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._script = getattr(sys.modules["__main__"], "__file__", None)
        try:
            try:
                self._packed = cloudpickle.dumps((function, arguments))
            except TypeError:  # a class uses a global such as a lock, so its script is imported
                self._packed = pickle.dumps((function, arguments))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise EuchreError(
                f"Something cannot be sent to another process ({error}). Name it as file.py:Class."
            ) from None

    def __call__(self) -> Any:
        try:
            function, arguments = _Unpickler(self._packed, self._script).load()
        except Exception as error:
            raise EuchreError(
                f"Another process cannot load what it was sent ({describe(error)}). "
                "Name your class as file.py:Class."
            ) from None
        return function(*arguments)


class _Unpickler(pickle.Unpickler):
    """Imports the sender's script, for what pickles only by name, such as a cached function."""

    def __init__(self, packed: bytes, script: str | None) -> None:
        super().__init__(io.BytesIO(packed))
        self._script = script

    def find_class(self, module: str, name: str) -> Any:
        if module == "__main__" and self._script:
            os.environ[_IMPORTING_SCRIPT] = "1"
            multiprocessing.spawn.import_main_path(self._script)
            del os.environ[_IMPORTING_SCRIPT]
        return super().find_class(module, name)


class Child:
    def __init__(self) -> None:
        if _IMPORTING_SCRIPT in os.environ:
            raise EuchreError("Put the script's work under `if __name__ == '__main__':`")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as m; m.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            **OWN_GROUP,
        )

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Wait for the result. It raises the function's `EuchreError`, or `Died`."""
        orders, replies = self._process.stdin, self._process.stdout
        assert orders and replies
        try:
            pickle.dump(partial(function, *arguments), orders)
            orders.flush()
            outcome = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise Died(self._process.wait()) from None
        if isinstance(outcome, EuchreError):
            raise outcome
        return outcome

    def close(self) -> None:
        kill_tree(self._process)
        with suppress(OSError):
            self._process.__exit__(None, None, None)


def in_thread(function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
    """Unlike a pool's, the thread does not keep Python from exiting if it hangs."""

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    threading.Thread(target=copy_context().run, args=[work], daemon=True).start()
    return future


@contextmanager
def handling(handler: Any, *signals: int) -> Iterator[None]:
    """Only the main thread can, so in any other this does nothing."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in signals if in_main_thread}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


def kill_tree(process: "subprocess.Popen[bytes]") -> None:
    """Kill a process that leads its own session, with whatever it started."""
    if process.returncode is None:
        _kill_descendants(process.pid)
    with suppress(AttributeError, OSError):  # Windows has no process groups
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _kill_descendants(pid: int) -> None:
    """These include the leaders of other sessions, which its process group leaves out."""
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()


def serve() -> None:
    """A child's whole life."""
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a plug-in's prints must not land in the replies, or in the parent's JSON
    sys.stdout = sys.stderr
    warnings.filterwarnings("ignore", module="euchre_env")  # the parent shows them
    calls: SimpleQueue[Callable[[], Any]] = SimpleQueue()
    threading.Thread(target=_take_orders, args=[orders, calls], daemon=True).start()
    while True:
        try:
            outcome = calls.get()()
        except EuchreError as error:
            outcome = error
        pickle.dump(outcome, replies)
        replies.flush()


def _take_orders(orders: IO[bytes], calls: "SimpleQueue[Callable[[], Any]]") -> None:
    try:
        while True:
            calls.put(pickle.load(orders))
    finally:  # the parent's end of the pipe closes however it dies
        _kill_descendants(os.getpid())
        with suppress(AttributeError):
            os.killpg(0, signal.SIGKILL)
        os._exit(1)
