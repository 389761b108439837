"""What subcommands print. Results go to stdout, and everything else to stderr."""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

import typer

from euchre_env.errors import printable, printable_lines

INTERRUPTED = 130


def show(text: object) -> None:
    """Print a line, in which nothing that a user named can drive the terminal."""
    print(printable_lines(text))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], width: int = 200
) -> None:
    """The first column is set left and the rest right. Every cell is plain text."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(name, justify="right", overflow="fold") for name in header]
    columns[0].justify = "left"
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
        for column, cell in zip(columns[1:], row[1:], strict=False):
            column.no_wrap |= " ± " in cell and len(cell) < 20  # names fold, and never figures
    show(f"\n{title}")
    width = shutil.get_terminal_size((width, 24)).columns
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar on stderr, or prints each tenth if that is a file."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        bar.add_task("Playing", total=total)
        (task,) = bar.tasks

        def advance(steps: int) -> None:
            tenths = task.percentage // 10
            bar.advance(task.id, steps)
            if bar.disable and task.percentage // 10 > tenths and (task.elapsed or 0) > 5:
                print(f"Played {task.percentage:.0f}%", file=sys.stderr)

        yield advance


@contextmanager
def interruptible() -> Iterator[None]:
    """End Ctrl-C with a line in place of a traceback."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        print(f"Interrupted. {interrupt}".strip(), file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


@contextmanager
def agents_running() -> Iterator[None]:
    """As `interruptible`, and stdout is kept clear of agents' prints, even those from C code."""
    _flush_stdout()
    results = os.dup(1)
    os.dup2(2, 1)
    try:
        with interruptible(), redirect_stdout(sys.stderr):
            yield
    finally:
        _flush_stdout()
        os.dup2(results, 1)
        os.close(results)


def _flush_stdout() -> None:
    for stream in filter(None, [sys.stdout, sys.__stdout__]):
        stream.flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
