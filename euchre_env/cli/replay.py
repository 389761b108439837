"""`euchre replay`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from euchre_env.cli.options import GameFile, GameNumber, Json
from euchre_env.cli.output import print_json


def replay(
    file: GameFile,
    game: GameNumber = 1,
    save: Annotated[
        Path | None, Option(help="Also write the game to a new .egn or .jsonl file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a recorded game, and check that every game in its file was legal."""
    from euchre_env.records.storage import chosen_replay, write_games
    from euchre_env.records.transcript import transcript

    chosen, games = chosen_replay(file, game, check_all=True)
    if save:
        write_games(save, chosen.record)
    if as_json:
        which: dict[str, Any] = {"game": game, "games": games} if games > 1 else {}
        print_json(chosen.to_json() | which)
        return
    print(transcript(chosen))
    if games > 1:
        print(f"That is game {game:,} of {games:,}, all of them legal. --game shows another.")
