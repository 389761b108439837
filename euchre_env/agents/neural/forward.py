"""The built-in network's forward pass, without torch.

A fifth of its inputs, and about a third of its hidden units, are not zero, so only their rows of
weights are added up. A block of views goes through one square of weights while that is in the
first-level cache.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from euchre_env.engine import Array
from euchre_env.engine.core.bits import members
from euchre_env.engine.core.jit import compiled, intrinsic, kernel

Forward = Callable[[Array], Array]  # a network: from features to a score for each output
TILE = 64  # outputs whose sums stay in the CPU's vector registers together
WORD = 64  # inputs that are tested for zero at once. With a tile's outputs they make a square.
BLOCK = 32  # views that go through the layers together


class SparseMLP:
    """Linear layers with ReLUs between them. Copies of an agent share it, as it never changes.

    `layers` are pairs of a weight, `[outputs, inputs]`, and a bias.
    """

    def __init__(self, layers: Sequence[tuple[Array, Array]]) -> None:
        self._sizes = np.array([layers[0][0].shape[1], *(len(bias) for _, bias in layers)])
        self.inputs, self.outputs = self._sizes[[0, -1]].tolist()
        self._biases = np.concatenate([_tiled(bias[None]) for _, bias in layers])
        self.weights = _on_a_cache_line(np.concatenate([_tiled(weight.T) for weight, _ in layers]))

    def __call__(self, features: Array) -> Array:
        rows = np.ascontiguousarray(features, np.float32).reshape(len(features), self.inputs)
        scores = np.empty((len(rows), self.outputs), np.float32)
        values = np.empty((2, BLOCK, int(self._sizes.max()) + WORD + 16), np.float32)
        active = np.empty((values.shape[2] // WORD, BLOCK), np.int64)
        _forward(rows, self._sizes, self.weights, self._biases, values, active, scores)
        return scores

    def __deepcopy__(self, copied: Any) -> "SparseMLP":
        return self


def _tiled(matrix: Array) -> Array:
    """`[tiles * inputs, TILE]`, from `[inputs, outputs]`."""
    padded = np.pad(matrix.astype(np.float32), ((0, 0), (0, -matrix.shape[1] % TILE)))
    return padded.reshape(len(matrix), -1, TILE).swapaxes(0, 1).reshape(-1, TILE)


def _on_a_cache_line(array: Array) -> Array:
    space = np.empty(array.size + 16, array.dtype)
    placed = space[-space.ctypes.data % 64 // 4 :][: array.size].reshape(array.shape)
    placed[:] = array
    return placed


@kernel
def _forward(
    rows: Array,
    sizes: Array,
    weights: Array,
    biases: Array,
    values: Array,
    active: Array,
    scores: Array,
) -> None:
    """`values`, for a layer's inputs and its outputs, and the masks in `active` are scratch."""
    for low in range(0, len(rows), BLOCK):
        views, tile, start = min(BLOCK, len(rows) - low), 0, 0
        inputs, outputs = values[0], values[1]
        for view in range(views):
            _copy(rows[low + view], inputs[view], sizes[0])
        for depth in range(len(sizes) - 1):
            size = sizes[depth]
            for view in range(views):
                for word in range(0, size, WORD):
                    real = -1 if size - word >= WORD else (1 << size - word) - 1  # the rest pads
                    active[word // WORD, view] = _active(inputs[view, word:], depth > 0) & real
            for output in range(0, sizes[depth + 1], TILE):
                for word in range(0, size, WORD):
                    square, masks = weights[start + word :], active[word // WORD]
                    for view in range(views):
                        sums = outputs[view, output:]
                        so_far = sums if word else biases[tile]
                        _add_rows(square, so_far, inputs[view, word:], masks[view], sums)
                tile, start = tile + 1, start + size
            inputs, outputs = outputs, inputs
        for view in range(views):
            _copy(inputs[view], scores[low + view], sizes[-1])


@compiled
def _copy(source: Array, target: Array, size: int) -> None:
    for place in range(np.uint64(size)):  # unsigned, so that no index is checked for < 0
        target[place] = source[place]


def _data(context: Any, builder: Any, kind: Any, array: Any, element: Any = None) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return data if element is None else builder.bitcast(data, element.as_pointer())


def _active_in_python(values: Any, relu: bool) -> int:
    found = np.array(values[:WORD])
    return sum(1 << int(place) for place in np.flatnonzero(~(found <= 0) if relu else found))


@intrinsic(_active_in_python)
def _active(typing_context: Any, values: Any, relu: Any) -> Any:
    """The mask of a word's values that are not zero, after a ReLU if there is one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), WORD)
        word = builder.load(_data(context, builder, values, args[0], vector), align=4)
        tests = (builder.fcmp_unordered(test, word, vector(None)) for test in (">", "!="))
        masks = (builder.bitcast(bits, ir.IntType(WORD)) for bits in tests)
        return builder.select(args[1], *masks)

    return types.int64(values, types.boolean), generate


def _add_in_python(rows: Any, start: Any, values: Any, mask: int, out: Any) -> None:
    chosen = members(mask % 2**WORD)
    out[:TILE] = np.array(start[:TILE]) + np.array(values)[chosen] @ np.array(rows[:WORD])[chosen]


@intrinsic(_add_in_python)
def _add_rows(typing_context: Any, rows: Any, start: Any, values: Any, mask: Any, out: Any) -> Any:
    """Add to `start` each of a square's rows that is in the mask, times its value."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def data(argument: int, element: Any = None) -> Any:
            return _data(context, builder, signature.args[argument], args[argument], element)

        vector, fused = ir.VectorType(ir.FloatType(), TILE), ["contract"]
        total = cgutils.alloca_once_value(builder, builder.load(data(1, vector), align=4))
        unread = cgutils.alloca_once_value(builder, args[3])
        with cgutils.for_range(builder, builder.ctpop(args[3])):
            bits = builder.load(unread)
            builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), unread)
            place = builder.cttz(bits, cgutils.true_bit)
            value = builder.load(builder.gep(data(2), [place]))
            one = builder.insert_element(vector(None), value, cgutils.int32_t(0))
            spread = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, TILE)(None))
            weights = builder.load(builder.gep(data(0, vector), [place]), align=4)
            term = builder.fmul(spread, weights, flags=fused)
            builder.store(builder.fadd(builder.load(total), term, flags=fused), total)
        builder.store(builder.load(total), data(4, vector), align=4)

    return types.void(rows, start, values, types.int64, out), generate
