"""Checks at the Python edge. Each returns a clean value, or names what is wrong with it."""

import difflib
import reprlib
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.limits import free_ram
from ghostgames_env.utils.types import Bools, Ints

Item = TypeVar("Item")
MAX_SEED = 2**64 - 1
MAX_LABEL = 500
_TOO_SMALL_TO_ASK = 1_000_000  # bytes: asking the system takes longer than making them

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 100


def shown(value: object) -> str:
    try:
        return _brief.repr(value.item() if isinstance(value, np.generic) else value)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"


def refuse(name: str, allowed: str, value: object) -> InputError:
    return InputError(f"{name} must be {allowed}, not {shown(value)}")


def unknown(kind: str, name: object, known: Iterable[str], hint: str = "") -> InputError:
    choices = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    suggestion = f" Did you mean {nearest[0]!r}?" if nearest else ""
    allowed = f"Choose from: {', '.join(choices)}" if choices else "There are none"
    return InputError(f"unknown {kind} {shown(name)}.{suggestion} {allowed}{hint}.")


def is_integer(value: Any) -> bool:
    """True for Python's integers and for integer scalars of NumPy or torch, but not for bools."""
    if type(value) in (int, np.int64):
        return True
    number = value.item() if getattr(value, "shape", None) == () else value
    return isinstance(number, int) and not isinstance(number, bool)


def integer(name: str, value: Any, low: int, high: int) -> int:
    if not is_integer(value) or not low <= int(value) <= high:
        raise refuse(name, f"a whole number from {low:,} to {high:,}", value)
    return int(value)


def optional_integer(name: str, value: object, low: int, high: int) -> int | None:
    return None if value is None else integer(name, value, low, high)


def seed(value: object) -> int:
    return integer("seed", value, 0, MAX_SEED)


def number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value < low or not value <= high:
        raise refuse(name, f"a number from {low} to {high}", value)
    return float(value)


def probability(name: str, value: object) -> float:
    return number(name, value, 0, 1)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise refuse(name, "True or False", value)
    return bool(value)


def choice(name: str, value: object, choices: Sequence[str]) -> str:
    """In any letter case, so go on with the word that this returns."""
    for word in choices:
        if isinstance(value, str) and value.casefold() == word.casefold():
            return word
    raise refuse(name, " or ".join(map(repr, choices)), value)


def listed(
    name: str, value: object, length: int | range, check: Callable[[str, Any], Item]
) -> list[Item]:
    """Check a list's length, and each item with `check(its name, the item)`."""
    lengths = range(length, length + 1) if isinstance(length, int) else length
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple) or len(items) not in lengths:
        count = length if isinstance(length, int) else f"{lengths[0]} to {lengths[-1]:,}"
        raise refuse(name, f"a list of {count} items", value)
    return [check(f"{name}[{index}]", item) for index, item in enumerate(items)]


def integers(name: str, value: object, length: int | range, low: int, high: int) -> list[int]:
    return listed(name, value, length, lambda name, item: integer(name, item, low, high))


def dictionary(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise refuse(name, "a table of names and values", value)
    return dict(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str) or not value:
        raise refuse(name, "some text", value)
    return value


def label(name: str, value: object) -> str:
    """Text that is safe to print: it cannot break a line or steer a terminal."""
    words = text(name, value)
    if len(words) > MAX_LABEL or any(unicodedata.category(c) in ("Cc", "Cs") for c in words):
        raise refuse(name, f"one line of at most {MAX_LABEL} characters", value)
    return words


def mapping(
    name: str, value: object, required: Sequence[str], optional: Sequence[str] = ()
) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise refuse(name, f"a dict with {', '.join(map(repr, required))}", value)
    for key in value:
        if key not in required and key not in optional:
            raise unknown(f"{name} key", key, [*required, *optional])
    for key in required:
        if key not in value:
            raise InputError(f"{name} lacks {key!r}; it needs {', '.join(map(repr, required))}")
    return value


def array(name: str, value: object, shape: tuple[int, ...], kinds: str, of: str) -> Any:
    """Check an array's shape, and that its dtype is of one of NumPy's `kinds`."""
    try:
        found = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise refuse(name, f"an array of {of} with shape {shape}", value) from error
    if found.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {found.shape}")
    if found.dtype.kind not in kinds and found.size:
        example = shown(found.flat[0])
        raise InputError(f"{name} must be {of}, not {found.dtype} values such as {example}")
    return found


def int_array(name: str, value: object, length: int) -> Ints:
    """A private copy, so that nothing can change it between the check and its use."""
    found = array(name, value, (length,), "iu", "whole numbers")
    if found.dtype.kind == "u" and length:
        integer(name, found.max(), 0, np.iinfo(np.int64).max)  # or it would wrap round
    return np.array(found, np.int64)


def index_array(name: str, value: object, length: int, count: int) -> Ints:
    indices = int_array(name, value, length)
    outside = (indices < 0) | (indices >= count)
    if outside.any():
        raise refuse(name, f"from 0 to {count - 1:,}", indices[outside][0])
    return indices


def bool_array(name: str, value: object, length: int) -> Bools:
    return np.array(array(name, value, (length,), "b", "booleans"))


def fits_in_ram(what: str, size: int) -> None:
    if size < _TOO_SMALL_TO_ASK:
        return
    free = free_ram()
    if size > free:
        raise InputError(
            f"{what} would need about {size / 1e9:,.1f} GB of memory; {free / 1e9:,.1f} GB is free"
        )
