"""What a worker is doing now, in a mapped file, for when it hangs or dies and cannot say."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from euchre_env.agents.player import AgentError, failure_text
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.state import STATE
from euchre_env.engine.game import game_from
from euchre_env.engine.rules import Rules

_CALL = np.dtype(
    [
        ("started", "f8"),  # by time.monotonic; 0 between calls
        ("in_game", "?"),
        ("name", "U500"),
        ("origin", "U100"),
        ("note", "U3200"),
        ("noted", "?"),
        ("state", np.void, STATE.itemsize),
    ]
)


class Limits(NamedTuple):
    """Seconds for a call about a game, and for one that creates or closes an agent."""

    move: float | None
    start: float | None


class Abandoned(BaseException):
    """Ends a thread whose work is no longer wanted, past any handler of an agent's errors."""


class Heartbeat:
    def __init__(self, path: Path) -> None:
        self._path, self.is_wanted = path, True
        mapped = np.memmap(path, _CALL, "r+" if path.exists() else "w+", shape=1)
        self._call = mapped.view(np.ndarray)[0]

    def __reduce__(self) -> tuple[type["Heartbeat"], tuple[Path]]:
        return Heartbeat, (self._path,)

    def begin(
        self, name: str, games: GameBatch | None, row: int, origin: Callable[[int], str]
    ) -> None:
        if not self.is_wanted and games is not None:
            raise Abandoned
        call = self._call
        call["name"], call["in_game"], call["noted"] = name[-500:], games is not None, False
        if games is not None:
            call["origin"], call["state"] = origin(row), games.states[row].tobytes()
        call["started"] = time.monotonic()

    def note(self, text: str) -> None:
        self._call["note"], self._call["noted"] = text, True

    def end(self) -> None:
        self._call["started"] = 0

    @property
    def in_call(self) -> bool:
        return bool(self._call["started"])

    def overrun(self, limits: Limits) -> float | None:
        """The limit that the call under way has passed, if it has."""
        started = self._call["started"]
        limit = limits.move if self._call["in_game"] else limits.start
        is_late = started and limit and time.monotonic() - started > limit
        return limit if is_late and started == self._call["started"] else None

    def blame(self, rules: Rules, problem: str) -> AgentError:
        call = self._call
        if not call["in_game"]:
            return AgentError(
                f"The agent {call['name']} {problem} That was while it was created or closed. "
                "If it only needs longer, raise start_timeout."
            )
        game = game_from(rules, call["state"].tobytes())
        problem += call["note"] if call["noted"] else ""
        return AgentError(failure_text(call["name"], problem, call["origin"], game))
