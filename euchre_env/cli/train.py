"""`euchre train`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from euchre_env.cli.options import Json, MoreOverrides, Overrides
from euchre_env.cli.output import agents_running, print_json, print_table, show


def train(
    more: MoreOverrides = None,
    config: Annotated[Path | None, Option(help="A YAML file. By default, PPO.")] = None,
    settings: Overrides = None,
    resume: Annotated[
        bool, Option("--resume", help="Continue run_dir, or else this config's latest run.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Learn bidding and card play by self-play, then play every baseline."""
    with agents_running():
        from euchre_env.arena.result import label_of
        from euchre_env.arena.statistics import Estimate
        from euchre_env.learn.run.config_file import read_overrides
        from euchre_env.learn.run.launch import launch
        from euchre_env.learn.run.report import STYLES

        overrides = read_overrides([*(settings or []), *(more or [])])
        report = launch(config, overrides, resume, quiet=False)
    if not report:  # a rank other than 0
        return
    if as_json:
        print_json(report)
        return
    first = next(iter(report["results"].values()))
    beside = "".join(f", beside {label_of(partner)}" for partner in first["agents"][2:])
    unit = "matches" if first["matches"] else "deals"
    by_rules = report.get("by_rules", {first["rules"]: report["results"]})
    games = f"{len(by_rules)} rule sets" if len(by_rules) > 1 else first["rules"]
    print_table(
        f"After {report['hands']:,} hands of {games} "
        f"in {report['seconds'] / 60:.1f} minutes, {STYLES[report['eval_policy']]}{beside}:",
        ["against", "points a hand (95%)", f"duplicate {unit}"],
        [
            [
                label_of(result["agents"][1]) + f" on {rules}" * (len(by_rules) > 1),
                str(Estimate(result["points_per_hand"], result["ci95"])),
                f"{result['deals']:,}",
            ]
            for rules, results in by_rules.items()
            for result in results.values()
        ],
    )
    if report["exploitability"] is not None:
        print(f"\nIts exact exploitability is {report['exploitability']:.4f} points a hand.")
    show(f"\nThe policy, learning_curve.png and report.json are in {report['run_dir']}.")
