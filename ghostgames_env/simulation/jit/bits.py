"""Sets of the numbers 0 to 63 (actions, discs, lanes or squares) as the bits of an integer."""

from typing import Any

import numpy as np
from numba import int64
from numba.extending import intrinsic

from ghostgames_env.simulation.jit.compiler import as_index, as_int, compile_as, inlined
from ghostgames_env.utils.types import Bools

SET_SIZE = 64
_BYTE = 8


def members(bits: int) -> list[int]:
    """Ascending. Not for compiled code."""
    unsigned = int(bits) % (1 << SET_SIZE)
    return [index for index in range(unsigned.bit_length()) if unsigned >> index & 1]


_NTH = np.array([(members(byte) + [0] * _BYTE)[:_BYTE] for byte in range(1 << _BYTE)], np.int8)


@inlined
def bit(index: int) -> int:
    """The set of just this number."""
    return as_int(1) << as_int(index)


@inlined
def bit_if(condition: bool, index: int) -> int:
    """`bit(index)` or the empty set, without a branch."""
    return as_int(condition) << as_int(index)


@inlined
def has_bit(bits: int, index: int) -> bool:
    return (bits >> index) & 1 == 1


@inlined
def set_of(mask: Bools) -> int:
    bits = 0
    for index in range(len(mask)):
        bits |= bit_if(mask[index], index)
    return bits


def count_bits(bits: int) -> int:
    return len(members(bits))


@intrinsic  # type: ignore[untyped-decorator]
def _population_count(_: Any, bits: Any) -> Any:
    """The processor's own instruction."""
    return int64(int64), lambda context, builder, signature, values: builder.ctpop(*values)


compile_as(count_bits, lambda bits: _population_count(as_int(bits)), inline=True)


@inlined
def nth_bit(bits: int, rank: int) -> int:
    """The member that has `rank` smaller ones."""
    skipped = start = 0
    if bits >> 32:  # in most games never, so this branch costs nothing
        lower = count_bits(bits & 0xFFFF_FFFF)
        if lower <= rank:
            skipped, bits, rank = 32, bits >> 32, rank - lower
    for width in (2 * _BYTE, _BYTE):
        start += width * int(count_bits(bits & ((1 << (start + width)) - 1)) <= rank)
    below = count_bits(bits & ((1 << start) - 1))
    return skipped + start + as_int(_NTH[(bits >> start) & 0xFF, as_index(rank - below)])


@inlined
def lowest_bit(bits: int) -> int:
    return count_bits((bits & -bits) - 1)
