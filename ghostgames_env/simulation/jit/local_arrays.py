"""What Numba offers only with its allocator, which our compiled code does without."""

import math
from typing import Any

import numpy as np
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from ghostgames_env.simulation.jit.pipeline import copy_bytes

_ALIGNMENT = 16


def _on_the_stack(kind: Any, count: int) -> Any:
    """The signature's result and the code, for a zeroed vector that lasts until the caller ends."""
    vector = types.Array(kind, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(kind)
        size, data = context.get_abi_sizeof(item), cgutils.alloca_once(builder, item, count)
        data.align = _ALIGNMENT
        copy_bytes(builder, data, None, count * size, math.gcd(size, 8))
        array = context.make_array(vector)(context, builder)
        shape, strides = [cgutils.intp_t(count)], [cgutils.intp_t(size)]
        populate_array(array, data, shape, strides, size, meminfo=None)
        return array._getvalue()  # noqa: SLF001

    return vector, generate


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _local_zeros(_: Any, length: Any) -> Any:
    """A float32 vector of constant length."""
    vector, generate = _on_the_stack(types.float32, length.literal_value)
    return vector(length), generate


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _local_structs(_: Any, length: Any, dtype: Any) -> Any:
    vector, generate = _on_the_stack(dtype.dtype, length.literal_value)
    return vector(length, dtype), generate


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _copy_into(_: Any, target: Any, place: Any, source: Any, start: Any, count: Any) -> Any:
    """A constant `count` of numbers, between contiguous vectors that do not overlap. Unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to, origin = (
            builder.gep(context.make_array(kind)(context, builder, values[n]).data, [values[n + 1]])
            for kind, n in ((target, 0), (source, 2))
        )
        size = target.dtype.bitwidth // 8
        copy_bytes(builder, to, origin, count.literal_value * size, size)

    assert (target.layout, source.layout, source.dtype) == ("C", "C", target.dtype)
    return types.void(target, types.intp, source, types.intp, count), generate


def _plain_zeros(length: int) -> Any:
    return np.zeros(length, np.float32)


def _plain_copy(target: Any, place: int, source: Any, start: int, count: int) -> None:
    target[place : place + count] = source[start : start + count]


local_zeros = _plain_zeros if config.DISABLE_JIT else _local_zeros
local_structs = np.zeros if config.DISABLE_JIT else _local_structs
copy_into = _plain_copy if config.DISABLE_JIT else _copy_into
