"""`advance` on a GPU. No other file touches numba-cuda."""

from functools import cache
from typing import Any

import torch
from torch import Tensor

from euchre_env.engine import Array
from euchre_env.learn.tensor.advance import Games, Tables, Turns, advance

_BLOCK = 64  # threads
_LEAST_BLOCKS = 128  # Numba warns of fewer, which a batch's last hands would need


@cache
def grid_kernel() -> Any:
    from numba import cuda

    def advance_all(tables: Tables, games: Games, live: Array, moves: Array, out: Turns) -> None:
        row = cuda.grid(1)
        if row < len(live):
            advance(row, tables, games, live, moves, out)

    return cuda.jit(advance_all)


def shared(tensor: Tensor) -> Any:
    """The same memory, as a kernel's argument."""
    from numba import cuda

    with torch.cuda.device(tensor.device):  # Numba takes whichever context is active
        return cuda.as_cuda_array(tensor, sync=False)


def launch(device: torch.device, rows: int, *arguments: Any) -> None:
    """On torch's stream, so that it runs in order with torch's own work."""
    from numba import cuda

    with torch.cuda.device(device):
        handle = torch.cuda.current_stream().cuda_stream
        stream = cuda.external_stream(handle) if handle else 0
        grid_kernel()[max(-(-rows // _BLOCK), _LEAST_BLOCKS), _BLOCK, stream](*arguments)
