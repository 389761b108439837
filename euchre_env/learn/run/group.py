"""The processes that train one policy together, over torch.distributed."""

import os
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from euchre_env.errors import EuchreError
from euchre_env.support.processes import Call, Child, in_thread

TO_MEET = timedelta(minutes=10)
SILENCE = timedelta(seconds=60)  # that ends a run, as when a link is cut; a death shows at once
BEAT_SECONDS = 5  # between the signs of life that a busy rank gives
_BUSY = ...


class Unreachable(EuchreError):
    pass


class Group:
    """With a `size` of 1, every method is trivial. Rank 0 is the one that writes files."""

    def __init__(self, rank: int = 0, size: int = 1, store: str | None = None) -> None:
        """Meet the others through the file `store`, or as torchrun's variables say."""
        self.rank, self.size = rank, size
        if size == 1:
            return
        if store is not None:
            for loopback in {"lo", "lo0"} & {name for _, name in socket.if_nameindex()}:
                os.environ.setdefault("GLOO_SOCKET_IFNAME", loopback)
        with self._connected():
            shared = None if store is None else dist.FileStore(store, size)
            dist.init_process_group(
                "gloo", store=shared, rank=rank, world_size=size, timeout=TO_MEET
            )
            self._ranks = dist.new_group(timeout=SILENCE)

    def close(self) -> None:
        if self.size > 1:
            dist.destroy_process_group()

    def exchange(self, value: Any) -> list[Any]:
        """Every rank's value, in every rank. It waits for as long as any of them is `busy`."""
        while True:
            values = self._gather(value)
            if not any(each is _BUSY for each in values):
                return values

    def _gather(self, value: Any) -> list[Any]:
        values = [value] * self.size
        if self.size > 1:
            with self._connected():
                dist.all_gather_object(values, value, self._ranks)
        return values

    def average(self, tensors: list[Tensor]) -> None:
        """Replace each tensor by its mean over the ranks."""
        if self.size == 1:
            return
        flat = torch.cat([tensor.flatten() for tensor in tensors]).cpu()
        with self._connected():
            dist.all_reduce(flat, group=self._ranks)
        flat = flat.div_(self.size).to(tensors[0].device)
        parts = flat.split([tensor.numel() for tensor in tensors])
        for tensor, part in zip(tensors, parts, strict=True):
            tensor.copy_(part.view_as(tensor))

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Keep the others waiting, however long the block takes. An `exchange` must follow it."""
        if self.size == 1:
            yield
            return
        done, lost = threading.Event(), list[EuchreError]()

        def beat() -> None:
            try:
                while not done.wait(BEAT_SECONDS):
                    self._gather(_BUSY)
            except EuchreError as error:
                lost.append(error)

        (heart := threading.Thread(target=beat, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            heart.join()
        if lost:
            raise lost[0]

    @contextmanager
    def failing_together(self) -> Iterator[None]:
        """As `busy`. If the block raises a `EuchreError` in any rank, it does in all of them."""
        try:
            with self.busy():
                yield
        except Unreachable:
            raise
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
            raise Unreachable("Another training process died, or cannot be reached.") from error


def torchrun_place() -> tuple[int, int]:
    """This process's rank and the number of ranks, as torchrun sets them; or else 0 and 0."""
    if not {"MASTER_ADDR", "WORLD_SIZE"} <= os.environ.keys():
        return 0, 0
    rank, size = (os.environ.get(name, "") for name in ("RANK", "WORLD_SIZE"))
    is_whole = rank.isdecimal() and size.isdecimal() and int(rank) < int(size)
    if not is_whole or (int(size) > 1 and not os.environ.get("MASTER_PORT", "").isdecimal()):
        raise EuchreError(
            "MASTER_ADDR and WORLD_SIZE are set, so this process needs a MASTER_PORT, and a RANK "
            "from 0 to WORLD_SIZE - 1. Start it with torchrun, or unset WORLD_SIZE to train alone."
        )
    return int(rank), int(size)


@contextmanager
def local_group(size: int, work: Callable[[Group], None]) -> Iterator[Group]:
    """Start ranks 1 and up on `work`, and join them as rank 0. They do not outlive this block."""
    with tempfile.TemporaryDirectory(prefix="euchre-") as scratch, ExitStack() as stack:
        store, ranks = str(Path(scratch, "store")), []
        for rank in range(1, size):
            call = Call(_join, work, rank, size, store)
            ranks.append(in_thread(stack.enter_context(closing(Child())).run, call))
        # Joining would wait for ever for a rank that failed while starting.
        while not all(Path(f"{store}.{rank}").exists() for rank in range(1, size)):
            if ended := wait(ranks, 0.02).done:
                reason = ended.pop().exception()
                raise EuchreError(f"A training process failed to start: {reason} Try processes=1.")
        yield Group(0, size, store)


def _join(work: Callable[[Group], None], rank: int, size: int, store: str) -> None:
    Path(f"{store}.{rank}").touch()
    work(Group(rank, size, store))
