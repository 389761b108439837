"""`euchre suite`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from euchre_env.cli import options as shared
from euchre_env.cli.evaluate import show_usage
from euchre_env.cli.output import agents_running, print_json, print_table
from euchre_env.cli.playing import playing
from euchre_env.support.pages import percent

if TYPE_CHECKING:
    from euchre_env.arena.result import Result


def suite(
    agent: Annotated[str, Argument(help=shared.AGENT_HELP)],
    name: Annotated[
        str | None,
        Option(
            "--suite",
            help="A preset's name, then -v1; or partners-v2, partners-v1 or costly-v1. By "
            "default, that of the weights' own rules, or else standard-v1.",
        ),
    ] = None,
    workers: shared.WorkerCount = None,
    move_timeout: shared.MoveTimeout = None,
    as_json: shared.Json = False,
    start_timeout: shared.StartTimeout = None,
    scheduler: shared.Scheduler = None,
    share: Annotated[float, Option(help="For a slow agent, play only this first part.")] = 1,
    concurrency: shared.Concurrency = None,
    out: shared.Out = None,
    on_illegal: shared.OnIllegal = "raise",
    on_error: shared.OnError = "raise",
) -> None:
    """Score an agent on fixed rules, deals and opponents, for figures that others can compare."""
    from euchre_env.arena.evaluation import run_all
    from euchre_env.arena.suites import Suite

    with agents_running():
        chosen = Suite(name, agent, share, out, on_illegal=on_illegal, on_error=on_error)
    where = workers, move_timeout, start_timeout, scheduler, concurrency
    try:
        with playing(sum(each.size for each in chosen.evaluations), *where) as pool:
            run_all(chosen.evaluations, *pool)
    finally:
        results = [evaluation.result() for evaluation in chosen.evaluations if evaluation.played]
        if results and as_json:
            print_json(chosen.to_json())
        elif results:
            agents, rows = results[0].agents, [*map(_row, results)]
            part = f"the first {share:.2%} of " if share < 1 else ""
            title = f"{agents[0].label} on {part}{chosen.name}"
            if chosen.has_partners:
                title += f", against {agents[1].label}"
            if chosen.has_partners and chosen.complete:
                points, wins = chosen.overall()
                rows.append(["overall", "", str(points), "", " ± ".join(map(percent, wins))])
            header = ["duplicate", "points a hand (95%)", "hands won", "matches won (95%)"]
            print_table(f"{title}:", ["beside" if agents[2:] else "against", *header], rows)
            for result in results:
                show_usage(result.agents[0])
            if not chosen.complete:
                print("\nStopped early: this is not a score on the suite.")


def _row(result: "Result") -> list[str]:
    size = f"{result.deals:,} {'matches' if result.matches else 'deals'}"
    wins = f"{percent(result.match_win_rate)} ± {percent(result.match_ci95)}"
    figures = str(result.points), percent(result.hands_won), wins if result.matches else ""
    return [result.agents[-1].label, size, *figures]
