"""Running contests from the command line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from euchre_env.cli.output import agents_running, progress_bar
from euchre_env.system import usable_cores

if TYPE_CHECKING:
    from euchre_env.arena.contest import Contest


def chosen_rules(rules: str | None, agents: Sequence[str]) -> str:
    """The rules asked for, or else those that the first weights file was trained for."""
    from euchre_env.agents.loading import trained_rules

    return rules or next(filter(None, map(trained_rules, agents)), "four_player")


def play_contests(
    contests: Sequence["Contest"], workers: int | None, move_timeout: float | None
) -> None:
    """Agents always play in workers here, so that not even a crash loses the finished results."""
    from euchre_env.arena.workers import Workers

    count = usable_cores() if workers is None else workers
    with (
        agents_running(),
        Workers(count, move_timeout, isolate=True) as pool,
        progress_bar(sum(contest.size for contest in contests)) as advance,
    ):
        for contest in contests:
            contest.run(pool, advance)
