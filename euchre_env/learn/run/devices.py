"""Where a rank computes, and in what precision."""

import os
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

import torch
from llvmlite.binding import get_host_cpu_features

from euchre_env.errors import EuchreError
from euchre_env.support.system import require_memory

_HEADROOM = 2**27  # bytes that a GPU must have free, for the networks before the first checkpoint
_WORTH_HALVING = 128  # a narrower layer takes as long to convert as to multiply


def choose_device(name: str, rank: int = 0) -> torch.device:
    """`auto` is a GPU if one works. The ranks on a machine take its GPUs in turn."""
    if name == "auto" and not torch.cuda.is_available():
        return torch.device("cpu")
    wanted = name
    if name in ("auto", "cuda"):
        local_rank = int(os.environ.get("LOCAL_RANK", rank))
        wanted = f"cuda:{local_rank % (torch.cuda.device_count() or 1)}"
    try:
        return _tried(wanted)
    except (AssertionError, ImportError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise EuchreError(
                f"The memory of {wanted} is full. Stop what is using it, or set device to another."
            ) from None
        if name != "auto":
            raise EuchreError(
                f"This machine has no device {name!r} that works. Set device to auto."
            ) from None
        reason = str(error).partition("\n")[0]
        warnings.warn(f"Torch cannot use the GPU ({reason}), so the CPU is used.", stacklevel=1)
        return torch.device("cpu")


def gpu_named(name: str) -> torch.device | None:
    """None for a CPU, or for a device that is not here: a sweep may be for other machines."""
    with suppress(EuchreError):
        if (device := choose_device(name)).type != "cpu":
            return device
    return None


def fastest_precision(device: torch.device, hidden: Sequence[int]) -> str:
    """It is bfloat16 for wide layers, on a device that has instructions for it."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device.type == "cpu" and get_host_cpu_features().get("avx512bf16")
    return "bfloat16" if is_native and max(hidden, default=0) >= _WORTH_HALVING else "float32"


def require_room(device: torch.device, size: int, what: str, fix: str) -> None:
    limit = torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else None
    require_memory(size, what, fix, limit)


def is_out_of_memory(error: BaseException) -> bool:
    """Torch, the CUDA driver, cuBLAS and Numba each have their own way to say so."""
    said = re.search(
        "out.of.memory|memoryerror|alloc_failed|allocate memory", repr(error), re.IGNORECASE
    )
    return bool(said)


def _tried(name: str) -> torch.device:
    trial = torch.ones(2, 2, device=name)
    (trial @ trial).sum().item()  # a GPU too old for this torch allocates, but cannot compute
    trial.new_empty(_HEADROOM if trial.is_cuda else 0, dtype=torch.uint8)
    return trial.device
