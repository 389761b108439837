"""Rows of past experience, for algorithms that learn off-policy."""

from typing import Any

import torch
from torch import Tensor


class Memory:
    """Keeps the latest `capacity` rows, or as a `reservoir` a uniform sample of all ever added."""

    def __init__(self, capacity: int, device: torch.device, reservoir: bool) -> None:
        self._capacity, self._device, self._reservoir = capacity, device, reservoir
        self._columns: list[Tensor] = []
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, *columns: Tensor) -> None:
        if not self._columns:
            self._columns = [new.new_zeros(self._capacity, *new.shape[1:]) for new in columns]
        numbers = self._added + torch.arange(len(columns[0]), device=self._device)
        places = numbers % self._capacity
        if self._reservoir:
            draws = torch.rand(len(numbers), dtype=torch.float64, device=self._device)
            places = numbers.where(numbers < self._capacity, (draws * (numbers + 1)).long())
        kept = places < self._capacity
        for stored, new in zip(self._columns, columns, strict=True):
            stored[places[kept]] = new[kept]
        self._added += len(numbers)

    def sample(self, size: int) -> list[Tensor]:
        rows = torch.randint(len(self), (size,), device=self._device)
        return [column.index_select(0, rows) for column in self._columns]

    def state_dict(self) -> dict[str, Any]:
        return {"columns": self._columns, "added": self._added}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._columns = [column.to(self._device) for column in state["columns"]]
        self._added = state["added"]
