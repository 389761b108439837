"""Replay buffers, for algorithms that learn off-policy."""

from typing import Any

import torch
from torch import Tensor


class ReplayBuffer:
    """The latest rows of some columns of tensors. A checkpoint keeps it.

    Args:
        capacity: The most rows to keep.
        device: Where to keep them.
    """

    _reservoir = False

    def __init__(self, capacity: int, device: torch.device) -> None:
        self._capacity, self._device = capacity, device
        self._columns: list[Tensor] = []
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, *columns: Tensor) -> None:
        """Add rows: one tensor for each column, all of one length."""
        unseen = columns[len(self._columns) :]
        self._columns += [new.new_zeros(self._capacity, *new.shape[1:]) for new in unseen]
        numbers = self._added + torch.arange(len(columns[0]), device=self._device)
        places = numbers % self._capacity
        if self._reservoir:
            draws = torch.rand(len(numbers), dtype=torch.float64, device=self._device)
            places = numbers.where(numbers < self._capacity, (draws * (numbers + 1)).long())
        # Of the rows that fall on one place, the last wins. CUDA would pick any, column by column.
        ordered, kept = places.sort(stable=True)
        kept = kept[(ordered < self._capacity) & (ordered.diff(append=ordered[-1:] + 1) != 0)]
        for stored, new in zip(self._columns, columns, strict=True):
            stored[places[kept]] = new[kept]
        self._added += len(numbers)

    def sample(self, size: int) -> list[Tensor]:
        """Each column of `size` rows, drawn uniformly and with replacement."""
        rows = torch.randint(len(self), (size,), device=self._device)
        return [column.index_select(0, rows) for column in self._columns]

    def state_dict(self) -> dict[str, Any]:
        """What a checkpoint keeps: the rows that are filled."""
        filled = [column[: len(self)].to("cpu", copy=True) for column in self._columns]
        return {"columns": filled, "added": self._added}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from `state_dict`."""
        self._columns, self._added = [], state["added"]
        for rows in state["columns"]:
            blank = rows.new_zeros(self._capacity - len(rows), *rows.shape[1:])
            self._columns.append(torch.cat([rows, blank]).to(self._device))


class ReservoirBuffer(ReplayBuffer):
    """As `ReplayBuffer`, but it keeps a uniform sample of all the rows ever added."""

    _reservoir = True
