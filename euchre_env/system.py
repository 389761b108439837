"""What the package needs from the operating system."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from euchre_env.errors import EuchreError

# For processes that each have one core to themselves.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def usable_cores() -> int:
    """The cores that this process may use, allowing for a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores or 1, math.ceil(int(quota) / int(period)))
    return cores or 1


def require_memory(size: int, what: str, fix: str) -> None:
    """Refuse, before allocating them, `size` bytes that this machine does not have."""
    limit = math.inf
    with suppress(AttributeError, OSError, ValueError):
        limit = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        limit = min(limit, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    if size > 0.8 * limit:
        raise EuchreError(
            f"{what} needs about {size / 1e9:,.1f} GB, "
            f"and this machine has {limit / 1e9:.1f}. {fix}"
        )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which then takes the place of `path` whole or not at all."""
    partial = path.with_name(f".partial-{path.name}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def numbered_folders(stem: Path) -> dict[int, Path]:
    """The folders `stem-1`, `stem-2`... that exist, by number."""
    siblings = stem.parent.iterdir() if stem.parent.is_dir() else []
    parts = [(path, *path.name.rpartition("-")) for path in siblings]
    return {int(n): path for path, name, _, n in parts if name == stem.name and n.isdecimal()}


def new_folder(chosen: Path | None, stem: Path, advice: str) -> Path:
    """Create `chosen`, which must hold nothing, or else the next of `stem`'s numbered folders."""
    if chosen is not None:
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
