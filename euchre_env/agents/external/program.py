"""Seats a program in any language. docs/programs.md has the protocol."""

import json
import os
import reprlib
import shlex
import shutil
import subprocess
import threading
import time
import weakref
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE
from typing import IO, Any

from euchre_env.agents.base import Agent, draw_key, require_turn
from euchre_env.agents.failures import note
from euchre_env.engine import Action, Rules, View
from euchre_env.errors import (
    EuchreError,
    IllegalActionError,
    positive_number,
    printable_lines,
    true_or_false,
)
from euchre_env.support.processes import OWN_GROUP, kill_tree

PROTOCOL = 1
MAX_PROGRAMS = 128  # running at once, for one Python process
MAX_LINE = 2**16
_GRACE_SECONDS = 2
Process = subprocess.Popen[bytes]
_places = threading.BoundedSemaphore(MAX_PROGRAMS)


class ProgramAgent(Agent):
    """A program that speaks lines of JSON on stdin and stdout. Each seat gets a process.

    Args:
        rules: The game.
        seed: Decides the seed that each process is sent.
        command: The program and its arguments, as a list or quoted as in a shell. No shell runs.
        timeout: Seconds for each answer. The first includes the program's start.
        memory: Clear it if each answer depends on its own message alone. One process may then
            serve a seat in many games side by side.
        forgets: Set it if the program starts afresh at each `new_episode`.
    """

    starts_slowly = True

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        command: str | Sequence[str] = "",
        timeout: float = 60,
        memory: bool = True,
        forgets: bool = False,
    ) -> None:
        super().__init__(rules, seed)
        self.command = _words_of(command)
        self.timeout = positive_number("timeout", timeout)
        self.keeps_memory = true_or_false("memory", memory)
        self.forgets = true_or_false("forgets", forgets)
        self._programs: dict[int, _Program] = {}

    def act(self, view: View) -> Action:
        require_turn(view)
        program = self._program_for(view)
        seed = draw_key(self) % 2**31
        try:
            answer = program.ask({"type": "act", "view": view.to_json(), "seed": seed})
        except TimeoutError:
            program.stop()  # or its late answer would be taken for the next
            raise
        with suppress(IllegalActionError, KeyError, TypeError):
            if (action := Action.parse(answer["action"])) in view.legal_actions:
                return action
        raise IllegalActionError(
            f"The program answered {reprlib.repr(answer)}, which is illegal. "
            f'Answer with one of legal_actions, as in {{"action": "{view.legal_actions[0]}"}}.'
            f"{program.last_words(wait=0.02)}"
        )

    def end_hand(self, view: View) -> None:
        program = self._program_for(view)
        program.tell({"type": "end_hand", "view": view.to_json()})
        program.is_in_hand = False

    def close(self) -> None:
        with ExitStack() as stack:
            while self._programs:
                stack.callback(self._programs.popitem()[1].close)

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts processes of its own."""
        return vars(self) | {"_programs": {}}

    def _program_for(self, view: View) -> "_Program":
        if view.seat not in self._programs or not self._programs[view.seat].stop.alive:
            rules = view.rules
            facts = {key: getattr(rules, key) for key in ("seats", "teams", "hand_size", "piles")}
            self._programs[view.seat] = program = _Program(self.command, self.timeout)
            program.tell(
                {
                    "type": "start",
                    "protocol": PROTOCOL,
                    "rules": asdict(rules) | facts,
                    "seat": view.seat,
                    "seed": draw_key(self) % 2**31,
                }
            )
        program = self._programs[view.seat]
        is_first_hand = view.hands_played == (1 if view.turn is None else 0)
        if self.keeps_memory and is_first_hand and not program.is_in_hand:
            program.tell({"type": "new_episode"})
        program.is_in_hand = True
        return program


def _words_of(command: Any) -> list[str]:
    try:
        # On Windows a backslash is part of a path, and escapes nothing.
        escaped = str(command).replace("\\", "\\\\") if os.name == "nt" else command
        words = shlex.split(escaped) if isinstance(command, str) else command
        words = [os.path.expanduser(word) for word in words]  # noqa: PTH111
        found = shutil.which(words[0])
    except (IndexError, TypeError, ValueError):
        raise EuchreError(
            f"Cannot read the command {command!r}. Write program:command=node bot.js, close any "
            "quotes, and put brackets round one that has commas or reads as a number or a yes."
        ) from None
    if not found:
        raise EuchreError(f"There is no program {words[0]!r}. Give its path, or put it on PATH.")
    return [found, *words[1:]]  # Windows would not find npx.cmd from npx


class _Program:
    """One process. Threads do the reading and writing, so that it can never block this one."""

    def __init__(self, command: list[str], timeout: float) -> None:
        if not _places.acquire(blocking=False):
            raise EuchreError(
                f"At most {MAX_PROGRAMS} programs run at once, and each seat of each game needs "
                "one. Play fewer games side by side, or add memory=false if it remembers nothing."
            )
        try:
            process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, **OWN_GROUP)
        except OSError as error:
            _places.release()
            raise EuchreError(f"Cannot start {command[0]}: {error.strerror}.") from None
        self._process, self._timeout, self.is_in_hand = process, timeout, False
        self._unsent: SimpleQueue[bytes] = SimpleQueue()
        # At the latest when Python exits.
        self.stop = weakref.finalize(self, _stop, process, self._unsent, _guard(process))
        threading.Thread(target=_write, args=[process.stdin, self._unsent], daemon=True).start()
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._stderr: deque[bytes] = deque(maxlen=10)
        self._readers = [
            threading.Thread(target=_read_answers, args=[process.stdout, self._lines], daemon=True),
            threading.Thread(target=_read_errors, args=[process.stderr, self._stderr], daemon=True),
        ]
        for reader in self._readers:
            reader.start()

    def tell(self, message: dict[str, Any]) -> None:
        self._unsent.put(json.dumps(message).encode() + b"\n")

    def ask(self, message: dict[str, Any]) -> Any:
        self._require_silence()
        self.tell(message)
        line, deadline, backlog = None, time.monotonic() + self._timeout, self._unsent.qsize() - 1
        while line is None:
            try:
                line = self._lines.get(timeout=0.05)
            except Empty:
                note(self.last_words())
                if self._process.poll() is not None:
                    line = b""
                elif self._unsent.qsize() < backlog:  # it is still reading what came before
                    deadline, backlog = time.monotonic() + self._timeout, self._unsent.qsize()
                elif time.monotonic() > deadline:
                    raise self._failure(
                        f"gave no answer in {self._timeout:g} s. Flush stdout after each line, "
                        "or raise its timeout."
                    ) from None
        if not line:
            self._let_end()
            raise self._failure(f"ended, or closed its stdout (exit code {self._process.poll()}).")
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            raise self._failure(
                f"printed {_quoted(line)}, which is not a line of JSON. Print the rest to stderr."
            ) from None

    def close(self) -> None:
        if self.stop.alive:
            self._let_end()
            self.stop()
            self._readers[0].join(_GRACE_SECONDS)
            self._require_silence()  # one line too many, and its answers were out of step

    def last_words(self, wait: float = 0) -> str:
        self._readers[1].join(wait)
        text = b"".join(self._stderr.copy()).decode(errors="replace").replace("\r\n", "\n").rstrip()
        return f"\nThe end of its stderr:\n{printable_lines(text)}" if text else ""

    def _require_silence(self) -> None:
        if not self._lines.empty() and (line := self._lines.get()):
            raise self._failure(
                f"printed {_quoted(line)} unasked. Answer each act with one line, and print "
                "anything else to stderr."
            )

    def _let_end(self) -> None:
        self._unsent.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)

    def _failure(self, problem: str) -> EuchreError:
        self.stop()
        return EuchreError(f"The program {problem}{self.last_words(wait=_GRACE_SECONDS)}")


def _read_answers(stdout: IO[bytes], lines: "SimpleQueue[bytes]") -> None:
    with stdout:
        while lines.qsize() < 2 and (line := stdout.readline(MAX_LINE)):
            lines.put(line)
    lines.put(b"")


def _read_errors(stderr: IO[bytes], tail: deque[bytes]) -> None:
    with stderr:
        while line := stderr.readline(300):
            tail.append(line)


def _write(stdin: IO[bytes], unsent: "SimpleQueue[bytes]") -> None:
    with suppress(OSError), stdin:  # if it has ended, the next question finds out
        while line := unsent.get():
            stdin.write(line)
            stdin.flush()


def _guard(process: Process) -> Process | None:
    """A shell that kills the program's group if this process dies, however it does."""
    command = ["/bin/sh", "-c", 'read _; kill -s KILL -- "-$0"', str(process.pid)]
    pipes: dict[str, Any] = {"stdin": PIPE, "stdout": DEVNULL, "stderr": DEVNULL}
    return subprocess.Popen(command, **pipes, **OWN_GROUP) if os.name == "posix" else None


def _stop(process: Process, unsent: "SimpleQueue[bytes]", guard: Process | None) -> None:
    if guard:
        with guard:
            guard.kill()
    kill_tree(process)
    unsent.put(b"")
    _places.release()


def _quoted(line: bytes) -> str:
    return repr(line[:80].decode(errors="replace").strip())
