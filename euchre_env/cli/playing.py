"""Running evaluations from the command line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from euchre_env.cli.output import agents_running, progress_bar
from euchre_env.system import usable_cores

if TYPE_CHECKING:
    from euchre_env.arena.evaluation import Evaluation


def chosen_rules(rules: str | None, agents: Sequence[str]) -> str:
    """The rules asked for, or else those that the first weights file was trained for."""
    from euchre_env.agents.loading import trained_rules

    return rules or next(filter(None, map(trained_rules, agents)), "four_player")


def run_evaluations(
    evaluations: Sequence["Evaluation"],
    workers: int | None,
    move_timeout: float | None,
    start_timeout: float | None,
) -> None:
    """Agents always play in workers here, so that not even a crash loses the finished results."""
    from euchre_env.arena.evaluation import run_all
    from euchre_env.arena.workers import Workers

    count = usable_cores() if workers is None else workers
    with agents_running(), progress_bar(sum(each.size for each in evaluations)) as advance:
        run_all(evaluations, Workers(count, move_timeout, start_timeout, isolate=True), advance)
