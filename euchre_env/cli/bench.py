"""`euchre bench`"""

import sys
from typing import Annotated

from typer import Argument, Option

from euchre_env.bench.parts import FORMAT_VERSION, PARTS, USUAL_PARTS, machine, run_parts
from euchre_env.bench.timing import Figure, Stopwatch
from euchre_env.cli.options import Json
from euchre_env.cli.output import agents_running, print_json, print_table
from euchre_env.errors import positive_number, whole_number


def bench(
    parts: Annotated[
        list[str] | None,
        Argument(help=f"Any of: {', '.join(PARTS)}. By default, all but gpu."),
    ] = None,
    seconds: Annotated[float, Option(help="The length of each trial.")] = 1,
    repeats: Annotated[int, Option(help="Trials for each figure.")] = 5,
    as_json: Json = False,
) -> None:
    """Measure this kit's speed beside each installed peer. Run nothing else meanwhile."""
    watch = Stopwatch(positive_number("seconds", seconds), whole_number("repeats", repeats, 1, 100))
    figures = []
    try:
        with agents_running():
            for figure in run_parts(parts or USUAL_PARTS, watch):
                print(f"Measured: {figure.work}", file=sys.stderr)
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
