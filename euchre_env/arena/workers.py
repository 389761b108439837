"""Where the pieces of a job are played: here, in our processes or threads, or on an executor."""

import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

from euchre_env.arena.duplicate import Job, passed_on, warm_up
from euchre_env.arena.heartbeat import Heartbeat, Limits
from euchre_env.errors import EuchreError, positive_number, whole_number
from euchre_env.support.files import files_frozen, freeze_files
from euchre_env.support.hashing import build
from euchre_env.support.processes import Call, Child, ChildThread, Died

MAX_WORKERS = 256
START_TIMEOUT = 60
_POLL_SECONDS = 0.05
_SUBMITTED_AHEAD = 256  # pieces that an executor holds at once

Task = Callable[[Job, Any, Heartbeat | None], Any]  # of the job, a piece, and whom to keep posted
Keep = Callable[[Any, Any], None]  # of a piece and its result


class Workers:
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
        self.count = whole_number("workers", count, 1, MAX_WORKERS)
        for name, limit in ("move_timeout", move_timeout), ("start_timeout", start_timeout):
            if limit is not None:
                positive_number(name, limit)
        self._limits = Limits(move_timeout, start_timeout or (move_timeout and START_TIMEOUT))
        self._isolated = isolate or count > 1 or any(self._limits)
        require_executor(executor, count > 1 or any(self._limits))
        self._executor, self.in_threads = executor, concurrency is not None
        if self.in_threads and (count > 1 or executor):
            raise EuchreError(
                "concurrency plays in threads of this process. Leave out workers and any cluster."
            )
        if self.in_threads:
            self.count = whole_number("concurrency", concurrency, 1, MAX_WORKERS)
        if isinstance(executor, ThreadPoolExecutor):
            warnings.warn(
                "An executor's threads are not concurrent here: they take turns, so that results "
                "repeat. To keep several games in flight, give concurrency in its place.",
                stacklevel=3,
            )
        self._children: dict[Child | ChildThread, Heartbeat] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._children:
            for heartbeat in self._children.values():
                heartbeat.is_wanted = False
            for child in self._children:
                child.stop()
            self._children = {}
            self._folder.cleanup()

    def map(
        self, task: Task, job: Job, pieces: Sequence[Any], keep: Keep = lambda piece, result: None
    ) -> Generator[Any, None, None]:
        """Each piece's result in order. A failure is raised in its turn, after all before it.

        `keep` is given each result first, and from our own workers as soon as it comes.
        """
        if (self._isolated and self._executor is None) or self.in_threads:
            try:
                if self.in_threads:
                    with passed_on():
                        yield from self._on_children(lambda: partial(task, job), job, pieces, keep)
                else:
                    call = Call(partial, _in_child, task, job)
                    yield from self._on_children(call, job, pieces, keep)
            except BaseException:  # an early stop too: the work under way is no longer wanted
                self.__exit__()
                raise
        else:
            results = (task(job, piece, None) for piece in pieces)
            if self._executor is not None:
                results = _on_executor(self._executor, Call(partial, _alone, task, job), pieces)
            with closing(results):
                for piece, result in zip(pieces, results, strict=True):
                    keep(piece, result)
                    yield result

    def _on_children(
        self, call: Callable[[], Any], job: Job, pieces: Sequence[Any], keep: Keep
    ) -> Generator[Any, None, None]:
        self._start(min(self.count, len(pieces)))
        waiting, busy = deque(enumerate(pieces)), dict[Child | ChildThread, int]()
        finished: dict[int, Any] = {}
        for number in range(len(pieces)):
            while number not in finished:
                for child, heartbeat in self._children.items():
                    if child not in busy and waiting:
                        busy[child], piece = waiting.popleft()
                        child.send(partial(_unpacking, call, piece, heartbeat))
                for child, outcome in self._outcomes(job):
                    if isinstance(outcome, BaseException):
                        if child not in busy and waiting:
                            raise outcome  # it died while idle
                        waiting.clear()
                    elif child in busy:
                        keep(pieces[busy[child]], outcome)
                    if child in busy:
                        finished[busy.pop(child)] = outcome
            if isinstance(finished[number], BaseException):
                raise finished[number]
            yield finished.pop(number)

    def _start(self, wanted: int) -> None:
        if not self._children:
            self._folder = tempfile.TemporaryDirectory(prefix="euchre-", ignore_cleanup_errors=True)
            self._replies: SimpleQueue[tuple[Any, Any]] = SimpleQueue()
        for number in range(len(self._children), wanted):
            child = (ChildThread if self.in_threads else Child)(self._replies)
            self._children[child] = Heartbeat(Path(self._folder.name, str(number)))

    def _outcomes(self, job: Job) -> Generator[tuple[Any, Any], None, None]:
        """Wait a moment for a reply, and stop any worker whose agent has run out of time."""
        with suppress(Empty):
            child, outcome = self._replies.get(timeout=_POLL_SECONDS)
            if isinstance(outcome, Died):
                problem = f"ended its process (exit code {outcome.exit_code})."
                heartbeat = self._children[child]
                outcome = EuchreError(f"A worker {problem} It may have run out of memory.")
                outcome = heartbeat.blame(job.rules, problem) if heartbeat.in_call else outcome
            yield child, outcome
        for child, heartbeat in self._children.items():
            if limit := heartbeat.overrun(self._limits):
                heartbeat.is_wanted = False
                child.stop()
                error = heartbeat.blame(job.rules, f"took longer than the {limit:g} s allowed.")
                heartbeat.end()
                yield child, error


def require_executor(executor: Executor | None, has_own_workers: bool) -> None:
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise EuchreError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
    if executor is not None and has_own_workers:
        raise EuchreError(
            "An executor has workers of its own, which cannot be stopped in mid-move. "
            "Leave out either it, or workers and any time limits."
        )


def _on_executor(
    executor: Executor, call: Call, pieces: Sequence[Any]
) -> Generator[Any, None, None]:
    unsent = (executor.submit(_on_any_worker, build(), call, piece) for piece in pieces)
    futures: deque[Future[Any]] = deque(islice(unsent, _SUBMITTED_AHEAD))
    try:
        while futures:
            yield result_of(futures.popleft())
            futures.extend(islice(unsent, 1))
    finally:
        for future in futures:
            future.cancel()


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
    return call()(piece, None)


def _unpacking(call: Callable[[], Any], piece: Any, heartbeat: Heartbeat | None) -> Any:
    return call()(piece, heartbeat)


def _alone(task: Task, job: Job, piece: Any, heartbeat: None) -> Any:
    with files_frozen():
        if task is not warm_up:
            warm_up(job, None, None)  # an agent's file may import torch, which must then be seeded
        return task(job, piece, heartbeat)


def _in_child(task: Task, job: Job, piece: Any, heartbeat: Heartbeat) -> Any:
    freeze_files()
    if task is not warm_up and job.number not in _warmed:
        warm_up(job, None, heartbeat)
    _warmed.add(job.number)
    return task(job, piece, heartbeat)


_warmed: set[int] = set()  # in a worker, the jobs whose compiled code is loaded
