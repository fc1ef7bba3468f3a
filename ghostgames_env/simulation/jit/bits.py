"""Small sets (of actions, discs, lanes or squares) kept as the bits of an integer."""

from typing import Any

import numpy as np
from numba import int64
from numba.extending import intrinsic, overload

from ghostgames_env.simulation.jit.compiler import JIT_OPTIONS, as_index, as_int, inlined

_BYTE = 8
_SET_BITS = [[bit for bit in range(_BYTE) if byte >> bit & 1] for byte in range(1 << _BYTE)]
_NTH = np.array([bits + [0] * (_BYTE - len(bits)) for bits in _SET_BITS], np.int8)


@intrinsic  # type: ignore[untyped-decorator]
def _population_count(_: Any, bits: Any) -> Any:
    """The processor's own instruction."""
    return int64(int64), lambda context, builder, signature, values: builder.ctpop(*values)


@inlined
def has_bit(bits: int, index: int) -> bool:
    return (bits >> index) & 1 == 1


def count_bits(bits: int) -> int:
    return int(bits).bit_count()


@overload(count_bits, jit_options={"forceinline": True, **JIT_OPTIONS}, strict=False)  # type: ignore[untyped-decorator]
def _count_bits(bits: Any) -> Any:
    return lambda bits: _population_count(as_int(bits))


@inlined
def nth_bit(bits: int, rank: int) -> int:
    """The member of a set of up to 32 that has `rank` smaller ones."""
    start = 0
    for width in (2 * _BYTE, _BYTE):
        start += width * (count_bits(bits & ((1 << (start + width)) - 1)) <= rank)
    below = count_bits(bits & ((1 << start) - 1))
    return start + as_int(_NTH[(bits >> start) & 0xFF, as_index(rank - below)])


@inlined
def lowest_bit(bits: int) -> int:
    return count_bits((bits & -bits) - 1)
