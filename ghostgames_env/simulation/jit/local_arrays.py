"""What Numba offers only with its allocator, which our compiled code does without."""

from typing import Any

import numpy as np
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _local_zeros(_: Any, length: Any) -> Any:
    """A float32 vector of constant length on the stack, which lasts until the caller returns."""
    vector, count = types.Array(types.float32, 1, "C"), length.literal_value

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(vector.dtype)
        size, data = context.get_abi_sizeof(item), cgutils.alloca_once(builder, item, count)
        cgutils.memset(builder, data, cgutils.intp_t(count * size), 0)
        array = context.make_array(vector)(context, builder)
        shape, strides = [cgutils.intp_t(count)], [cgutils.intp_t(size)]
        populate_array(array, data, shape, strides, size, meminfo=None)
        return array._getvalue()  # noqa: SLF001

    return vector(length), generate


@intrinsic  # type: ignore[untyped-decorator]
def _copy_into(_: Any, target: Any, source: Any, count: Any) -> Any:
    """`target[:count] = source[:count]` for contiguous vectors that do not overlap. Unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to = context.make_array(target)(context, builder, values[0])
        origin = context.make_array(source)(context, builder, values[1])
        size = cgutils.intp_t(target.dtype.bitwidth // 8)
        cgutils.raw_memcpy(builder, to.data, origin.data, values[2], size)

    assert (target.layout, source.layout, source.dtype) == ("C", "C", target.dtype)
    return types.void(target, source, types.intp), generate


def _plain_zeros(length: int) -> Any:
    return np.zeros(length, np.float32)


def _plain_copy(target: Any, source: Any, count: int) -> None:
    target[:count] = source[:count]


local_zeros = _plain_zeros if config.DISABLE_JIT else _local_zeros
copy_into = _plain_copy if config.DISABLE_JIT else _copy_into
