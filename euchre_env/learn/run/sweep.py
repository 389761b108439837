"""A grid of runs, which can be stopped and taken up again."""

import os
import signal
import sys
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import torch

from euchre_env.arena.workers import MAX_WORKERS, require_build, require_executor, result_of
from euchre_env.errors import EuchreError, printable_lines, whole_number
from euchre_env.learn.run.config import normalise
from euchre_env.learn.run.folder import CHECKPOINT_FILE, wait_until_free
from euchre_env.learn.run.grid import Run, is_finished, plan
from euchre_env.learn.run.launch import launch
from euchre_env.learn.run.resuming import OPERATIONAL
from euchre_env.support.files import claim, files_frozen, user_path, write_json
from euchre_env.support.hashing import build
from euchre_env.support.processes import Call, Child, handling
from euchre_env.support.system import usable_cores

FORMAT_VERSION = 1
SWEEP_FILE, _RUNNING = "sweep.json", ".running"


def sweep(
    config: str | Path | Mapping[str, Any] | None,
    over: Mapping[str, Sequence[Any]],
    out: str | Path,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    quiet: bool = False,
    **overrides: Any,
) -> dict[str, Any]:
    """Train every combination of some settings. Called again, it finishes whatever is left.

    Args:
        config: As for `train`.
        over: By config key, its values. The key `config` takes config files.
        out: The sweep's folder, in which each run gets its own.
        workers: How many runs at once. By default, as many as there are cores for, or one for
            each GPU if they play there.
        executor: Any `concurrent.futures` executor, in place of `workers`.
        quiet: Show no progress.
        **overrides: Config keys for every run. A run has one process, unless `processes` is set.

    Returns:
        What `sweep.json` holds: `complete`, and the `runs`, each with its `settings`, `run_dir`,
        `status` and `error`. A run that fails does not stop the others.

    Raises:
        EuchreError: A combination is bad, or `out` holds something else. Nothing has then started.
        KeyboardInterrupt: After Ctrl-C or SIGTERM, once the runs under way have saved.
    """
    return run_grid(config, over, user_path(out), workers, executor, quiet, overrides)


def run_grid(
    config: str | Path | Mapping[str, Any] | None,
    over: Mapping[str, Sequence[Any]],
    out: Path,
    workers: int | None,
    executor: Executor | None,
    quiet: bool,
    overrides: Mapping[str, Any],
) -> dict[str, Any]:
    require_executor(executor, workers is not None)
    with files_frozen():
        runs = plan(config, normalise(over), normalise(overrides), out, is_local=not executor)
    if workers is None and any(run.plays_on_gpu for run in runs):
        workers = torch.cuda.device_count()
    elif workers is None:
        workers = max(1, usable_cores() // max(run.values["processes"] for run in runs))
        workers = min(workers, MAX_WORKERS)
    whole_number("workers", workers, 1, MAX_WORKERS)
    with ExitStack() as stack:
        stack.callback(claim(out, SWEEP_FILE, "sweep").release)
        rows = [_row(run) for run in runs]
        _write(out, rows)
        # Runs go on only while this file holds their sweep's mark, wherever they are.
        (running := out.absolute() / _RUNNING).write_text(mark := uuid.uuid4().hex)
        stack.enter_context(handling(signal.default_int_handler, signal.SIGTERM))
        pool = executor or stack.enter_context(ThreadPoolExecutor(workers))
        futures: dict[Future[str | None], dict[str, Any]] = {}
        stack.callback(_stop, running, futures)
        for number, (run, row) in enumerate(zip(runs, rows, strict=True)):
            if row["status"] != "finished":
                call = Call(_train, run._replace(folder=run.folder.absolute()), number, mark)
                futures[pool.submit(_in_own_process, build(), call)] = row
        _say(f"{len(futures)} of {len(runs)} runs are left to train, in {out}.", quiet)
        for count, future in enumerate(as_completed(futures), len(runs) - len(futures) + 1):
            try:
                error = result_of(future)
            except EuchreError as lost:
                error = str(lost)
            row = futures[future]
            row.update(status="failed" if error else "finished", error=error)
            _write(out, rows)
            _say(f"{count} of {len(runs)}: {row['run_dir']} {row['status']}. {error or ''}", quiet)
        return _write(out, rows)


def _row(run: Run) -> dict[str, Any]:
    status = "finished" if is_finished(run) else "unfinished"
    return {"settings": run.settings, "run_dir": str(run.folder), "status": status, "error": None}


def _write(out: Path, rows: list[dict[str, Any]]) -> dict[str, Any]:
    complete = all(row["status"] == "finished" for row in rows)
    contents = {"format": FORMAT_VERSION, "out": str(out), "complete": complete, "runs": rows}
    write_json(out / SWEEP_FILE, contents)
    return contents


def _in_own_process(senders_build: str, call: Call) -> str | None:
    """Why the run failed, if it did. Runs on one worker's threads would share torch's seed."""
    require_build(senders_build)
    with closing(Child()) as child:
        return child.run(call)


def _train(run: Run, number: int, mark: str) -> str | None:
    def stopped() -> bool:
        try:
            return run.folder.with_name(_RUNNING).read_text() != mark
        except FileNotFoundError:
            return True

    os.environ["LOCAL_RANK"] = str(number)  # so the runs take a machine's GPUs in turn
    wait_until_free(run.folder)  # an executor may hand out a task twice
    if stopped() or is_finished(run):
        return "It was stopped." if stopped() else None
    resume = (run.folder / CHECKPOINT_FILE).is_file()
    overrides = {key: run.values[key] for key in OPERATIONAL} | {"run_dir": os.fspath(run.folder)}
    try:
        launch(run.values, overrides, resume, quiet=True, code=run.code, stopped=stopped)
    except (KeyboardInterrupt, OSError) as error:
        return str(error) or "It was interrupted."
    return None


def _stop(running: Path, futures: Mapping["Future[Any]", dict[str, Any]]) -> None:
    """Start no more, and wait for the runs under way to save their checkpoints."""
    running.unlink(missing_ok=True)
    for future in futures:
        future.cancel()
    for row in futures.values():
        wait_until_free(Path(row["run_dir"]))


def _say(text: str, quiet: bool) -> None:
    if not quiet:
        print(printable_lines(text.strip()), file=sys.stderr)
