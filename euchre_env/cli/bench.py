"""`euchre bench`"""

import platform
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from euchre_env import __version__
from euchre_env.bench.timing import Figure, Stopwatch
from euchre_env.cli.options import Json
from euchre_env.cli.output import agents_running, print_json, print_table
from euchre_env.errors import one_of, positive_number, whole_number
from euchre_env.support.system import usable_cores

FORMAT_VERSION = 1
PARTS = {
    **dict.fromkeys(["vector", "aec", "solver", "startup"], "environments"),
    **dict.fromkeys(["decisions", "program", "review", "advice", "waiting", "aivat"], "agents"),
    **dict.fromkeys(["ppo", "ranks"], "training"),
    **dict.fromkeys(["tensor", "gpu"], "tensors"),
}
USUAL_PARTS = [name for name in PARTS if name != "gpu"]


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


def bench(
    parts: Annotated[
        list[str] | None,
        Argument(help=f"Any of: {', '.join(PARTS)}. By default, all but gpu."),
    ] = None,
    seconds: Annotated[float, Option(help="The length of each trial.")] = 1,
    repeats: Annotated[int, Option(help="Trials for each figure.")] = 3,
    as_json: Json = False,
) -> None:
    """Measure this kit's speed beside each installed peer. Run nothing else meanwhile."""
    watch = Stopwatch(positive_number("seconds", seconds), whole_number("repeats", repeats, 1, 100))
    names, figures = [one_of("part", name, PARTS) for name in parts or USUAL_PARTS], []
    try:
        with agents_running():
            for name in names:
                for figure in vars(import_module(f"euchre_env.bench.{PARTS[name]}"))[name](watch):
                    print(f"{figure.work}: {figure.ours} {figure.unit}", file=sys.stderr)
                    figures.append(figure)
    finally:
        if figures and as_json:
            rows = [figure.to_json() for figure in figures]
            print_json({"format": FORMAT_VERSION, "machine": machine(), "figures": rows})
        elif figures:
            title = "{processor}, {cores} cores. Medians, with the range:".format(**machine())
            print_table(
                title, ["work", "unit", "ours", "peer", "theirs", "ratio"], map(_row, figures)
            )


def _row(figure: Figure) -> list[str]:
    theirs = figure.theirs or ("not installed" if figure.peer else "")
    cells = figure.work, figure.unit, figure.ours, figure.peer or "", theirs, figure.ratio or ""
    return [str(cell) for cell in cells]
