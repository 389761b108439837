"""`euchre league`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from euchre_env.cli import options as shared
from euchre_env.cli.output import agents_running, print_json, print_table, show
from euchre_env.cli.playing import run_evaluations
from euchre_env.support.files import new_folder, user_path


def league(
    agents: Annotated[list[str], Argument(help=shared.AGENT_HELP)],
    rules: shared.RulesOption = None,
    deals: Annotated[int, Option(help="Duplicate deals for each pairing.")] = 2000,
    seed: shared.Seed = 0,
    cross_play: Annotated[bool, Option(help="Also try the agents as partners.")] = True,
    out: Annotated[
        Path | None,
        Option(help="For the report, and each finished deal. By default, league-N."),
    ] = None,
    workers: shared.WorkerCount = None,
    move_timeout: shared.MoveTimeout = None,
    as_json: shared.Json = False,
    start_timeout: shared.StartTimeout = None,
    scheduler: shared.Scheduler = None,
    lifetime: shared.Lifetime = None,
    concurrency: shared.Concurrency = None,
) -> None:
    """Play a round robin, fit ratings, and write JSON, CSV and an HTML report."""
    from euchre_env.arena.league import PAIRINGS, League
    from euchre_env.arena.league_report import write_league

    with agents_running():
        table = League(agents, rules, deals, seed, cross_play, lifetime, out)
    if out is None or not ((folder := user_path(out)) / PAIRINGS).is_dir():
        folder = new_folder(out, Path("league"), "Give --out a new folder.")
    try:
        run_evaluations(
            table.evaluations, workers, move_timeout, start_timeout, scheduler, concurrency
        )
    finally:
        if table.evaluations[0].complete:
            standings = table.standings()
            write_league(standings, folder)
            if as_json:
                print_json(standings)
            else:
                _show(standings, folder)
        elif out is None:
            folder.rmdir()


def _show(standings: dict[str, Any], folder: Path) -> None:
    from euchre_env.arena.league_report import grid, rating_rows

    print(f"Points a hand (95%) on {standings['deals']:,} duplicate deals of {standings['rules']}.")
    zero = standings["anchor"] or "the mean"
    print_table(
        f"Ratings, where 0 is {zero}:", ["agent", "rating", "ms a decision"], rating_rows(standings)
    )
    print_table("Each row against each column:", *grid(standings, "results", "opponent"))
    if standings["cross_play"]:
        title = f"Each row partnered by each column, against {standings['cross_play_opponent']}:"
        print_table(title, *grid(standings, "cross_play", "partner"))
    if not standings["complete"]:
        print("\nStopped early: some pairings are missing.")
    show(f"\nreport.html, league.json and the CSV files are in {folder}.")
