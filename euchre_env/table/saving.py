"""Keeping a table's record as each hand ends, so that no way of stopping loses one."""

import tempfile
from datetime import datetime
from itertools import count
from pathlib import Path

from euchre_env.engine import Rules
from euchre_env.errors import EuchreError
from euchre_env.records.egn.document import MAX_DEALS
from euchre_env.records.record import GameRecord
from euchre_env.records.storage import game_writer, is_egn, text_of
from euchre_env.support.files import replacing, user_path

GAMES = Path("games")


class Saver:
    """For a new file, or else one in `folder` that is named by the time. `path` is once written."""

    def __init__(self, rules: Rules, file: Path | None = None, folder: Path = GAMES) -> None:
        stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
        self._wanted = user_path(file or folder / f"{stamp}.jsonl")
        self.path: Path | None = None
        try:
            if file:
                with game_writer(file, rules, games=1):  # so a bad one is refused before any play
                    pass
            else:
                nearest = next(filter(Path.exists, self._wanted.parents))
                tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise self._failure(error) from None

    def write(self, record: GameRecord) -> None:
        outgrown = None
        if is_egn(self._wanted) and len(record.hands) > MAX_DEALS:
            outgrown, self._wanted, self.path = self.path, self._wanted.with_suffix(".jsonl"), None
        try:
            self.path = self.path or self._claimed()
            with replacing(self.path) as partial:
                partial.write_text(text_of(record, is_egn(self.path)), "utf-8", newline="\n")
        except OSError as error:
            raise self._failure(error) from None
        if outgrown:
            outgrown.unlink(missing_ok=True)

    def _claimed(self) -> Path:
        """The name that is wanted, with a number if another game has taken it."""
        (path := self._wanted).parent.mkdir(parents=True, exist_ok=True)
        for number in count(2):
            try:
                path.touch(exist_ok=False)
                break
            except FileExistsError:
                path = self._wanted.with_stem(f"{self._wanted.stem}-{number}")
        return path

    def _failure(self, error: OSError) -> EuchreError:
        return EuchreError(
            f"Cannot save the game in {self._wanted}: {error.strerror}. Give another --save."
        )
