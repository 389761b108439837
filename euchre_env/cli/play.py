"""`euchre play`"""

from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from euchre_env.cli.options import AGENT_HELP, RulesOption, TableSeed
from euchre_env.cli.output import interruptible
from euchre_env.cli.playing import chosen_rules
from euchre_env.errors import EuchreError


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
        Path | None, Option(help="A new .jsonl or .egn file for the finished hands.")
    ] = None,
) -> None:
    """Play a match in the terminal."""
    from euchre_env.engine.rules import Rules
    from euchre_env.table.game import TableGame
    from euchre_env.table.saving import saved_at_the_end
    from euchre_env.table.terminal import play_in_terminal

    agents = agents or ["pretrained"]
    game = Rules.parse(chosen_rules(rules, agents))
    seats = game.seats if watch else game.seats - 1
    if len(agents) not in (1, seats):
        raise EuchreError(
            f"{game} has {seats} seats for agents, not {len(agents)}. Name one, or one for each."
        )
    lineup: list[str | None] = [] if watch else [None]
    lineup += agents * (seats // len(agents))
    with interruptible():
        table = TableGame(game, lineup, adviser, seed)
        with closing(table), saved_at_the_end(table, save) if save else nullcontext():
            play_in_terminal(table)
