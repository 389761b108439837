"""`euchre league`"""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from euchre_env.cli import options as shared
from euchre_env.cli.output import agents_running, print_json, print_table, show
from euchre_env.cli.playing import playing
from euchre_env.errors import EuchreError, printable
from euchre_env.support.files import new_folder, user_path

WIDTH, COLUMNS = 80, 3
MOST_IN_A_GRID = 9  # entrants; the report has the grids of any number


def league(
    agents: Annotated[list[str], Argument(help=f"{shared.AGENT_HELP} NAME=AGENT names one.")],
    rules: shared.RulesOption = None,
    deals: Annotated[int, Option(help="Duplicate deals for each pairing.")] = 2000,
    seed: shared.Seed = 0,
    cross_play: Annotated[bool, Option(help="Also try the agents as partners.")] = True,
    out: Annotated[
        Path | None,
        Option(help="For the report, the logs and each finished deal. By default, league-N."),
    ] = None,
    workers: shared.WorkerCount = None,
    move_timeout: shared.MoveTimeout = None,
    as_json: shared.Json = False,
    start_timeout: shared.StartTimeout = None,
    scheduler: shared.Scheduler = None,
    lifetime: shared.Lifetime = None,
    concurrency: shared.Concurrency = None,
    on_illegal: shared.OnIllegal = "raise",
    on_error: shared.OnError = "raise",
    breakdown: Annotated[
        bool, Option("--breakdown", help="Show where each entrant loses its points, by aivat.")
    ] = False,
) -> None:
    """Play a round robin, fit ratings, and write JSON, CSV and an HTML report."""
    from euchre_env.arena.league import League

    options = {"lifetime": lifetime, "on_illegal": on_illegal, "on_error": on_error}
    with agents_running():
        table = League(agents, rules, deals, seed, cross_play, breakdown, out, **options)
    where = workers, move_timeout, start_timeout, scheduler, concurrency
    try:
        with playing(table.size, *where) as pool:
            table.run(*pool)
    finally:
        standings = table.standings()
        try:
            if as_json and (standings["ratings"] or standings["withdrawn"]):
                print_json(standings)
            elif standings["ratings"]:
                _show(standings)
        finally:  # even if the output's pipe has closed
            if standings["ratings"]:
                note = _write(standings, out)
                print(f"\n{printable(note)}", file=sys.stderr if as_json else None)
    if table.withdrawn:
        reasons = (f"{printable(k)} was withdrawn. {why}" for k, why in table.withdrawn.items())
        raise EuchreError("\n\n".join(reasons))


def _write(standings: dict[str, Any], out: Path | None) -> str:
    """Write the report, unless a partial one would replace another, and say where it is."""
    from euchre_env.arena.league_report import STANDINGS_FILE, write_league

    folder = user_path(out) if out else new_folder(None, Path("league"), "")
    if not standings["complete"] and (folder / STANDINGS_FILE).exists():
        return f"The report in {folder} is an earlier one."
    write_league(standings, folder)
    return f"report.html, league.json and the CSV files are in {folder}."


def _show(standings: dict[str, Any]) -> None:
    from euchre_env.arena import league_report as report

    print(f"Points a hand (95%) on {standings['deals']:,} duplicate deals of {standings['rules']}.")
    title = f"Ratings, where 0 is {standings['anchor'] or 'the mean'}:"
    print_table(title, report.RATINGS_HEADER, report.rating_rows(standings), WIDTH)
    print(report.PLACES)
    for entrant in standings["entrants"]:
        if entrant["illegal_moves"] or entrant["errors"]:
            show(f"{entrant['agent']} had {report.faults(entrant)}.")
    grids = {"Each row against each column:": report.grid(standings, "results", "opponent")}
    if standings["cross_play"]:
        title = "Each row beside each column, less the mean of their own teams:"
        grids[title] = report.grid(standings, "cross_play", "partner", report.SYNERGY)
    for title, (header, rows) in grids.items():
        if len(rows) <= MOST_IN_A_GRID:
            for start in range(1, len(header), COLUMNS):
                head, *body = ([row[0], *row[start : start + COLUMNS]] for row in (header, *rows))
                print_table(title, head, body, WIDTH)
    if not standings["complete"]:
        print("\nStopped early: some pairings are missing.")
