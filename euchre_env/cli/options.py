"""Options that several subcommands share."""

from typing import Annotated

from typer import Option

AGENT_HELP = "A name, name:key=value, a weights file, file.py:Class or module:Class."

RulesOption = Annotated[
    str | None,
    Option(
        "--rules",
        help="A preset, or preset:rule=value,... By default, the rules that the first weights "
        "file was trained for, or else four_player.",
    ),
]
Seed = Annotated[int, Option(help="Decides the deals and the agents' random choices.")]
Json = Annotated[bool, Option("--json", help="Print only JSON on stdout.")]
WorkerCount = Annotated[int | None, Option("--workers", help="Processes. By default, one a core.")]
MoveTimeout = Annotated[float | None, Option(help="Seconds allowed for each call to an agent.")]
