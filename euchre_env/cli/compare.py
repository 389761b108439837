"""`euchre compare`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from euchre_env.cli.options import Json, WorkerCount
from euchre_env.cli.output import agents_running, print_json, print_table, show
from euchre_env.support.files import new_folder
from euchre_env.support.system import usable_cores

MAX_PAIRS = 28  # to print, for eight groups. The files have them all.


def compare(
    folders: Annotated[list[Path], Argument(help="Sweeps, runs, or folders of runs.")],
    x: Annotated[str, Option("--x", help="The curves' axis: hands or minutes.")] = "hands",
    out: Annotated[
        Path | None, Option(help="A new folder. By default, compare-1, compare-2...")
    ] = None,
    as_json: Json = False,
    group_by: Annotated[
        list[str] | None, Option(metavar="KEY", help="Group by this key alone. It may be repeated.")
    ] = None,
    suite: Annotated[str | None, Option(help="Score each run on this suite.")] = None,
    share: Annotated[float, Option(help="Play only this first part of the suite.")] = 1,
    code: Annotated[
        list[str] | None, Option(help="For a suite, a network or encoder of yours: file.py:Class.")
    ] = None,
    workers: WorkerCount = None,
) -> None:
    """Group runs that differ only in seed, and write a table, JSON, CSV and a figure."""
    with agents_running():
        from euchre_env.arena.workers import MAX_WORKERS
        from euchre_env.learn import compare as compare_runs
        from euchre_env.learn.run.compare_report import write_comparison

        count = min(usable_cores(), MAX_WORKERS) if workers is None else workers
        options: Any = {"suite": suite, "share": share, "code": code or (), "workers": count}
        found = compare_runs(folders, x=x, group_by=group_by or (), **options)
        folder = new_folder(out, Path("compare"), "Give --out a new folder.")
    try:
        if as_json:
            print_json(found)
        else:
            _show(found)
    finally:  # even if the output's pipe has closed
        write_comparison(found, folder)
    if not as_json:
        figures = "" if suite else "figure.pdf, figure.png, "
        show(f"\n{figures}compare.json and the CSV files are in {folder}.")


def _show(found: dict[str, Any]) -> None:
    from euchre_env.learn.run.compare_report import comparable

    parts = comparable(found["groups"])
    for (rules, baseline), groups in parts.items():
        exact = any(group["exploitability"] is not None for group in groups)
        header = ["settings", "runs", "hands", "points a hand", *["exploitability"] * exact]
        title = f"On {rules} against {baseline}, with 95% intervals over seeds and deals:"
        print_table(title, header, [_row(group)[: len(header)] for group in groups])
        if found["suite"]:
            _show_suite(groups)
        pairs = [
            d for d in found["differences"] if (d["rules"], d["baseline"]) == (rules, baseline)
        ]
        if 0 < len(pairs) <= MAX_PAIRS:
            rows = [[d["first"], d["second"], _cell(d, "points_per_hand", "ci95")] for d in pairs]
            print_table("Each difference, in points a hand:", ["first", "less second", ""], rows)
    if len(parts) > 1:
        show("\nThose tables differ in rules or baseline, so they cannot be compared.")
    if found["also_differ_in"]:
        show(f"\nThe groups also differ in: {', '.join(found['also_differ_in'])}.")
    if pooled := dict.fromkeys(key for group in found["groups"] for key in group["pooled_over"]):
        show(f"\nRuns within a group differ in: {', '.join(pooled)}.")
    if not all(group["paired"] for group in found["groups"]):
        show("\nSome runs do not record each deal's result, so their intervals are cautious.")
    for run in found["unchecked"]:
        keys = ", ".join(run["parts"])
        show(f"{run['run_dir']} does not record the content of its {keys}. It is matched by name.")
    for run in found["left_out"]:
        show(f"Left out {run['run_dir']}. {run['reason']}")


def _show_suite(groups: list[dict[str, Any]]) -> None:
    rows = []
    for legs in zip(*(group["results"] for group in groups), strict=True):
        name = f"beside {legs[0]['partner']}" if legs[0]["partner"] else legs[0]["opponent"]
        name += ", in matches" * bool(legs[0]["matches"] and not legs[0]["partner"])
        rows.append([name, *(_cell(leg, "points_per_hand", "ci95") for leg in legs)])
    print_table("Its parts, in points a hand:", ["", *(group["label"] for group in groups)], rows)


def _row(group: dict[str, Any]) -> list[str]:
    points = _cell(group, "points_per_hand", "ci95")
    exact = _cell(group, "exploitability", "exploitability_ci95").lstrip("+")
    return [group["label"], str(group["runs"]), f"{group['hands']:,}", points, exact]


def _cell(figures: dict[str, Any], mean: str, ci95: str) -> str:
    none = " (one run: no interval)" if figures.get("runs") == 1 else " (no interval)"
    spread = none if figures[ci95] is None else f" ± {max(figures[ci95], 1e-4):.4f}"
    return "" if figures[mean] is None else f"{figures[mean]:+.4f}{spread}"
