"""`euchre eval`"""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from euchre_env.cli import options as shared
from euchre_env.cli.output import agents_running, print_json, print_table, show
from euchre_env.cli.playing import playing
from euchre_env.support.files import csv_text, new_file
from euchre_env.support.pages import percent

if TYPE_CHECKING:
    from euchre_env.arena.result import Result


def evaluate(
    agent: Annotated[str, Argument(help=shared.AGENT_HELP)],
    opponent: Annotated[str, Argument(help="Named in the same way.")] = "heuristic",
    rules: shared.RulesOption = None,
    deals: Annotated[int | None, Option(help="Single hands at 0-0. By default, 10,000.")] = None,
    matches: Annotated[int | None, Option(help="Whole matches, in place of --deals.")] = None,
    seed: shared.Seed = 0,
    until_significant: Annotated[
        bool, Option("--until-significant", help="Stop as soon as either side is clearly ahead.")
    ] = False,
    workers: shared.WorkerCount = None,
    move_timeout: shared.MoveTimeout = None,
    save: Annotated[Path | None, Option(help="A new .jsonl file for every game played.")] = None,
    as_json: shared.Json = False,
    partner: Annotated[
        str | None, Option(help="The first agent's partner. By default, a copy of it.")
    ] = None,
    start_timeout: shared.StartTimeout = None,
    scheduler: shared.Scheduler = None,
    on_illegal: shared.OnIllegal = "raise",
    on_error: shared.OnError = "raise",
    csv: Annotated[Path | None, Option(help="A new .csv file with a row for each deal.")] = None,
    lifetime: shared.Lifetime = None,
    concurrency: shared.Concurrency = None,
    out: shared.Out = None,
    estimator: Annotated[
        str, Option(help="duplicate, or aivat: less luck, and where the points were lost.")
    ] = "duplicate",
) -> None:
    """Play two agents against each other, with every deal played from each side."""
    from euchre_env.arena.evaluation import Evaluation, run_all

    with agents_running():
        agents = [agent, opponent] if partner is None else [agent, opponent, partner]
        options = seed, until_significant, on_illegal, on_error, lifetime, out, estimator
        evaluation = Evaluation(agents, rules, deals, matches, *options)
    where = workers, move_timeout, start_timeout, scheduler, concurrency
    with new_file(csv) if csv else nullcontext() as write:
        try:
            with evaluation.saving(save), playing(evaluation.size, *where) as pool:
                run_all([evaluation], *pool)
        finally:
            try:
                if evaluation.played and as_json:
                    print_json(evaluation.result().to_json())
                elif evaluation.played:
                    _show(evaluation.result())
            finally:  # even if the output's pipe has closed
                if evaluation.played and write:
                    write(csv_text(evaluation.tally.rows()))


def _show(result: "Result") -> None:
    from euchre_env.arena.result import BIDS_HEADER, bid_rows

    show(result)
    if result.hands_won is not None:
        print(f"Hands won: {result.hands_won:.1%} ± {percent(result.hands_won_ci95)}")
    if result.match_win_rate is not None:
        print(f"Matches won: {result.match_win_rate:.1%} ± {percent(result.match_ci95)}")
    print(f"Intervals are 95%. Seed {result.seed}, {result.hands:,} hands played.")
    if result.significant is not None:
        print(
            f"Sequential test: the difference is {'' if result.significant else 'not '}significant."
        )
    if not result.complete:
        print("Stopped early: these figures cover only what was finished.")
    if result.breakdown:
        _show_breakdown(result.breakdown)
    for agent in result.agents:
        style = {None: "", True: ", sampling its moves", False: ", playing its likeliest move"}
        print_table(
            f"{agent.label}{style[agent.samples_moves]}: "
            f"{1000 * agent.seconds_per_decision:.3g} ms a decision",
            BIDS_HEADER,
            bid_rows(agent.by_position),
        )
        show_usage(vars(agent))


def show_usage(agent: dict[str, Any]) -> None:
    faults = {"moves_replaced": agent["illegal_moves"], "errors": agent["errors"]}
    used = (agent["usage"] or {}) | {name: count for name, count in faults.items() if count}
    if used:
        print(", ".join(f"{name.replace('_', ' ')}: {n:,}" for name, n in used.items()))


def _show_breakdown(breakdown: dict[str, Any]) -> None:
    from euchre_env.arena.result import part_rows
    from euchre_env.engine.view import View
    from euchre_env.envs.rendering.text import table_text

    baseline = breakdown["baseline"]
    title = f"By aivat: the result of {baseline}, and what moving otherwise gained:"
    print_table(title, ["part", "points a hand (95%)"], part_rows(breakdown))
    for worst in breakdown["costliest"]:
        print(
            f"\nDeal {worst['deal']}: {worst['move']}, where {baseline} plays "
            f"{worst['baseline_move']}, was worth {worst['points']:+.2f}.\n"
            f"{table_text(View.from_json(worst['view']))}\n{json.dumps(worst['position'])}"
        )
