"""Small sets (of actions, discs, lanes or squares) kept as the bits of an integer."""

import numpy as np

from ghostgames_env.core.jit import as_int, inlined

_BYTE = 8
_SET_BITS = [[bit for bit in range(_BYTE) if byte >> bit & 1] for byte in range(1 << _BYTE)]
_COUNT = np.array([len(bits) for bits in _SET_BITS], np.int8)
_NTH = np.array([bits + [0] * (_BYTE - len(bits)) for bits in _SET_BITS], np.int8)


@inlined
def has_bit(bits: int, index: int) -> bool:
    return (bits >> index) & 1 == 1


@inlined
def count_bits(bits: int) -> int:
    """The size of a set of up to 32."""
    count = 0
    for shift in range(0, 32, _BYTE):
        count += _COUNT[(bits >> shift) & 0xFF]
    return count


@inlined
def nth_bit(bits: int, rank: int) -> int:
    """The member of a set of up to 32 that has `rank` smaller ones."""
    start = below = seen = 0
    for shift in range(_BYTE, 32, _BYTE):
        seen += _COUNT[(bits >> (shift - _BYTE)) & 0xFF]
        if seen <= rank:
            start, below = shift, seen
    return start + as_int(_NTH[(bits >> start) & 0xFF, rank - below])


@inlined
def lowest_bit(bits: int) -> int:
    return count_bits((bits & -bits) - 1)
