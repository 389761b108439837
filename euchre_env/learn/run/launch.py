"""Starting a run: its config, its folder and its processes."""

import shutil
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from euchre_env.errors import EuchreError, printable
from euchre_env.learn.learner import Learner
from euchre_env.learn.run.config import merge, resolve
from euchre_env.learn.run.config_file import read_config
from euchre_env.learn.run.devices import is_out_of_memory
from euchre_env.learn.run.folder import RunFolder, read_checkpoint
from euchre_env.learn.run.group import Group, local_group, torchrun_place
from euchre_env.learn.run.monitor import Callback, Monitor
from euchre_env.learn.run.report import write_report
from euchre_env.learn.run.resuming import edits, folder_of_config, resumed_config, written_in
from euchre_env.learn.tensor.games import CPU
from euchre_env.learn.trainer import Trainer, Unhonoured
from euchre_env.support.files import NoRoom, files_frozen, user_path, writing
from euchre_env.support.processes import Call, handling
from euchre_env.support.system import usable_cores

MAX_AUTO_PROCESSES = 4  # each takes about 0.6 GB; ask for more with `processes`


def train(
    config: str | Path | Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    quiet: bool = False,
    callback: Callback | None = None,
    **overrides: Any,
) -> dict[str, Any]:
    """Train by self-play into a new folder, and then play every baseline.

    Args:
        config: A YAML file or a mapping. docs/config.md lists the keys.
        resume: Continue `run_dir`, or else this config's latest run.
        quiet: Show no progress.
        callback: Called after every update with a dict of `hands`, `seconds`, `iteration`,
            `progress`, the update's `metrics`, the latest of all that is `logged`, the `curve` so
            far, and as `agent` a copy of the policy. Once it returns False, the run saves and
            reports.
        **overrides: Config keys. An algorithm, network, encoder or agent may be a class.

    Returns:
        What `report.json` holds. Under torchrun, the ranks other than 0 return an empty dict.

    Raises:
        EuchreError: The config is bad, or the run failed. Its last good checkpoint is kept.
        KeyboardInterrupt: After Ctrl-C, once a checkpoint is saved.
    """
    if callback is not None and not callable(callback):
        raise EuchreError(f"callback must be a function of one dict, not {callback!r}.")
    return launch(config, overrides, resume, quiet, callback=callback)


def launch(
    source: str | Path | Mapping[str, Any] | None,
    overrides: Mapping[str, Any],
    resume: bool,
    quiet: bool,
    name: str | None = None,
    callback: Callback | None = None,
    code: Mapping[str, Any] | None = None,
    stopped: Callable[[], bool] = lambda: False,
) -> dict[str, Any]:
    """A run's folder is numbered after `name`, or else the config file, or else the algorithm."""
    rank, torchrun_size = torchrun_place()
    if rank > 0:
        with closing(Group(rank, torchrun_size)) as group:
            run_other_rank(group)
        return {}

    is_file = isinstance(source, str | Path)
    values: Any = read_config(Path(str(source))) if is_file else source or {}
    config, written = resolve(merge(values, overrides), code), written_in(values)
    algorithm = config.trainer.algorithm.rpartition(":")[2].lower()
    name = name or (Path(str(source)).stem if is_file else algorithm)
    with files_frozen(), ExitStack() as stack:
        folder = checkpoint = None
        if resume:
            own_folder = folder_of_config(user_path(str(source))) if is_file else None
            folder = RunFolder.reopen(config.trainer.run_dir or own_folder, name)
            stack.callback(folder.release)
            if folder.checkpoint.exists():  # or it was stopped before its first
                checkpoint = read_checkpoint(folder.checkpoint)
                changes = merge(edits(values, config, checkpoint, bool(own_folder)), overrides)
                config = resumed_config(checkpoint, config, changes, folder.path)
                if own_folder or not values:
                    written = checkpoint["written"] or {}
        config = replace(config, written=written)

        stack.enter_context(_one_thread())
        learner = Learner(config, 0, not checkpoint)  # before any folder is made
        size = torchrun_size or _process_count(learner, checkpoint)
        learner.require_room(size)
        if folder is None:
            folder = RunFolder.create(config.trainer.run_dir, name)
            stack.callback(folder.release)
        if not quiet:
            verb = "Resuming" if resume else "Training"
            more = f" and {len(config.rule_sets) - 1} more" * (len(config.rule_sets) > 1)
            line = f"{verb} {config.rules}{more} in {folder.path}: {_where(learner, size)}."
            print(printable(line), file=sys.stderr)
        try:
            with writing(folder.path):
                trainer = _lead(learner, folder, checkpoint, size, quiet, callback, stopped)
                return write_report(trainer, folder)
        except Unhonoured:
            if not resume:  # it holds only the first weights, and would be in the way
                stack.callback(shutil.rmtree, folder.path, ignore_errors=True)
            raise
        except NoRoom as error:
            advice = "Then add --resume, to go on from the last good checkpoint."
            raise EuchreError(f"{error} {advice}") from error


def _lead(
    learner: Learner,
    folder: RunFolder,
    checkpoint: dict[str, Any] | None,
    size: int,
    quiet: bool,
    callback: Callback | None,
    stopped: Callable[[], bool],
) -> Trainer:
    """Rank 0's part, up to the last checkpoint."""
    with ExitStack() as stack:
        signalled = stack.enter_context(_deferring_signals())
        if torchrun_place()[1]:
            group = Group(0, size)
        else:
            group = stack.enter_context(local_group(size, run_other_rank))
        stack.callback(group.close)
        if size > 1:
            group.exchange((Call(resolve, learner.config.flat(), learner.config.code), checkpoint))
        with group.failing_together():
            trainer = Trainer(learner, group, checkpoint)
        if trainer.progress == 1 and not quiet:
            print("Its budget is spent. To go on, --set more minutes or hands.", file=sys.stderr)
        monitor = Monitor(learner, trainer.state, folder.path, quiet, callback)
        stack.callback(monitor.close)
        try:
            trainer.run(folder, monitor, lambda: signalled() or stopped())
        except (Unhonoured, NoRoom):
            raise
        except (EuchreError, MemoryError, RuntimeError) as error:
            problem, half = str(error), -(-learner.setup.batch_hands // 2)
            if is_out_of_memory(error):
                problem = f"The run ran out of memory. Add --resume --set batch_hands={half}."
            elif not isinstance(error, EuchreError):
                raise
            kept = f"The last good checkpoint is in {folder.path}."
            raise EuchreError(f"{problem}\n{kept}") from error
    if trainer.interrupted or signalled():
        raise KeyboardInterrupt(
            f"Saved {folder.checkpoint} at {trainer.progress:.0%}. Add --resume to go on."
        )
    return trainer


def run_other_rank(group: Group) -> None:
    """The part of every other rank, which takes its config and checkpoint from rank 0."""
    with (
        files_frozen(),
        _one_thread(),
        _deferring_signals() as signalled,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", module="euchre_env")  # rank 0 shows them
        config, checkpoint = group.exchange(None)[0]
        with group.failing_together():
            trainer = Trainer(Learner(config(), group.rank, not checkpoint), group, checkpoint)
        trainer.run(None, None, signalled)


def _where(learner: Learner, size: int) -> str:
    processes = f"{size} process{'es' * (size > 1)}"
    if learner.device == CPU:
        return f"{processes} on cpu"
    if learner.obstacle:
        return f"{processes} on {learner.device}, but playing on the CPU, as {learner.obstacle}"
    return f"{processes}, playing and learning on {learner.device}"


def _process_count(learner: Learner, checkpoint: dict[str, Any] | None) -> int:
    if learner.config.trainer.processes is not None:
        return learner.config.trainer.processes
    if learner.place != CPU:
        return 1
    wanted = len(checkpoint["ranks"]) if checkpoint else MAX_AUTO_PROCESSES
    return min(usable_cores(), wanted)


@contextmanager
def _one_thread() -> Iterator[None]:
    """A process for each core beats threads within one, and sums in a repeatable order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # idle weights decay into a range that is very slow to compute
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)


@contextmanager
def _deferring_signals() -> Iterator[Callable[[], bool]]:
    """Note Ctrl-C and SIGTERM instead of stopping mid-update. A third one stops at once."""
    received = []

    def note(number: int, frame: object) -> None:
        received.append(number)
        if len(received) > 2:  # a launcher may pass on a signal that this process also got
            raise KeyboardInterrupt

    with handling(note, signal.SIGINT, signal.SIGTERM):
        yield lambda: bool(received)
