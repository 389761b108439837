"""Reading files that may change under a long job, and writing ones that must not be lost."""

import csv
import errno
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar, Token
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from filelock import BaseFileLock, FileLock, Timeout

from euchre_env.errors import EuchreError, printable

Contents = TypeVar("Contents")
_already_read: ContextVar[dict[Any, Any] | None] = ContextVar("already_read", default=None)


class NoRoom(EuchreError):
    """A file that could not be written in full."""


def user_path(text: str | Path) -> Path:
    """With any `~` expanded. Unlike `Path.expanduser`, an unknown user is no error."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


@contextmanager
def files_frozen() -> Iterator[None]:
    """Within this, saving an agent's code or weights again does not change who is playing."""
    token = freeze_files()
    try:
        yield
    finally:
        _already_read.reset(token)


def freeze_files() -> Token[dict[Any, Any] | None]:
    """As `files_frozen`, for the rest of a worker's life."""
    return _already_read.set({} if _already_read.get() is None else _already_read.get())


def once_while_frozen(read: Callable[[Path], Contents]) -> Callable[[Path], Contents]:
    @wraps(read)
    def remembering(path: Path) -> Contents:
        known = _already_read.get()
        if known is None:
            return read(path)
        if (read, path) not in known:
            known[read, path] = read(path)
        return known[read, path]

    return remembering


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise NoRoom(f"Cannot write {path}: {error.strerror}. Make room on the disk.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which then takes the place of `path` whole or not at all."""
    partial = path.with_name(f".partial-{path.name}")
    try:
        with writing(path):
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def new_file(path: Path) -> Iterator[Callable[[str], None]]:
    """Yield a function that adds text, whole or not at all. A file that gets none is removed."""
    path = user_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        raise EuchreError(f"{path} already exists, and is never overwritten. Choose another name.")
    file, size = path.open("xb", buffering=0), 0

    def add(text: str) -> None:
        nonlocal size
        data = text.encode()
        with writing(path):
            while (written := file.tell() - size) < len(data):
                file.write(data[written:])
        size += len(data)

    try:
        yield add
    finally:
        with file:
            file.truncate(size)
        if not size:
            path.unlink()


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    """Text that starts like a formula gets a quote before it, or a spreadsheet would run it."""

    def as_text(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        return "'" * cell.lstrip().startswith(tuple("=+-@")) + printable(cell)

    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(as_text, r) for r in rows)
    return text.getvalue()


def write_files(folder: Path, files: dict[str, Any]) -> None:
    """None is replaced until all are written. A table with no rows takes away an earlier one."""
    with ExitStack() as stack:
        for name, contents in files.items():
            if not contents:
                continue
            if name.endswith(".json"):
                contents = json.dumps(contents, indent=2) + "\n"
            elif name.endswith(".csv"):
                contents = csv_text([contents[0], *(row.values() for row in contents)])
            partial = stack.enter_context(replacing(folder / name))
            partial.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    for name in [name for name, contents in files.items() if not contents]:
        (folder / name).unlink(missing_ok=True)


def write_json(path: Path, contents: Any) -> None:
    write_files(path.parent, {path.name: contents})


def file_name(text: str) -> str:
    """With no `=` or `:`, so that it can be named as an agent, and nothing that a shell reads."""
    return re.sub(r"[^\w.+-]+", "-", text).strip("-.")


def hold(folder: Path, kind: str) -> BaseFileLock:
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=1)  # a process that was just killed takes a moment to let go
    except Timeout:
        raise EuchreError(f"Another {kind} is using {folder}. Stop it first.") from None
    except (OSError, NotImplementedError) as error:
        raise EuchreError(
            f"Cannot lock {folder}, which keeps out a second {kind}: {error}. "
            "Choose a folder that you can write, on a disk that has locks."
        ) from None
    return lock


def claim(folder: Path, marker: str, kind: str) -> BaseFileLock:
    """Hold a folder that is new, or that has the `marker` of the same kind of work."""
    is_used = folder.is_file() or any(folder.glob("[!.]*"))
    if is_used and not (folder / marker).exists():
        raise EuchreError(
            f"{folder} is already in use, holds no {kind}, and is never overwritten. "
            "Choose another."
        )
    folder.mkdir(parents=True, exist_ok=True)
    return hold(folder, kind)


def numbered_folders(stem: Path) -> dict[int, Path]:
    """The folders `stem-1`, `stem-2`... that exist, by number."""
    siblings = stem.parent.iterdir() if stem.parent.is_dir() else []
    parts = [(path, *path.name.rpartition("-")) for path in siblings]
    return {int(n): path for path, name, _, n in parts if name == stem.name and n.isdecimal()}


def new_folder(chosen: Path | None, stem: Path, advice: str) -> Path:
    """Create `chosen`, which must hold nothing, or else the next of `stem`'s numbered folders."""
    if chosen is not None:
        chosen = user_path(chosen)
        if chosen.exists() and (not chosen.is_dir() or any(chosen.iterdir())):
            raise EuchreError(f"{chosen} is already in use, and is never overwritten. {advice}")
        chosen.mkdir(parents=True, exist_ok=True)
        return chosen
    stem.parent.mkdir(parents=True, exist_ok=True)
    while True:
        folder = stem.with_name(f"{stem.name}-{max(numbered_folders(stem), default=0) + 1}")
        with suppress(FileExistsError):  # another process took that number first
            folder.mkdir()
            return folder
