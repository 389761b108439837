"""Processes that play pieces of a job. Unlike a standard pool, one can be stopped mid-move."""

import multiprocessing
import os
import pickle
import signal
import threading
import warnings
from collections.abc import Generator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Self
from unittest.mock import patch

import numpy as np

from euchre_env.agents.base import actions_for, sees_all_cards
from euchre_env.agents.loading import fresh_agent
from euchre_env.agents.split import SplitAgent
from euchre_env.arena.duplicate import Job, Scores, play_deals
from euchre_env.arena.heartbeat import Heartbeat
from euchre_env.engine.batch import GameBatch
from euchre_env.errors import EuchreError, positive_number, whole_number
from euchre_env.files import files_frozen
from euchre_env.system import ONE_THREAD

MAX_WORKERS = 256
_POLL_SECONDS = 0.05


class Workers:
    """Plays in this process if `count` is 1, with no time limit and no need to `isolate`."""

    def __init__(self, count: int, move_timeout: float | None, isolate: bool = False) -> None:
        self._count = whole_number("workers", count, 1, MAX_WORKERS)
        self._timeout = move_timeout
        if move_timeout is not None:
            positive_number("move_timeout", move_timeout)
        self._isolated = isolate or count > 1 or move_timeout is not None
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for worker in self._workers:
            worker.stop()
        self._workers = []

    def play(self, job: Job, ranges: list[range]) -> Generator[Scores, None, None]:
        """Each range's scores in order. A failure is raised in its turn, after all before it."""
        if not self._isolated:
            _warm_up(job)
            yield from (play_deals(job, deals) for deals in ranges)
            return
        try:
            sent = pickle.dumps(job)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise EuchreError(
                f"An agent cannot be sent to a worker ({error}). Name it as file.py:Class."
            ) from None
        self._workers += [
            _Worker() for _ in range(len(self._workers), min(self._count, len(ranges)))
        ]
        waiting, finished = ranges[::-1], dict[range, Scores | EuchreError]()
        try:
            for deals in ranges:
                while deals not in finished:
                    self._exchange(job, sent, waiting, finished)
                outcome = finished.pop(deals)
                if isinstance(outcome, EuchreError):
                    raise outcome
                yield outcome
        except BaseException:  # an early stop too: the work under way is no longer wanted
            self.__exit__()
            raise

    def _exchange(self, job: Job, sent: bytes, waiting: list[range], finished: Any) -> None:
        """Hand out work, wait a moment, and collect what is done."""
        for worker in self._workers:
            if worker.deals is None and waiting:
                worker.start_on(sent, waiting.pop())
        busy = [worker for worker in self._workers if worker.deals is not None]
        wait([worker.pipe for worker in busy], _POLL_SECONDS)
        for worker in busy:
            outcome = worker.outcome(job, self._timeout)
            if outcome is not None:
                finished[worker.deals], worker.deals = outcome, None
            if isinstance(outcome, EuchreError):
                waiting.clear()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.deals: range | None = None
        self.heartbeat = Heartbeat()
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, self.heartbeat))
        with patch.dict(os.environ, ONE_THREAD):
            self.process.start()
        theirs.close()

    def start_on(self, job: bytes, deals: range) -> None:
        self.deals = deals
        with suppress(ConnectionError):  # `outcome` reports a dead worker
            self.pipe.send((job, deals))

    def outcome(self, job: Job, timeout: float | None) -> Scores | EuchreError | None:
        try:
            if self.pipe.poll():
                return self.pipe.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            problem = f"ended its process (exit code {self.process.exitcode})."
            if self.heartbeat.seconds_waiting():
                return self.heartbeat.blame(job.rules, problem)
            return EuchreError(
                f"A worker {problem} In a script, call evaluate under "
                "`if __name__ == '__main__':`; in a notebook, name agents as file.py:Class."
            )
        if timeout is not None and self.heartbeat.seconds_waiting() > timeout:
            self.stop()
            return self.heartbeat.blame(job.rules, f"took longer than the {timeout:g} s allowed.")
        return None

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


def _serve(pipe: Connection, heartbeat: Heartbeat) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    os.dup2(2, 1)  # an agent's prints must not land in the parent's JSON
    warnings.filterwarnings("ignore", module="euchre_env")  # the parent has shown them
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    current = None
    with files_frozen(), suppress(EOFError, ConnectionError):
        while True:
            sent, deals = pipe.recv()
            try:
                if sent != current:
                    current, job = sent, pickle.loads(sent)
                    _warm_up(job)
                pipe.send(play_deals(job, deals, heartbeat.record))
            except EuchreError as error:
                heartbeat.record(None)
                pipe.send(error)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _warm_up(job: Job) -> None:
    """Load the compiled code now, so that no agent's clock is charged for it."""
    batch, only = GameBatch(job.rules, 0, 1), np.array([0])
    view = batch.views(only)[0]
    view.observation(), view.action_mask()
    batch.play(only, np.array(view.legal_actions[:1]))
    agents = [fresh_agent(source, job.rules, 0) for source in job.agents]
    while agents:
        agent = agents.pop()
        if isinstance(agent, SplitAgent):
            agents += [agent.bid, agent.play]
        elif type(agent).__module__.startswith("euchre_env."):
            with suppress(Exception):  # it will fail again in play, where that is reported
                actions_for(agent, batch.views(only, sees_all_cards(agent)))
