"""`euchre play`"""

import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from euchre_env.cli.options import AGENT_HELP, RulesOption, TableSeed
from euchre_env.cli.output import interruptible
from euchre_env.errors import EuchreError, printable
from euchre_env.support.processes import handling

# Closing the terminal counts as Ctrl-C.
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def play(
    agents: Annotated[
        list[str] | None,
        Argument(
            help="One for all the other seats, or one each from your left. "
            f"By default, pretrained. {AGENT_HELP}"
        ),
    ] = None,
    rules: RulesOption = None,
    watch: Annotated[bool, Option("--watch", help="Give your seat to an agent too.")] = False,
    adviser: Annotated[str, Option(help="The agent that gives hints.")] = "search",
    seed: TableSeed = None,
    save: Annotated[
        Path | None, Option(help="A new .jsonl or .egn file for the hands. By default, in games/.")
    ] = None,
) -> None:
    """Play a match in the terminal."""
    from euchre_env.agents.loading import rules_for
    from euchre_env.table.game import TableGame
    from euchre_env.table.saving import Saver
    from euchre_env.table.terminal import play_in_terminal

    agents = agents or ["pretrained"]
    game = rules_for([*agents, adviser], rules)
    seats = game.seats if watch else game.seats - 1
    if len(agents) not in (1, seats):
        raise EuchreError(
            f"{game} has {seats} seats for agents, not {len(agents)}. Name one, or one for each."
        )
    lineup: list[str | None] = [] if watch else [None]
    lineup += agents * (seats // len(agents))
    with interruptible():
        saver = Saver(game, save)
        try:
            with (
                handling(signal.default_int_handler, *_ENDINGS),
                closing(TableGame(game, lineup, adviser, seed, saver)) as table,
            ):
                play_in_terminal(table)
        finally:
            if saver.path:
                print(printable(f"The game is saved in {saver.path}."), file=sys.stderr)
