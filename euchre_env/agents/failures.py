"""Saying which agent failed and where, even if it hangs or takes its process down."""

import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

import numpy as np

from euchre_env.engine import Game, Rules
from euchre_env.engine.action import spell
from euchre_env.engine.core.state import STATE, State
from euchre_env.engine.game import game_from
from euchre_env.errors import EuchreError, IllegalActionError, printable
from euchre_env.support.containing import SPEAKER, require_main_thread, return_to
from euchre_env.support.files import writing
from euchre_env.support.waiting import awaited

_CALL = np.dtype(
    [
        ("started", "f8"),  # by time.monotonic; 0 between calls
        ("name", "U500"),
        ("origin", "U100"),  # empty if the call is about no game
        ("note", "U3200"),
        ("noted", "?"),
        ("state", np.void, STATE.itemsize),
    ]
)


class AgentError(EuchreError):
    """An agent failed. The message names it, and has the code to replay the position.

    Attributes:
        result: From `evaluate`, the `Result` of the deals that were finished first, if any.
    """

    result: Any = None


class IllegalMoveError(AgentError, IllegalActionError):
    """An agent answered with something that is not a legal move."""


class Abandoned(BaseException):
    """Ends a thread whose work is no longer wanted, past any handler of an agent's errors."""


def failure(
    name: str, problem: str, origin: str = "", game: Game | None = None, is_illegal: bool = False
) -> AgentError:
    """`origin` says where `game` came from, such as which deal of which seed."""
    lines = [f"The agent {printable(name)} {problem}"]
    if game is not None:
        moves = spell(game.legal_actions())
        place = f"It was seat {game.seat} in {origin}, and could play: {moves}."
        lines.append(f"That was at the end of {origin}." if game.hand_over else place)
        lines.append(f"To replay the position:\n{indent(replay_code(game), '    ')}")
    error = (IllegalMoveError if is_illegal else AgentError)("\n".join(lines))
    error.culprit = name
    return error


def replay_code(game: Game) -> str:
    deal = ", ".join(f"{key}={value!r}" for key, value in game.deal.items())
    moves = spell(tuple(move.action for move in game.history))
    return (
        "from euchre_env import Game\n"
        f"game = Game.from_deal({str(game.rules)!r}, {deal})\n"
        f"for move in {moves!r}.split(): game.play(move)\n"
        f"view = game.view({0 if game.hand_over else 'game.seat'})"
    )


class Limits(NamedTuple):
    """Seconds for a call about a game, and for one that creates or closes an agent."""

    move: float | None = None
    start: float | None = None
    agent: str = ""  # the name of the only one that they bind, if they do not bind all


class Heartbeat:
    """The call to an agent that is under way, in a mapped file that another process can read."""

    def __init__(self, path: Path) -> None:
        self._path, self.is_wanted = path, True
        with writing(path):
            mapped = np.memmap(path, _CALL, "r+" if path.exists() else "w+", shape=1)
        self.call = mapped.view(np.ndarray)[0]

    def __reduce__(self) -> tuple[type["Heartbeat"], tuple[Path]]:
        return Heartbeat, (self._path,)

    def start(self, name: str, origin: str, state: State) -> bool:
        """Note a call, unless it is within another."""
        call = self.call
        if call["started"]:
            return False
        if origin and not self.is_wanted:
            raise Abandoned
        call["name"], call["origin"], call["noted"] = name[-500:], origin, False
        if origin:
            call["state"] = state.tobytes()
        call["started"] = time.monotonic()
        return True

    def overrun(self, limits: Limits, grace: float = 0) -> str | None:
        """What to say of the call, if it has passed its limit."""
        started, name = self.call["started"], self.call["name"]
        limit = limits.move if self.call["origin"] else limits.start
        if not started or not limit or not (limits.agent or name).endswith(name):
            return None
        is_late = time.monotonic() - started > limit + grace and started == self.call["started"]
        return f"took longer than the {limit:g} s allowed." if is_late else None

    def blame(self, rules: Rules, problem: str) -> AgentError:
        call, name = self.call, str(self.call["name"])
        if not call["origin"]:
            when = "That was while it was created or closed."
            return failure(name, f"{problem} {when} If it only needs longer, raise start_timeout.")
        problem += call["note"] if call["noted"] else ""
        return failure(name, problem, call["origin"], game_from(rules, call["state"].tobytes()))


HEARTBEAT: ContextVar[Heartbeat | None] = ContextVar("heartbeat", default=None)


def call(
    name: str, function: Callable[..., Any], *arguments: Any, origin: str = "", state: State = None
) -> Any:
    """Every call to an agent goes through here. Its own calls to others count as its own."""
    heartbeat, folder = HEARTBEAT.get(), os.getcwd()  # noqa: PTH109
    is_timed = heartbeat is not None and heartbeat.start(name, origin, state)
    speaker = SPEAKER.set(SPEAKER.get() or name)
    try:
        answer = awaited(function(*arguments))
    except EuchreError as error:
        error.culprit = name if error.__cause__ else ""  # or else it was only misnamed
        raise
    finally:
        SPEAKER.reset(speaker)
        if heartbeat and is_timed:
            heartbeat.call["started"] = 0
        left = return_to(folder)
    if left:
        require_main_thread()
    return answer


def note(text: str) -> None:
    """Something to add to the report, should the call under way never return."""
    if heartbeat := HEARTBEAT.get():
        heartbeat.call["note"], heartbeat.call["noted"] = text, True


@contextmanager
def interrupting(limits: Limits) -> Iterator[None]:
    """Keep to the limits in this process too, wherever there is an alarm signal to do it with."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def check(*_: object) -> None:
        if problem := heartbeat.overrun(limits):
            raise TimeoutError(f"It {problem}")

    with tempfile.TemporaryDirectory(prefix="euchre-") as folder:
        token = HEARTBEAT.set(heartbeat := HEARTBEAT.get() or Heartbeat(Path(folder, "main")))
        handler = signal.signal(signal.SIGALRM, check)
        tick = min(max((limits.move or 1) / 4, 0.005), 0.25)
        timer = signal.setitimer(signal.ITIMER_REAL, tick, tick)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler)
            HEARTBEAT.reset(token)
