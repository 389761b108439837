"""Sets of cards, actions and seats are 64-bit masks. These are the operations on them."""

from collections.abc import Iterable
from typing import Any

from numba import types
from numba.extending import intrinsic

from euchre_env.engine.jit import compiled


@intrinsic
def count(typing_context: Any, mask: Any) -> Any:
    """The number of members."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def first(typing_context: Any, mask: Any) -> Any:
    """The smallest member of a mask that is not empty."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@intrinsic
def last(typing_context: Any, mask: Any) -> Any:
    """The largest member of a mask that is not empty."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = builder.ctlz(args[0], context.get_constant(types.boolean, False))
        return builder.sub(context.get_constant(types.int64, 63), zeros)

    return types.int64(types.int64), generate


@compiled
def nth(mask: int, n: int) -> int:
    """The member with `n` smaller ones."""
    for _ in range(n):
        mask &= mask - 1
    return first(mask)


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
