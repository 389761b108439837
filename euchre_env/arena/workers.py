"""Where the pieces of a job are played: here, in our processes or threads, or on an executor."""

import math
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from euchre_env.agents.failures import HEARTBEAT, Heartbeat, Limits, interrupting
from euchre_env.arena.duplicate import Job, warm_up
from euchre_env.errors import EuchreError, positive_number, whole_number
from euchre_env.support.containing import logging_to, own_folder
from euchre_env.support.files import files_frozen, freeze_files
from euchre_env.support.hashing import build
from euchre_env.support.processes import Call, Child, Died, in_thread

MAX_WORKERS = 256
START_TIMEOUT = 60
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 10  # for a late move that is to be forgiven, before its worker is given up

Task = Callable[[Job, Any], Any]  # of the job and a piece


class _Worker(NamedTuple):
    """One of our own. Without a child, it is a thread."""

    heartbeat: Heartbeat
    child: Child | None


class Workers(ExitStack):
    """Plays in this process if `count` is 1, with no time limit and no need to `isolate`.

    With `concurrency` it does so too, in that many threads.
    """

    def __init__(
        self,
        count: int = 1,
        move_timeout: float | None = None,
        start_timeout: float | None = None,
        executor: Executor | None = None,
        concurrency: int | None = None,
        isolate: bool = False,
    ) -> None:
        super().__init__()
        self.count = whole_number("workers", count, 1, MAX_WORKERS)
        for name, limit in ("move_timeout", move_timeout), ("start_timeout", start_timeout):
            if limit is not None:
                positive_number(name, limit)
        self.limits = Limits(move_timeout, start_timeout or (move_timeout and START_TIMEOUT))
        require_executor(executor, count > 1 or any(self.limits))
        self._executor, self.in_threads = executor, concurrency is not None
        self._is_here = not (isolate or count > 1 or any(self.limits) or executor or concurrency)
        if self.in_threads and (count > 1 or executor):
            raise EuchreError(
                "concurrency plays in threads of this process. Leave out workers and any cluster."
            )
        if self.in_threads:
            self.count = whole_number("concurrency", concurrency, 1, MAX_WORKERS)
            self.enter_context(own_folder())  # one thread may take another's folder for the user's
        if isinstance(executor, ThreadPoolExecutor):
            warnings.warn(
                "An executor's threads are not concurrent here: they take turns, so that results "
                "repeat. To keep several games in flight, give concurrency in its place.",
                stacklevel=3,
            )
        self._idle: list[_Worker] = []
        self._running: dict[Future[Any], tuple[Any, _Worker | None]] = {}

    def run(self, task: Task, job: Job, piece: Any = None) -> Any:
        ((_, result),) = self.map(task, job, [piece])
        return result

    def map(self, task: Task, job: Job, pieces: Iterable[Any]) -> Generator[Any, None, None]:
        """Pairs of a piece and its result, as they come. A piece is asked for when there is room.

        After a failure, the pieces under way are finished before it is raised.
        """
        if self._is_here:
            yield from ((piece, _done(task, job, piece)) for piece in pieces)
            return
        call = (task, job) if self.in_threads else Call(tuple, (task, job))
        unsent, running, failures = iter(pieces), self._running, list[EuchreError]()
        grace = _GRACE_SECONDS * (job.move_timeout < math.inf)
        room = MAX_WORKERS if self._executor else self.count
        try:
            while True:
                if not failures:
                    for piece in islice(unsent, room - len(running)):
                        self._submit(call, piece)
                if not running:
                    break
                wait(running, _POLL_SECONDS, FIRST_COMPLETED)
                for future, (piece, worker) in [*running.items()]:
                    if future.done():
                        try:
                            yield piece, self._result(future, job)
                        except EuchreError as error:
                            failures.append(error)
                    elif worker and (problem := worker.heartbeat.overrun(self.limits, grace)):
                        failures.append(worker.heartbeat.blame(job.rules, problem))
                        del running[future]
                    elif failures and future.cancel():
                        del running[future]
            if failures:
                raise failures[0]
        except BaseException:  # an early stop too: the work under way is no longer wanted
            self.close()
            raise

    def _submit(self, call: Any, piece: Any) -> None:
        if self._executor:
            self._running[self._executor.submit(_on_any_worker, build(), call, piece)] = piece, None
            return
        worker = self._idle.pop() if self._idle else self._start()
        if worker.child:
            future = in_thread(worker.child.run, _in_child, call, piece, worker.heartbeat)
        else:
            future = in_thread(_watched, *call, piece, worker.heartbeat)
        self._running[future] = piece, worker

    def _start(self) -> _Worker:
        folder = tempfile.TemporaryDirectory(prefix="euchre-", ignore_cleanup_errors=True)
        heartbeat = Heartbeat(Path(self.enter_context(folder), "heartbeat"))
        self.callback(setattr, heartbeat, "is_wanted", False)
        return _Worker(heartbeat, None if self.in_threads else self.enter_context(closing(Child())))

    def _result(self, future: "Future[Any]", job: Job) -> Any:
        _, worker = self._running.pop(future)
        if worker is None:
            return result_of(future)
        if isinstance(died := future.exception(), Died):
            problem = f"ended its process (exit code {died.exit_code})."
            if worker.heartbeat.call["started"]:
                raise worker.heartbeat.blame(job.rules, problem)
            raise EuchreError(f"A worker {problem} It may have run out of memory.")
        self._idle.append(worker)
        return future.result()

    def __exit__(self, *error: Any) -> None:
        super().__exit__(*error)
        under_way = [future for future in self._running if not future.cancel()]
        wait(under_way, 0.1)  # a thread's agents may have something to close
        self._idle.clear()
        self._running.clear()


def require_executor(executor: Executor | None, has_own_workers: bool) -> None:
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise EuchreError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
    if executor is not None and has_own_workers:
        raise EuchreError(
            "An executor has workers of its own, which cannot be stopped in mid-move. "
            "Leave out either it, or workers and any time limits."
        )


def result_of(future: "Future[Any]") -> Any:
    try:
        return future.result()
    except EuchreError:
        raise
    except Exception as error:
        raise EuchreError(
            f"The executor lost a piece of work: {error!r}. Check that its workers are running, "
            f"with euchre-env {build()}."
        ) from error


def require_build(senders: str) -> None:
    """In someone else's worker, which may have any version of the package."""
    if senders != build():
        raise EuchreError(
            f"A worker has euchre-env {build()}, and this machine has {senders}, so their results "
            "could differ. Install the same one everywhere."
        )


def _on_any_worker(senders_build: str, call: Call, piece: Any) -> Any:
    require_build(senders_build)
    task, job = call()
    with files_frozen():
        _done(warm_up, job, None)  # an agent's file may import torch, which must then be seeded
        return _done(task, job, piece)


def _in_child(call: Call, piece: Any, heartbeat: Heartbeat) -> Any:
    freeze_files()
    task, job = call()
    if job.token not in _warmed and task is not warm_up:
        _watched(warm_up, job, None, heartbeat)
    _warmed.add(job.token)
    return _watched(task, job, piece, heartbeat)


def _watched(task: Task, job: Job, piece: Any, heartbeat: Heartbeat) -> Any:
    HEARTBEAT.set(heartbeat)
    with interrupting(Limits(job.move_timeout)) if job.move_timeout < math.inf else nullcontext():
        return _done(task, job, piece)


def _done(task: Task, job: Job, piece: Any) -> Any:
    with logging_to(job.logs):
        return task(job, piece)


_warmed: set[str] = set()  # in a child, the jobs whose compiled code is loaded
