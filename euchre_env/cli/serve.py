"""`euchre serve`"""

import socket
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from euchre_env.cli.options import AGENT_HELP, RulesOption, TableSeed
from euchre_env.cli.output import interruptible
from euchre_env.errors import EuchreError, whole_number

LOOPBACK = "127.0.0.1"


def serve(
    agents: Annotated[
        list[str] | None,
        Argument(help=f"To offer beside the built-in ones and the latest in runs/. {AGENT_HELP}"),
    ] = None,
    rules: RulesOption = None,
    port: Annotated[int, Option(help="On 127.0.0.1. 0 takes any that is free.")] = 8000,
    seed: TableSeed = None,
    browser: Annotated[bool, Option(help="Open the page, if run from a terminal.")] = True,
    save: Annotated[Path, Option(help="The folder in which each game is kept.")] = Path("games"),
) -> None:
    """Open a card table in the browser, to play with the agents or watch them."""
    from euchre_env.agents.loading import rules_for
    from euchre_env.table.lobby import Lobby

    try:
        import uvicorn

        from euchre_env.table.routes import make_app
    except ModuleNotFoundError as error:
        raise EuchreError(
            f"The web table needs {error.name}, which comes with the serve extra. "
            "In your copy of euchre-env, run: pip install '.[serve]'"
        ) from None
    with interruptible():
        lobby = Lobby(agents or [], rules_for((agents or [])[:1], rules), seed, save)
        with closing(lobby), _listening(port) as listener:
            config = uvicorn.Config(make_app(lobby), log_level="warning", ws="none", lifespan="off")
            address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
            print(f"The table is at {address} and Ctrl-C closes it.", flush=True)
            if browser and sys.stdout.isatty():
                typer.launch(address)
            uvicorn.Server(config).run([listener])


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, whole_number("port", port, 0, 65_535)))
    except OSError as error:
        raise EuchreError(
            f"Cannot use port {port}: {error.strerror}. Give another --port."
        ) from None
