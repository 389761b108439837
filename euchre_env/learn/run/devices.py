"""Where a rank computes."""

import os
import warnings

import torch

from euchre_env.errors import EuchreError


def choose_device(name: str, rank: int = 0) -> torch.device:
    """`auto` is a GPU if one works. The ranks on a machine take its GPUs in turn."""
    if name == "auto" and not torch.cuda.is_available():
        return torch.device("cpu")
    wanted = name
    if name in ("auto", "cuda"):
        wanted = (
            f"cuda:{int(os.environ.get('LOCAL_RANK', rank)) % (torch.cuda.device_count() or 1)}"
        )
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


def _tried(name: str) -> torch.device:
    trial = torch.ones(2, 2, device=name)
    (trial @ trial).sum().item()  # a GPU too old for this torch allocates, but cannot compute
    return trial.device
