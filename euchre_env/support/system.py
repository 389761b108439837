"""What the package needs from the operating system."""

import math
import os
from contextlib import suppress
from pathlib import Path

from euchre_env.errors import EuchreError

# For processes that each have one core to themselves.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def usable_cores() -> int:
    """The cores that this process may use, allowing for a container's or a job's quota."""
    from loky import cpu_count  # slow to import, and workers never need it

    return cpu_count()


def require_memory(size: int, what: str, fix: str, gpu_bytes: int | None = None) -> None:
    """Refuse, before allocating them, `size` bytes that this machine or a GPU does not have."""
    limit = math.inf
    with suppress(AttributeError, OSError, ValueError):
        limit = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        own = Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip()
        groups = [Path("/sys/fs/cgroup", part) for part in (Path(own), *Path(own).parents)]
        texts = [file.read_text() for group in groups for file in group.glob("memory.max")]
        limit = min([limit, *(int(text) for text in texts if text.strip().isdecimal())])
    if size > (gpu_bytes or 0.8 * limit):
        holder, limit = ("the GPU", gpu_bytes) if gpu_bytes else ("this machine", limit)
        raise EuchreError(
            f"{what} needs about {size / 1e9:,.1f} GB, and {holder} has {limit / 1e9:.1f}. {fix}"
        )
