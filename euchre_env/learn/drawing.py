"""Drawing a legal output from a policy's logits, as the trainer does for every decision."""

import math

import numpy as np
import torch

from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.state import Array
from euchre_env.errors import EuchreError

ILLEGAL = -1e9  # finite, so that probability times log-probability is 0 and not NaN


class Diverged(EuchreError):
    def __init__(self, what: str) -> None:
        super().__init__(f"Training diverged: {what} turned NaN or infinite. Lower learning_rate.")


def draw(logits: Array, mask: Array) -> tuple[Array, Array]:
    """The log-probabilities, `[n, outputs]`, and an output for each row, by torch's generator."""
    if logits.shape != mask.shape:
        raise EuchreError(f"The policy must give scores of shape {mask.shape}, not {logits.shape}.")
    log_probs, outputs = np.full(mask.shape, ILLEGAL, np.float32), np.empty(len(mask), np.int64)
    logits, uniforms = np.ascontiguousarray(logits), torch.rand(len(mask)).numpy()
    if not _draw(logits, mask, uniforms, log_probs, outputs):
        raise Diverged("the policy's outputs")
    return log_probs, outputs


@kernel
def _draw(logits: Array, mask: Array, uniforms: Array, log_probs: Array, outputs: Array) -> bool:
    for row in range(len(logits)):
        highest, total = -math.inf, 0.0
        for output in range(mask.shape[1]):
            highest = max(highest, logits[row, output] if mask[row, output] else -math.inf)
        for output in range(mask.shape[1]):
            if mask[row, output]:
                total += math.exp(logits[row, output] - highest)
        if not math.isfinite(total):
            return False
        left, offset = float(uniforms[row]), highest + math.log(total)
        for output in range(mask.shape[1]):
            if mask[row, output] and logits[row, output] - offset > ILLEGAL:
                log_probs[row, output] = logits[row, output] - offset
                if left >= 0:
                    outputs[row] = output
                    left -= math.exp(logits[row, output] - offset)
    return True
