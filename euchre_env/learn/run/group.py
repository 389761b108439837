"""The processes that train one policy together, over torch.distributed."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from euchre_env.errors import EuchreError

TIMEOUT = timedelta(minutes=10)  # for a process that is alive but silent; a dead one shows at once


class Group:
    """With a `size` of 1, every method is trivial. Rank 0 is the one that writes files."""

    def __init__(self, rank: int = 0, size: int = 1, store: str | None = None) -> None:
        """Meet the others through the file `store`, or as torchrun's variables say."""
        self.rank, self.size = rank, size
        if size == 1:
            return
        if store is not None and "lo" in [name for _, name in socket.if_nameindex()]:
            os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        with self._connected():
            shared = None if store is None else dist.FileStore(store, size)
            dist.init_process_group(
                "gloo", store=shared, rank=rank, world_size=size, timeout=TIMEOUT
            )

    def close(self) -> None:
        if self.size > 1:
            dist.destroy_process_group()

    def exchange(self, value: Any) -> list[Any]:
        """Every rank's value, in every rank."""
        values = [value] * self.size
        if self.size > 1:
            with self._connected():
                dist.all_gather_object(values, value)
        return values

    def average(self, tensors: list[Tensor]) -> None:
        """Replace each tensor by its mean over the ranks."""
        if self.size == 1:
            return
        flat = torch.cat([tensor.flatten() for tensor in tensors]).cpu()
        with self._connected():
            dist.all_reduce(flat)
        parts = flat.div_(self.size).split([tensor.numel() for tensor in tensors])
        for tensor, part in zip(tensors, parts, strict=True):
            tensor.copy_(part.view_as(tensor))

    @contextmanager
    def failing_together(self) -> Iterator[None]:
        """If the block raises a `EuchreError` in any rank, it does in all of them."""
        try:
            yield
        except EuchreError as error:
            self.exchange(str(error))
            raise
        for message in self.exchange(None):
            if message is not None:
                raise EuchreError(message)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            raise EuchreError("Another training process died, or cannot be reached.") from error
