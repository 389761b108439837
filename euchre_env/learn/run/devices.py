"""Where a rank computes, and in what precision."""

import os
import warnings
from collections.abc import Sequence

import torch
from llvmlite.binding import get_host_cpu_features

from euchre_env.errors import EuchreError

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
        if name != "auto":
            raise EuchreError(
                f"This machine has no device {name!r} that works. Set device to auto."
            ) from None
        reason = str(error).partition("\n")[0]
        warnings.warn(f"Torch cannot use the GPU ({reason}), so the CPU is used.", stacklevel=1)
        return torch.device("cpu")


def fastest_precision(device: str, hidden: Sequence[int]) -> str:
    """It is bfloat16 for wide layers, on a CPU that has instructions for it."""
    on_cpu = device == "cpu" or (device == "auto" and not torch.cuda.is_available())
    gains = on_cpu and max(hidden, default=0) >= _WORTH_HALVING
    return "bfloat16" if gains and get_host_cpu_features().get("avx512bf16") else "float32"


def _tried(name: str) -> torch.device:
    trial = torch.ones(2, 2, device=name)
    (trial @ trial).sum().item()  # a GPU too old for this torch allocates, but cannot compute
    if trial.is_cuda:
        torch.cuda.set_device(trial.device)  # or every rank would also take memory on the first
    return trial.device
