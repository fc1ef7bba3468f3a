"""A digest of all that the compiler reads for a function, and of nothing else.

It follows the function's bytecode to every function, constant and array that it names. Comments,
docstrings, line numbers and other files make no difference.
"""

import dis
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np

# These count by name and version, not by their code.
_LIBRARIES = sys.stdlib_module_names | {"numba", "numpy", "llvmlite"}


def code_digest(*values: object) -> str:
    parts = _describe((numba.__version__, np.__version__, sys.version, *values), (), {})
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:24]


class _Bytecode(NamedTuple):
    text: str
    global_names: tuple[str, ...]
    attributes: tuple[str, ...]


@cache
def _read(code: CodeType) -> _Bytecode:
    lines: list[object] = [code.co_varnames, code.co_argcount, code.co_exceptiontable]
    names: list[str] = []
    attributes = list(code.co_names)
    for step in dis.get_instructions(code):
        operand = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        if isinstance(operand, CodeType):
            inner = _read(operand)
            operand = inner.text
            names += inner.global_names
            attributes += inner.attributes
        elif step.opname == "LOAD_GLOBAL":
            names.append(operand)
        lines.append((step.opname, operand))
    text = hashlib.sha256(repr(lines).encode()).hexdigest()
    return _Bytecode(text, tuple(dict.fromkeys(names)), tuple(dict.fromkeys(attributes)))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _describe(value: Any, attributes: tuple[str, ...], seen: dict[object, int]) -> Iterator[str]:
    """`attributes`: those that the code which names `value` may ask of a module."""
    if isinstance(value, FunctionType) and not _is_library(value.__module__):
        yield from _describe_function(value, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if not _is_library(value.__name__) and (value, attributes) not in seen:
            seen[value, attributes] = len(seen)
            used = {name: vars(value)[name] for name in attributes if name in vars(value)}
            yield from _describe(used, attributes, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, numba.types.Type):
        yield f"{value} {isinstance(value, numba.types.BaseNamedTuple) and value.fields}"
        if isinstance(value, numba.types.BaseTuple):
            yield from _describe(value.types, (), seen)
    elif isinstance(value, tuple | list | dict):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        for item in value.items() if isinstance(value, dict) else value:
            yield from _describe(item, attributes, seen)
    elif isinstance(value, type):  # a named tuple or an enumeration
        details = (
            getattr(value, name, "") for name in ("_fields", "_field_defaults", "__members__")
        )
        yield f"{value} {list(details)}"
    elif hasattr(value, "__wrapped__"):  # another kernel, or an intrinsic
        yield from _describe(value.__wrapped__, attributes, seen)
    elif isinstance(value, FunctionType):
        yield f"{value.__module__}.{value.__qualname__}"
    else:
        yield repr(value)


def _describe_function(function: FunctionType, seen: dict[object, int]) -> Iterator[str]:
    if function in seen:
        yield f"function {seen[function]}"
        return
    seen[function] = len(seen)
    code, scope = _read(function.__code__), function.__globals__
    yield f"{function.__module__}.{function.__qualname__} {code.text}"
    named = {name: scope[name] for name in code.global_names if name in scope}
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    uses = named, enclosed, function.__defaults__, vars(function).get("compiled_as")
    yield from _describe(uses, code.attributes, seen)
