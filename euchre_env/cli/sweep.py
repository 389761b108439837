"""`euchre sweep`"""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from euchre_env.cli.options import Json, Overrides, Scheduler
from euchre_env.cli.output import agents_running, print_json, show
from euchre_env.cli.playing import cluster
from euchre_env.errors import EuchreError
from euchre_env.support.files import user_path
from euchre_env.support.specs import refuse_thousands


class Parser(TyperCommand):
    """Lets `--over` and `--set` each take every value up to the next flag."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread, flag = [], ""
        for before, word in zip(["", *args], args, strict=False):
            if word.startswith("-"):
                flag = word.partition("=")[0]
            elif flag in ("--over", "--set") and before != flag:
                spread.append(flag)
            spread.append(word)
        return super().parse_args(ctx, spread)


def sweep(
    over: Annotated[
        list[str],
        Option(metavar="KEY=A,B...", help="The grid, as in --over seed=0,1,2 algorithm=ppo,mmd."),
    ],
    out: Annotated[Path, Option(help="The sweep's folder. Name it again to go on.")],
    config: Annotated[Path | None, Option(help="A YAML file. By default, PPO.")] = None,
    settings: Overrides = None,
    workers: Annotated[int | None, Option(help="Runs at once. By default, one a core.")] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Train every combination of some settings, skipping the runs that have finished."""
    with agents_running(), cluster(scheduler) as executor:
        from euchre_env.learn.run.config_file import read_overrides
        from euchre_env.learn.run.sweep import run_grid

        grid: dict[str, list[Any]] = {}
        for pair in over:
            key, equals, text = pair.partition("=")
            if not equals or key in grid:
                raise EuchreError(f"Cannot sweep over {pair!r}. Write each key once, as key=a,b.")
            try:
                refuse_thousands(text, are_widths=False)
            except EuchreError as error:
                raise EuchreError(f"Cannot sweep over {pair!r}: {error}.") from None
            values = re.split(r",(?![^()\[\]{}]*[)\]}])", text)  # the commas outside brackets
            grid[key] = [read_overrides([f"{key}={value}"])[key.strip()] for value in values]
        overrides = read_overrides(settings or [])
        found = run_grid(config, grid, user_path(out), workers, executor, False, overrides)
    failed = [run for run in found["runs"] if run["status"] != "finished"]
    if as_json:
        print_json(found)
    elif not failed:
        show(f"All {len(found['runs'])} runs have finished. To see them: euchre compare {out}")
    if failed:
        reasons = "".join(f"\n{run['run_dir']}: {run['error']}" for run in failed)
        raise EuchreError(f"{len(failed)} of {len(found['runs'])} runs failed.{reasons}")
