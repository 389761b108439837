"""`euchre suite`"""

from typing import Annotated, Any

from typer import Argument, Option

from euchre_env.cli import options as shared
from euchre_env.cli.evaluate import show_usage
from euchre_env.cli.output import agents_running, print_json, print_table
from euchre_env.cli.playing import playing
from euchre_env.support.pages import percent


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
    evaluations = chosen.evaluations + chosen.references
    try:
        with playing(sum(each.size for each in evaluations), *where) as pool:
            run_all(evaluations, *pool)
    finally:
        report = chosen.to_json()
        if report["results"] and as_json:
            print_json(report)
        elif report["results"]:
            _show(report)


def _show(report: dict[str, Any]) -> None:
    from euchre_env.arena.result import label_of

    results, overall = report["results"], report.get("overall")
    agent, opponent, *partner = map(label_of, results[0]["agents"])
    part = f"the first {report['share']:.2%} of " if report["share"] < 1 else ""
    title = f"{agent} on {part}{report['suite']}" + f", against {opponent}" * len(partner)
    header = ["beside" if partner else "against", "duplicate", "points a hand (95%)", "hands won"]
    header += ["matches won (95%)", *[f"gain on {opponent}"] * bool(overall)]
    rows = []
    for result in results:
        size = f"{result['deals']:,} {'matches' if result['matches'] else 'deals'}"
        rows.append([label_of(result["agents"][-1]), size, *_cells(result)])
    rows += [["overall", "", *_cells(overall)]] if overall else []
    print_table(f"{title}:", header, rows)
    for result in results:
        show_usage(result["agents"][0])
    if not report["complete"]:
        print("\nStopped early: this is not a score on the suite.")


def _cells(row: dict[str, Any]) -> list[str]:
    from euchre_env.arena.statistics import Estimate

    wins = f"{percent(row['match_win_rate'])} ± {percent(row['match_ci95'])}"
    cells = [str(Estimate(row["points_per_hand"], row["ci95"])), percent(row.get("hands_won"))]
    cells.append("" if row["match_win_rate"] is None else wins)
    return cells + ([str(Estimate(row["gain"], row["gain_ci95"]))] if "gain" in row else [])
