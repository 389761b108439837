"""Saying which agent failed and where, even if it hangs or takes its process down."""

import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

import numpy as np

from euchre_env.engine.action import spell
from euchre_env.engine.core.state import STATE, State
from euchre_env.engine.game import Game, game_from
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError, IllegalActionError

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


def failure_text(name: str, problem: str, origin: str, game: Game) -> str:
    """`origin` says where `game` came from, such as which deal of which seed."""
    place = f"It was seat {game.seat} in {origin}, and could play: {spell(game.legal_actions())}."
    return (
        f"The agent {name} {problem}\n"
        f"{f'That was at the end of {origin}.' if game.hand_over else place}\n"
        f"To replay the position:\n{indent(replay_code(game), '    ')}"
    )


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
        mapped = np.memmap(path, _CALL, "r+" if path.exists() else "w+", shape=1)
        self.call = mapped.view(np.ndarray)[0]

    def __reduce__(self) -> tuple[type["Heartbeat"], tuple[Path]]:
        return Heartbeat, (self._path,)

    def __enter__(self) -> None:
        self.call["started"] = time.monotonic()

    def __exit__(self, *error: object) -> None:
        self.call["started"] = 0

    def overrun(self, limits: Limits) -> str | None:
        """What to say of the call, if it has passed its limit."""
        started, name = self.call["started"], self.call["name"]
        limit = limits.move if self.call["origin"] else limits.start
        if not started or not limit or not (limits.agent or name).endswith(name):
            return None
        is_late = time.monotonic() - started > limit and started == self.call["started"]
        return f"took longer than the {limit:g} s allowed." if is_late else None

    def blame(self, rules: Rules, problem: str) -> AgentError:
        call = self.call
        if not call["origin"]:
            return AgentError(
                f"The agent {call['name']} {problem} That was while it was created or closed. "
                "If it only needs longer, raise start_timeout."
            )
        game = game_from(rules, call["state"].tobytes())
        problem += call["note"] if call["noted"] else ""
        return AgentError(failure_text(call["name"], problem, call["origin"], game))


HEARTBEAT: ContextVar[Heartbeat | None] = ContextVar("heartbeat", default=None)


def calling(name: str, origin: str = "", state: State = None) -> AbstractContextManager[Any]:
    """Goes round each call to an agent. Its own calls to others count as its time."""
    heartbeat = HEARTBEAT.get()
    if heartbeat is None or heartbeat.call["started"]:
        return nullcontext()
    if origin and not heartbeat.is_wanted:
        raise Abandoned
    call = heartbeat.call
    call["name"], call["origin"], call["noted"] = name[-500:], origin, False
    if origin:
        call["state"] = state.tobytes()
    return heartbeat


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
        token = HEARTBEAT.set(heartbeat := Heartbeat(Path(folder, "main")))
        handler = signal.signal(signal.SIGALRM, check)
        timer = signal.setitimer(signal.ITIMER_REAL, 0.25, 0.25)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler)
            HEARTBEAT.reset(token)
