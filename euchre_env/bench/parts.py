"""The parts of the benchmark, by name. Each is imported only if it is run."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from euchre_env import __version__
from euchre_env.bench.timing import Figure, Stopwatch
from euchre_env.errors import one_of
from euchre_env.support.system import usable_cores

FORMAT_VERSION = 1
PARTS = {
    **dict.fromkeys(["vector", "aec", "solver", "startup"], "environments"),
    **dict.fromkeys(["decisions", "program", "review", "advice", "waiting", "aivat"], "agents"),
    **dict.fromkeys(["ppo", "ranks"], "training"),
    **dict.fromkeys(["tensor", "gpu"], "tensors"),
}
USUAL_PARTS = [name for name in PARTS if name != "gpu"]


def run_parts(names: Sequence[str], watch: Stopwatch) -> Iterator[Figure]:
    for name in [one_of("part", name, PARTS) for name in names]:
        yield from getattr(import_module(f"{__package__}.{PARTS[name]}"), name)(watch)


def machine() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        about = Path("/proc/cpuinfo").read_text().split("model name")[1]
        processor = about.splitlines()[0].strip("\t :")
    return {
        "processor": processor,
        "cores": usable_cores(),
        "python": platform.python_version(),
        "euchre_env": __version__,
    }
