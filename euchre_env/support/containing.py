"""Keeping someone else's code from changing the working folder, or burying the terminal."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from euchre_env.errors import EuchreError
from euchre_env.support.waiting import awaited

SPEAKER = ContextVar("speaker", default="")  # whose code is running
_log_of: ContextVar[Callable[[str], TextIO | None] | None] = ContextVar("log_of", default=None)


@contextmanager
def own_folder(folder: str | None = None) -> Iterator[list[str]]:
    """Work in `folder`, and then go back. The list gets the folder that was left, if any was."""
    outside, left = os.getcwd(), list[str]()  # noqa: PTH109
    if folder:
        require_main_thread()
        os.chdir(folder)
    try:
        yield left
    finally:
        left += return_to(outside)


def return_to(folder: str) -> list[str]:
    """The list has the folder that was left, if any was."""
    if (inside := os.getcwd()) == folder:  # noqa: PTH109
        return []
    os.chdir(folder)
    return [inside]


def call_in(folder: str, function: Callable[..., Any], *arguments: Any) -> Any:
    with own_folder(folder):
        return awaited(function(*arguments))


def require_main_thread() -> None:
    if threading.current_thread() is not threading.main_thread():
        raise EuchreError(
            "An agent that calls os.chdir cannot play in threads, which share one folder. "
            "Have it open its files by Path(__file__).with_name(NAME)."
        )


@contextmanager
def logging_to(paths: dict[str, Path]) -> Iterator[None]:
    """Within this, what a speaker prints is added to its file."""

    @cache
    def log_of(speaker: str) -> TextIO | None:
        if not (path := paths.get(speaker)):
            return None
        path.parent.mkdir(parents=True, exist_ok=True)
        return stack.enter_context(path.open("a", 1, "utf-8", "backslashreplace"))

    if paths and not isinstance(sys.stdout, _Routed):
        sys.stdout, sys.stderr = _Routed(sys.stdout), _Routed(sys.stderr)
    with ExitStack() as stack:
        stack.callback(_log_of.reset, _log_of.set(log_of))
        yield


class _Routed:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        log_of = _log_of.get()
        return getattr((log_of and log_of(SPEAKER.get())) or self._stream, name)
