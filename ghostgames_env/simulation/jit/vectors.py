"""Short float32 vectors that compiled code keeps in the processor's registers.

They can be added, and multiplied by a float32 on the left, with the same rounding as in a loop.
The compiler can find such code in loops by itself, but slowly, and only where it proves that no
two arrays overlap.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_ALIGNMENT = 4


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, length: int) -> None:
        super().__init__(f"vector({length})")
        self.in_llvm = ir.VectorType(ir.FloatType(), length)


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.in_llvm)


def _address(context: Any, builder: Any, array: Any, value: Any, vector: _Vector) -> Any:
    assert (array.dtype, array.ndim, array.layout) == (types.float32, 1, "C")
    data = context.make_array(array)(context, builder, value).data
    return builder.bitcast(data, vector.in_llvm.as_pointer())


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _load(_: Any, array: Any, length: Any) -> Any:
    """The first `length` numbers of a contiguous array. `length` is a constant. Unchecked."""
    vector = _Vector(length.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], vector), align=_ALIGNMENT)

    return vector(array, length), generate


@intrinsic  # type: ignore[untyped-decorator]
def _store(_: Any, array: Any, vector: Any) -> Any:
    """To the start of a contiguous array. Unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[1], _address(context, builder, array, values[0], vector), _ALIGNMENT)

    return types.void(array, vector), generate


@intrinsic  # type: ignore[untyped-decorator]
def _rectified(_: Any, vector: Any) -> Any:
    """With 0 for each negative number."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = vector.in_llvm(None)
        return builder.select(builder.fcmp_ordered("<", values[0], zeros), zeros, values[0])

    return vector(vector), generate


@type_callable(operator.add)  # type: ignore[untyped-decorator]
def _type_of_sum(_: Any) -> Any:
    return lambda one, other: other if isinstance(other, _Vector) and one == other else None


@type_callable(operator.mul)  # type: ignore[untyped-decorator]
def _type_of_product(_: Any) -> Any:
    return lambda left, right: (
        right if isinstance(right, _Vector) and left == types.float32 else None
    )


@lower_builtin(operator.add, _Vector, _Vector)  # type: ignore[untyped-decorator]
def _sum(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.fadd(*values)


@lower_builtin(operator.mul, types.float32, _Vector)  # type: ignore[untyped-decorator]
def _product(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    number, vector = values
    first = builder.insert_element(vector, number, ir.IntType(32)(0))
    from_the_first = ir.VectorType(ir.IntType(32), vector.type.count)(None)
    return builder.fmul(builder.shuffle_vector(first, first, from_the_first), vector)


def _plain_load(array: Any, length: int) -> Any:
    return array[:length].copy()


def _plain_store(array: Any, vector: Any) -> None:
    array[: len(vector)] = vector


def _plain_rectified(vector: Any) -> Any:
    return np.maximum(vector, 0)


load_vector = _plain_load if config.DISABLE_JIT else _load
store_vector = _plain_store if config.DISABLE_JIT else _store
rectified = _plain_rectified if config.DISABLE_JIT else _rectified
