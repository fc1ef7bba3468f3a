"""Structs, declared as classes whose fields mypy can check.

class Hand:
    size: Int8
    cards: Annotated[Int8s, 5]  # an array, with its shape
"""

from functools import cache
from typing import Annotated, Any, TypeAlias, get_type_hints

import numpy as np
from numba import config
from numpy.typing import NDArray

Flag: TypeAlias = Annotated[bool, np.bool_]
Int8: TypeAlias = Annotated[int, np.int8]
Int32: TypeAlias = Annotated[int, np.int32]
Int64: TypeAlias = Annotated[int, np.int64]
# Numba allows no array of booleans in a struct.
Flags: TypeAlias = Annotated[NDArray[np.uint8], np.uint8]
Int8s: TypeAlias = Annotated[NDArray[np.int8], np.int8]
Int32s: TypeAlias = Annotated[NDArray[np.int32], np.int32]
Float32s: TypeAlias = Annotated[NDArray[np.float32], np.float32]
Float64s: TypeAlias = Annotated[NDArray[np.float64], np.float64]


def struct_dtype(declaration: type | list[tuple[Any, ...]]) -> np.dtype[Any]:
    """From a class, or NumPy's list of fields. Python too then reads the fields as attributes."""
    if isinstance(declaration, type):
        return _dtype_of_class(declaration)
    return np.dtype((np.record, np.dtype(declaration, align=True)))


@cache
def _dtype_of_class(declaration: type) -> np.dtype[Any]:
    """Made once: Numba would compare a second, equal dtype field by field on every call."""
    hints = get_type_hints(declaration, include_extras=True)
    return struct_dtype([_field(name, hint) for name, hint in hints.items()])


def _field(name: str, hint: Any) -> tuple[Any, ...]:
    if not hasattr(hint, "__metadata__") or hasattr(np.record, name):
        raise TypeError(
            f"the field {name!r} needs a type such as Int8 or Annotated[Int8s, 4], "
            "and a name that NumPy's records do not use"
        )
    kind, *shape = hint.__metadata__
    if config.DISABLE_JIT and np.can_cast(kind, np.int64) and kind is not np.bool_:
        kind = np.int64  # compiled sums are this wide too, but NumPy's would overflow
    return name, kind, tuple(shape)
