"""The finished deals of an evaluation, kept in memory or in a folder so that none is paid twice."""

import json
import re
import zipfile
from bisect import bisect, insort
from collections.abc import Iterator
from contextlib import ExitStack
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from euchre_env.engine import Action, Array, Rules
from euchre_env.engine.core.state import MAX_MOVES
from euchre_env.engine.events import EVENTS
from euchre_env.errors import EuchreError
from euchre_env.support import migrations
from euchre_env.support.files import claim, replacing, write_json
from euchre_env.support.hashing import file_hash

ABOUT_FILE, RESULT_FILE = "evaluation.json", "result.json"
USAGE = (
    *("calls", "prompt_tokens", "completion_tokens", "retries"),
    *("illegal_answers", "cut_off", "wrong_form"),
)
# `row` is the deal's place in its piece, and `replaced` a mask of the moves made for an agent.
HAND = np.dtype([("row", "i4"), ("rotation", "i1"), ("moves", "i1", MAX_MOVES), ("replaced", "i8")])
_BY_DEAL = 9  # of the fields of `Scores`


class Scores(NamedTuple):
    """A run of deals or matches. The first four are means over the rotations."""

    points: Array  # [deals]
    hands: Array  # [deals]
    wins: Array  # [deals]; a match that nobody wins is shared
    hands_won: Array  # [deals, 2]: by the team, and by each other team on average
    events: Array  # [deals, agent, position, event]
    decisions: Array  # [deals, agent]
    illegal_moves: Array  # [deals, agent]
    errors: Array  # [deals, agent]
    seconds: Array  # [deals, agent]
    usage: Array  # [agent, USAGE]
    changes: Array  # [agent]: whether one instance could not serve several games
    played: Any  # every HAND, by deal and rotation, if the job keeps moves
    transcript: list[dict[str, Any]]

    @classmethod
    def blank(cls, deals: int, rules: Rules, agents: int, matches: bool) -> Self:
        counts = np.uint32 if matches else np.uint16
        events = np.zeros((deals, agents, rules.seats, len(EVENTS)), counts)
        by_agent = *np.zeros((3, deals, agents), counts), np.zeros((deals, agents), np.float32)
        totals = np.zeros((agents, len(USAGE)), np.int64), np.zeros(agents, bool)
        means = *np.zeros((3, deals)), np.zeros((deals, 2), np.float32)
        return cls._make([*means, events, *by_agent, *totals, [], []])

    def keep(self, rows: Array, rotation: int, moves: Array, replaced: Array) -> None:
        self.played.append(hands := np.empty(len(rows), HAND))
        hands["row"], hands["rotation"] = rows, rotation
        hands["moves"], hands["replaced"] = moves, replaced

    def in_order(self) -> Self:
        """Once it has been given every hand to `keep`."""
        hands = np.concatenate([np.empty(0, HAND), *self.played])
        return self._replace(played=hands[hands["row"].argsort(kind="stable")])

    def part(self, start: int, stop: int) -> "Scores":
        """The usage counts with the first deal."""
        hands = self.played[slice(*self.played["row"].searchsorted([start, stop]))]
        by_deal = (column[start:stop] for column in self[:_BY_DEAL])
        return Scores._make([*by_deal, self.usage * (start == 0), self.changes, hands, []])


class Ledger(ExitStack):
    """With a `folder`, it takes the lock and then compares, and writes nothing before a new deal.

    `about` must stay the same for a folder's deals to belong together. So must the `files`, unless
    they change during the play, which shows that an agent writes them.
    """

    def __init__(
        self, folder: Path | None, about: dict[str, Any], files: dict[str, Path], needs_moves: bool
    ) -> None:
        super().__init__()
        self._folder, self._files = folder, files
        self._stamps = {name: path.stat().st_mtime_ns for name, path in files.items()}
        self._ranges: list[range] = []  # in order, with none inside an earlier one
        self._pieces: dict[range, Scores | Path] = {}
        hashes = {name: file_hash(path) for name, path in files.items()}
        self.about = {"format": migrations.FORMATS["evaluation"], **about, "data": hashes}
        self._written = ""
        if folder:
            with ExitStack() as opening:
                opening.callback(claim(folder, ABOUT_FILE, "evaluation").release)
                if (folder / ABOUT_FILE).exists():
                    self._compare(folder)
                    self._list(folder, needs_moves)
                self.push(opening.pop_all())

    def gaps(self, size: int) -> Iterator[range]:
        """The runs of deals below `size` that it lacks."""
        start = 0
        for kept in [*self._ranges, range(size, size)]:
            if gap := range(start, min(kept.start, size)):
                yield gap
            start = kept.stop

    def take(self, start: int, stop: int) -> Scores | None:
        """As many of these deals as one piece has, if any has the first."""
        place = bisect(self._ranges, start, key=attrgetter("start")) - 1
        if place < 0 or start not in (deals := self._ranges[place]):
            return None
        scores = self._pieces[deals] = self._read(deals)
        if stop >= deals.stop:
            del self._pieces[deals]
        return scores.part(start - deals.start, stop - deals.start)

    def first_deal(self) -> Scores | None:
        firsts = (self._read(deals) for deals in self._ranges if deals.start == 0)
        return next((scores.part(0, 1) for scores in firsts), None)

    def append(self, deals: range, scores: Scores) -> None:
        insort(self._ranges, deals, key=attrgetter("start"))
        self._pieces[deals] = scores
        if not self._folder:
            return
        for name, path in self._files.items():
            if not path.exists() or path.stat().st_mtime_ns != self._stamps[name]:
                self.about["data"].pop(name, None)
        if (text := json.dumps(self.about)) != self._written:
            write_json(self._folder / ABOUT_FILE, self.about)
            self._written = text
        name = f"{deals[0]}-{deals[-1]}" if deals[1:] else str(deals[0])
        columns = scores._asdict()
        if transcript := columns.pop("transcript"):
            (self._folder / "transcripts").mkdir(exist_ok=True)
            write_json(self._folder / f"transcripts/{name}.json", transcript)
        (self._folder / "deals").mkdir(exist_ok=True)
        with replacing(self._folder / f"deals/{name}.npz") as partial:
            np.savez(partial, **columns)

    def _compare(self, folder: Path) -> None:
        path = folder / ABOUT_FILE
        try:
            held = migrations.upgraded("evaluation", json.loads(path.read_bytes()), path)
            files = {name: self.about["data"].get(name) for name in held["data"]}
        except migrations.Newer:
            raise
        except (ValueError, LookupError, TypeError):
            raise EuchreError(f"{path} is damaged. Give out a new folder.") from None
        # The folder's own word on these stands. Deals with no fault suit either choice.
        self.about |= {key: held[key] for key in ("slow_lifetime", "ask_again", "names_members")}
        self.about["data"] = files
        held |= {key: self.about[key] for key in ("on_illegal", "on_error") if held[key] == "raise"}
        for key, value in self.about.items():
            if held.get(key) != value:
                raise EuchreError(
                    f"{folder} holds the deals of another evaluation, whose {key} is "
                    f"{held.get(key)}, and not {value}. Give out a new folder."
                )

    def _list(self, folder: Path, needs_moves: bool) -> None:
        for path in sorted(folder.glob("deals/*")):
            if numbers := re.fullmatch(r"(\d+)(?:-(\d+))?\.(json|npz)", path.name):
                self._pieces[range(int(numbers[1]), int(numbers[2] or numbers[1]) + 1)] = path
        for deals in sorted(self._pieces, key=lambda deals: (deals.start, -deals.stop)):
            is_new = not self._ranges or deals.stop > self._ranges[-1].stop
            if is_new and (not needs_moves or len(self._read(deals).played)):
                self._ranges.append(deals)

    def _read(self, deals: range) -> Scores:
        if not isinstance(path := self._pieces[deals], Path):
            return path
        try:
            columns = migrations.deals_in(path, deals, HAND, Action.parse)
            columns["points"].reshape(len(deals))
            return Scores(**columns, transcript=[])
        except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile):
            raise EuchreError(f"{path} is damaged. Remove it, to play it again.") from None
