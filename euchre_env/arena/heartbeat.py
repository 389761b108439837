"""What a worker is doing now, in shared memory, for when it hangs or dies and cannot say."""

import ctypes
import multiprocessing
import time

from euchre_env.arena.player import AgentError, Player, failure
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.game import game_from
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import STATE


class _Call(ctypes.Structure):
    _fields_ = (
        ("started", ctypes.c_double),  # by time.monotonic; 0 between calls
        ("name", ctypes.c_wchar * 500),
        ("origin", ctypes.c_wchar * 100),
        ("state", ctypes.c_ubyte * STATE.itemsize),
    )


class Heartbeat:
    def __init__(self) -> None:
        self._call = multiprocessing.RawValue(_Call)

    def record(self, call: tuple[Player, GameBatch, int] | None) -> None:
        """The worker's side: a `Watcher`."""
        self._call.started = 0 if call is None else time.monotonic()
        if call is not None:
            player, batch, game = call
            self._call.name, self._call.origin = player.name[-500:], player.origin(game)
            ctypes.memmove(self._call.state, batch.states[game].tobytes(), STATE.itemsize)

    def seconds_waiting(self) -> float:
        """How long the call under way has taken, or 0 if there is none."""
        started = self._call.started
        return time.monotonic() - started if started else 0

    def blame(self, rules: Rules, problem: str) -> AgentError:
        game = game_from(rules, bytes(self._call.state))
        return failure(self._call.name, problem, self._call.origin, game)
