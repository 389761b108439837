"""Reading and writing game files of either kind."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from euchre_env.engine import Rules
from euchre_env.errors import EuchreError
from euchre_env.records.egn.reader import read_egn, read_match
from euchre_env.records.egn.ruleset import ruleset_of
from euchre_env.records.egn.writer import egn_of
from euchre_env.records.jsonl import line_of, read_line
from euchre_env.records.record import GameRecord
from euchre_env.records.replaying import Replay, replay
from euchre_env.support.files import NoRoom, new_file, user_path

MAX_FILE_BYTES = 2**28
MAX_GAME_CHARACTERS = 2**23  # an EGN file, or one line
_BINARY = "EGN's binary form, which is not read here. Turn that into .egn with EGN's own converter."
_EGN_MARK = re.compile(r'(?<!\\)"fileType"\s*:')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_MATCH_MARK = re.compile(_EGN_MARK.pattern + r'\s*"Euchre Match Notation"')


def read_games(path: str | Path) -> list[GameRecord]:
    """Every game in a file, each checked against the rules.

    Args:
        path: JSON Lines, EGN or one of EGN's match files, of up to 256 MiB.

    Raises:
        EuchreError: The file cannot be read, or a game breaks a rule. The message says where.
    """
    return [game.record for game in replays_in(path)]


def chosen_replay(path: str | Path, number: int, check_all: bool) -> tuple[Replay, int]:
    """The game of that number, counted from 1, and how many games were read."""
    chosen, games = None, 0
    for games, game in enumerate(replays_in(path), 1):
        chosen = game if games == number else chosen
        if chosen and not check_all:
            break
    if chosen is None:
        raise EuchreError(f"{path} has no game {number}. Choose one from 1 to {games:,}.")
    return chosen, games


def replays_in(path: str | Path) -> Iterator[Replay]:
    """One at a time, so that a large file need not fit in memory."""
    path, where, found = user_path(path), "", False
    try:
        with _opened(path) as file:
            text = file.read(MAX_GAME_CHARACTERS + 1)
            if path.suffix.lower() == ".emn" or _MATCH_MARK.search(text):
                games = list(read_match(_within_limit(text)))
                if not games:
                    raise EuchreError("It has no games. Give a file with a game in it.")
                yield from games
                return
            if is_egn(path) or _EGN_MARK.search(text):
                yield replay(read_egn(_within_limit(text)))
                return
            file.seek(0)
            for number, text in _games_in(file):
                where, found = f", line {number}", True
                yield replay(read_line(_within_limit(text)))
    except UnicodeError:
        raise EuchreError(
            f"{path} is not text in UTF-8 or UTF-16. Save it as UTF-8, unless it is {_BINARY}"
        ) from None
    except EuchreError as error:
        raise EuchreError(f"{path}{where}: {error}") from None
    if not found:
        raise EuchreError(f"{path} is empty. Give a file with a game in it.")


def _games_in(file: TextIO) -> Iterator[tuple[int, str]]:
    """Each one's text, and the number of its first line: it may be spread over several."""
    text, first, depth = "", 0, 0
    for number, line in enumerate(iter(lambda: file.readline(MAX_GAME_CHARACTERS + 1), ""), 1):
        if text and line.startswith('{"format"'):  # so the one before it was cut short
            break
        if text or line.strip():
            first, bare = first or number, _STRING.sub("", line)
            depth += sum(map(bare.count, "{[")) - sum(map(bare.count, "}]"))
            text += line
        if text and (depth <= 0 or len(text) > MAX_GAME_CHARACTERS):
            yield first, text
            text, first, depth = "", 0, 0
    if text:
        yield first, text


def _opened(path: Path) -> TextIO:
    if not path.is_file():
        raise EuchreError("There is no such file. Check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise EuchreError("It is over the 256 MiB limit for a game file. Split it between lines.")
    if path.suffix.lower() in (".egnb", ".emnb"):
        raise EuchreError(f"It is {_BINARY}")
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding)


def _within_limit(text: str) -> str:
    if len(text) > MAX_GAME_CHARACTERS:
        raise EuchreError("It is over the 8 MiB limit for one game. Check that it is a game file.")
    return text


def write_games(path: str | Path, games: GameRecord | Iterable[GameRecord]) -> None:
    """Write games to a new file.

    Args:
        path: Written as EGN if it ends in `.egn`, and otherwise as JSON Lines.
        games: One or several. EGN holds only one.

    Raises:
        EuchreError: The file exists, or EGN cannot hold the games.
    """
    games = [games] if isinstance(games, GameRecord) else list(games)
    if not games:
        raise EuchreError("There are no games to write. Give at least one.")
    with game_writer(path, games[0].rules, len(games)) as write:
        for game in games:
            write(game)


@contextmanager
def game_writer(
    path: str | Path, rules: Rules, games: int
) -> Iterator[Callable[[GameRecord], None]]:
    """Yield a function that adds a game to a new file. A bad path is refused before any play."""
    path = user_path(path)
    if path.suffix.lower() == ".emn":
        raise EuchreError("Match files are read, but not written. Save the games as .jsonl.")
    if is_egn(path):
        ruleset_of(rules)
        if games > 1:
            raise EuchreError(f"An EGN file holds one game, not {games:,}. Save them as .jsonl.")
    with new_file(path) as add:

        def write(game: GameRecord) -> None:
            text = text_of(game, is_egn(path))
            if len(text) > min(MAX_GAME_CHARACTERS, MAX_FILE_BYTES - path.stat().st_size):
                raise NoRoom(
                    f"{path} has the games that fit within the limits of 256 MiB, and 8 MiB a "
                    "game. Save fewer in each file."
                )
            add(text)

        yield write


def text_of(game: GameRecord, as_egn: bool) -> str:
    return egn_of(game) if as_egn else line_of(game)


def is_egn(path: Path) -> bool:
    return path.suffix.lower() == ".egn"
