"""Sets of cards, actions and seats are 64-bit masks. These are the operations on them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from euchre_env.engine.core.jit import compiled, intrinsic


@intrinsic(lambda mask: (int(mask) % 2**64).bit_count())
def count(typing_context: Any, mask: Any) -> Any:
    """The number of members."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic(lambda mask: int(mask & -mask).bit_length() - 1 if mask else 64)
def first(typing_context: Any, mask: Any) -> Any:
    """The smallest member of a mask that is not empty."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@intrinsic(lambda mask: (int(mask) % 2**64).bit_length() - 1)
def last(typing_context: Any, mask: Any) -> Any:
    """The largest member of a mask that is not empty."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = builder.ctlz(args[0], context.get_constant(types.boolean, False))
        return builder.sub(context.get_constant(types.int64, 63), zeros)

    return types.int64(types.int64), generate


def _unpack(row: Any, start: int, mask: int, width: int) -> None:
    row[start : start + width] = mask >> np.arange(width) & 1


@intrinsic(_unpack)
def unpack(typing_context: Any, row: Any, start: Any, mask: Any, width: Any) -> Any:
    """Write a mask's first `width` bits, a constant, as the `int8`s from `row[start]` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = width.literal_value
        bits = builder.bitcast(
            builder.trunc(args[2], ir.IntType(size)), ir.VectorType(ir.IntType(1), size)
        )
        entries = builder.zext(bits, ir.VectorType(ir.IntType(8), size))
        place = builder.gep(context.make_array(row)(context, builder, args[0]).data, [args[1]])
        builder.store(entries, builder.bitcast(place, entries.type.as_pointer()), align=1)

    fits = isinstance(width, types.IntegerLiteral) and row.layout == "C" and row.dtype == types.int8
    return (types.void(row, types.int64, types.int64, width), generate) if fits else None


_NTH_IN_BYTE = np.array(
    [sorted(range(8), key=lambda bit: -(byte >> bit & 1)) for byte in range(256)], np.uint8
)


@compiled
def nth(mask: int, n: int) -> int:
    """The member with `n` smaller ones. It halves the range, as a loop's end is hard to predict."""
    start = 0
    for width in (32, 16, 8):
        below = count(mask >> start & (1 << width) - 1)
        start, n = start + width * (n >= below), n - below * (n >= below)
    return start + int(_NTH_IN_BYTE[mask >> start & 255, n & 7])


def members(mask: int) -> list[int]:
    """The members in rising order, for Python callers."""
    found = []
    while mask:
        found.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return found


def mask_of(numbers: Iterable[int]) -> int:
    """The mask with these members, for Python callers."""
    return sum(1 << int(number) for number in set(numbers))
