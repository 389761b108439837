"""A run's numbers as they come: for TensorBoard, and in `metrics.csv`.

Both are written at once, with no thread between, so that a full disk is reported where it happens.
"""

import csv
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from euchre_env.errors import printable
from euchre_env.support.files import csv_text, replacing

_ROW = re.compile(r"\d+(,[\w.+-]*)+")


class Logs:
    def __init__(self, folder: Path, hands: int) -> None:
        """Whatever an earlier start logged past `hands` was lost with it, and is dropped."""
        self._events = folder / f"events.out.tfevents.{time.time():.6f}"
        self._table = folder / "metrics.csv"
        self._add_event(file_version="brain.Event:2")
        self._add_event(step=hands + 1, session_log=SessionLog(status=SessionLog.START))
        self._columns, rows = _earlier_table(self._table)
        self._lines = [(",".join(row), len(row)) for row in rows if float(row[0]) <= hands]
        self._write(only_last=False)

    def add(self, hands: int, seconds: float, scalars: dict[str, float]) -> None:
        scalars = {printable(name): value for name, value in scalars.items()}
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._add_event(step=hands, summary=Summary(value=values))
        self._columns += (new := [name for name in scalars if name not in self._columns])
        row = map((scalars | {"hands": hands, "seconds": seconds}).get, self._columns)
        self._lines.append((csv_text([row]).rstrip("\n"), len(self._columns)))
        self._write(only_last=self._is_current and not new)

    def _add_event(self, **fields: Any) -> None:
        with self._events.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())

    def _write(self, only_last: bool) -> None:
        """On Windows a spreadsheet locks a file that it has open. Its rows then wait their turn."""
        self._is_current = False
        with suppress(PermissionError):
            if only_last:
                with self._table.open("a", encoding="utf-8") as file:
                    file.write(self._lines[-1][0] + "\n")
            else:
                rows = (f"{line}{',' * (len(self._columns) - n)}\n" for line, n in self._lines)
                with replacing(self._table) as partial:
                    partial.write_text(csv_text([self._columns]) + "".join(rows), encoding="utf-8")
            self._is_current = True


def _earlier_table(path: Path) -> tuple[list[str], list[list[str]]]:
    """One that a spreadsheet has saved in a form of its own is kept under another name."""
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    header, *lines = text.split("\n")[:-1] or ["hands,seconds"]  # the rest was cut short
    if header.startswith("hands,seconds") and all(map(_ROW.fullmatch, lines)):
        return next(csv.reader([header])), [line.split(",") for line in lines]
    path.rename(path.with_stem(f"metrics-until-{time.time_ns()}"))
    return _earlier_table(path)
