"""The built-in network's forward pass, without torch.

A fifth of its inputs, and about a third of its hidden units, are not zero. Adding up only their
rows of weights is twice as fast as a dense product for a batch, and six times for one view.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from euchre_env.engine.core.jit import intrinsic, kernel
from euchre_env.engine.core.state import Array

TILE = 64  # outputs whose sums stay in the CPU's vector registers together


class SparseMLP:
    """Linear layers with ReLUs between them. Copies of an agent share it, as it never changes.

    `layers` are pairs of a weight, `[outputs, inputs]`, and a bias.
    """

    def __init__(self, layers: Sequence[tuple[Array, Array]]) -> None:
        self._layers = [(_tiled(weight.T), _tiled(bias[None])[:, 0]) for weight, bias in layers]
        self._inputs, self._outputs = layers[0][0].shape[1], len(layers[-1][1])

    def __call__(self, features: Array) -> Array:
        values = np.ascontiguousarray(features, np.float32).reshape(len(features), self._inputs)
        for depth, (weights, bias) in enumerate(self._layers):
            sums = np.empty((len(values), *bias.shape), np.float32)
            places = np.empty(weights.shape[1], np.int64)
            _apply_layer(values, depth > 0, weights, bias, places, sums)
            values = sums.reshape(len(values), bias.size)
        return values[:, : self._outputs]

    def __deepcopy__(self, copied: Any) -> "SparseMLP":
        return self


def _tiled(matrix: Array) -> Array:
    """`[tiles, inputs, TILE]`, from `[inputs, outputs]`, starting on a cache line."""
    inputs, outputs = matrix.shape
    size = inputs * (outputs + -outputs % TILE)
    space = np.zeros(size + 16, np.float32)
    tiles = space[-space.ctypes.data % 64 // 4 :][:size].reshape(-1, inputs, TILE)
    for tile, start in zip(tiles, range(0, outputs, TILE), strict=True):
        tile[:, : outputs - start] = matrix[:, start : start + TILE]
    return tiles


@kernel
def _apply_layer(
    inputs: Array, relu: bool, weights: Array, bias: Array, places: Array, sums: Array
) -> None:
    for row in range(len(inputs)):
        values, live = inputs[row], np.uint64(0)  # unsigned, so that no index is checked for < 0
        for place in range(len(places)):
            places[live] = place
            live += np.uint64(not values[place] <= 0 if relu else values[place] != 0)
        for tile in range(len(weights)):
            _weighted_sum(
                weights[tile], bias[tile], values, places, np.int64(live), sums[row, tile]
            )


def _sum_in_python(rows: Any, start: Any, values: Any, places: Any, live: int, out: Any) -> None:
    chosen = np.array(places[:live], np.int64)
    out[:] = np.array(start) + np.array(values)[chosen] @ np.array(rows)[chosen]


@intrinsic(_sum_in_python)
def _weighted_sum(
    typing_context: Any, rows: Any, start: Any, values: Any, places: Any, live: Any, out: Any
) -> Any:
    """For the rows of one tile."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def data(argument: int) -> Any:
            return context.make_array(signature.args[argument])(
                context, builder, args[argument]
            ).data

        vector, fused = ir.VectorType(ir.FloatType(), TILE), ["contract"]
        rows, start, out = (builder.bitcast(data(n), vector.as_pointer()) for n in (0, 1, 5))
        total = cgutils.alloca_once_value(builder, builder.load(start, align=4))
        with cgutils.for_range(builder, args[4]) as loop:
            place = builder.load(builder.gep(data(3), [loop.index]))
            value = builder.load(builder.gep(data(2), [place]))
            first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
            spread = builder.shuffle_vector(
                first, first, ir.VectorType(cgutils.int32_t, TILE)(None)
            )
            term = builder.fmul(
                spread, builder.load(builder.gep(rows, [place]), align=4), flags=fused
            )
            builder.store(builder.fadd(builder.load(total), term, flags=fused), total)
        builder.store(builder.load(total), out, align=4)

    return types.void(rows, start, values, places, live, out), generate
