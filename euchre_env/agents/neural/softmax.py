"""From logits and a mask of legal outputs to probabilities and a draw, in NumPy."""

import math
from typing import NamedTuple

import numpy as np

from euchre_env.engine import Array
from euchre_env.engine.core.jit import kernel
from euchre_env.errors import EuchreError

ILLEGAL = -1e9  # finite, so that probability times log-probability is 0 and not NaN


class Diverged(EuchreError):
    def __init__(self, what: str) -> None:
        super().__init__(f"Training diverged: {what} turned NaN or infinite. Lower learning_rate.")


class Softmax(NamedTuple):
    probs: Array  # float64 [n, outputs]
    log_probs: Array  # float32 [n, outputs]
    drawn: Array  # [n], the output that each row's uniform number falls on


def masked_softmax(logits: Array, mask: Array, uniforms: Array | None = None) -> Softmax:
    """`logits` and `mask` are `[n, outputs]`. To draw, give `uniforms`: `float32 [n]`, below 1."""
    if logits.shape != mask.shape:
        raise EuchreError(f"The policy must give scores of shape {mask.shape}, not {logits.shape}.")
    log_probs = np.full(mask.shape, ILLEGAL, np.float32)
    result = Softmax(np.zeros(mask.shape), log_probs, np.empty(len(mask), np.int64))
    uniforms = np.zeros(len(mask), np.float32) if uniforms is None else uniforms
    if not _softmax(np.ascontiguousarray(logits), mask, uniforms, *result):
        raise Diverged("the policy's outputs")
    return result


@kernel
def _softmax(
    logits: Array, mask: Array, uniforms: Array, probs: Array, log_probs: Array, drawn: Array
) -> bool:
    for row in range(len(logits)):
        highest, total = -math.inf, 0.0
        for output in range(mask.shape[1]):
            highest = max(highest, logits[row, output] if mask[row, output] else -math.inf)
        for output in range(mask.shape[1]):
            if mask[row, output]:
                probs[row, output] = math.exp(logits[row, output] - highest)
                total += probs[row, output]
        if not math.isfinite(total):
            return False
        left, offset = float(uniforms[row]), highest + math.log(total)
        for output in range(mask.shape[1]):
            if mask[row, output] and logits[row, output] - offset > ILLEGAL:
                probs[row, output] /= total
                log_probs[row, output] = logits[row, output] - offset
                if left >= 0:
                    drawn[row] = output
                    left -= probs[row, output]
    return True
