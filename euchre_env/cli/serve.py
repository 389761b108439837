"""`euchre serve`"""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from euchre_env.cli.options import AGENT_HELP, RulesOption, TableSeed
from euchre_env.cli.output import interruptible
from euchre_env.cli.playing import chosen_rules


def serve(
    agents: Annotated[
        list[str] | None,
        Argument(help=f"To offer beside the built-in ones and the latest in runs/. {AGENT_HELP}"),
    ] = None,
    rules: RulesOption = None,
    port: Annotated[int, Option(help="On 127.0.0.1. 0 takes any that is free.")] = 8000,
    seed: TableSeed = None,
    browser: Annotated[bool, Option(help="Open the page, if run from a terminal.")] = True,
) -> None:
    """Open a card table in the browser, to play with the agents or watch them."""
    from euchre_env.engine.rules import Rules
    from euchre_env.table import server
    from euchre_env.table.lobby import Lobby

    def announce(address: str) -> None:
        print(f"The table is at {address} and Ctrl-C closes it.", flush=True)
        if browser and sys.stdout.isatty():
            typer.launch(address)

    with interruptible():
        lobby = Lobby(agents or [], Rules.parse(chosen_rules(rules, agents or [])), seed)
        server.serve(lobby, port, announce)
