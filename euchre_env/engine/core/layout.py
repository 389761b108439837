"""Named sections of a flat array, described once for compiled code, users and the docs."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

Offsets: TypeAlias = Any  # a record with each section's start under its name


class Section(NamedTuple):
    name: str
    size: int
    meaning: str


class Layout:
    """Sections laid end to end. `layout["hand"]` is that section's slice."""

    def __init__(self, *sections: Section) -> None:
        self.sections = sections
        self.size = 0
        self._slices = {}
        for section in sections:
            self._slices[section.name] = slice(self.size, self.size + section.size)
            self.size += section.size
        starts = tuple(part.start for part in self._slices.values())
        self.offsets: Offsets = np.array([starts], [(name, "i8") for name in self._slices])[0]

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]
