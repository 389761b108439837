"""Options that several subcommands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

AGENT_HELP = "A name, name:key=value, a weights file, file.py:Class or module:Class."

RulesOption = Annotated[
    str | None,
    Option(
        "--rules",
        help="A preset, or preset:rule=value,... By default, the rules that the weights "
        "were trained for, or else four_player.",
    ),
]
Seed = Annotated[int, Option(help="Decides the deals and the agents' random choices.")]
TableSeed = Annotated[int | None, Option(help="Decides the deals. By default, they are new.")]
GameFile = Annotated[Path, Argument(help="A .jsonl record, or an .egn or .emn file.")]
GameNumber = Annotated[int, Option(help="Which of the file's games, counted from 1.")]
Json = Annotated[bool, Option("--json", help="Print only JSON on stdout.")]
WorkerCount = Annotated[int | None, Option("--workers", help="Processes. By default, one a core.")]
Scheduler = Annotated[
    str | None, Option(help="A Dask scheduler's address, to use its cluster in place of --workers.")
]
MoveTimeout = Annotated[float | None, Option(help="Seconds allowed for each call to an agent.")]
StartTimeout = Annotated[
    float | None, Option(help="Seconds for creating an agent. With --move-timeout, 60 by default.")
]
Lifetime = Annotated[
    int | None, Option(help="Create agents afresh after this many deals or matches, at any size.")
]
Concurrency = Annotated[
    int | None, Option(help="Games in flight at once, for an agent that waits. Not with --workers.")
]
Out = Annotated[
    Path | None,
    Option(help="A folder that keeps each finished deal, so that none is played twice."),
]
OnIllegal = Annotated[
    str, Option(help="raise, or random: make a legal move for an agent that gives none.")
]
OnError = Annotated[
    str, Option(help="raise, or random: make a move for an agent that raises or is too slow.")
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE...", help="Config keys, as in --set minutes=2 seed=1."),
]
# An option takes one value, so the rest of those after --set arrive as arguments.
MoreOverrides = Annotated[list[str] | None, Argument(metavar="[KEY=VALUE]...", hidden=True)]
