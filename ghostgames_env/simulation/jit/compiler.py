"""The three ways to compile a function. With NUMBA_DISABLE_JIT=1 all run as plain Python."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.bytecode import FunctionIdentity

from ghostgames_env.simulation.jit.cache import KernelCache
from ghostgames_env.simulation.jit.calls import declare_call
from ghostgames_env.simulation.jit.pipeline import Pipeline

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so it can do without reference counts (`_nrt`),
# which threads would fight over.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# Numba tells symbols apart by a number that each process counts from 1. Two kernels cached by
# different processes could then share a symbol, and one would run the other's code.
FunctionIdentity._unique_ids = iter(partial(secrets.randbits, 60), None)  # noqa: SLF001

# Widens a struct's small field. Numba's own `int` keeps the narrow type.
as_int = cast(Callable[[Any], int], np.int64)


def compile_as(function: Function, body: Callable[..., Any], inline: bool) -> Function:
    """In kernels, a call of `function` runs `body`. From Python it runs as it is written."""
    options = {"forceinline": inline, **OPTIONS}
    declare_call(function, body, options)
    vars(function)["compiled_as"] = body, options  # for its digest
    return function


def compiled(function: Function) -> Function:
    """Make a function callable from kernels."""
    return compile_as(function, function, inline=False)


def inlined(function: Function) -> Function:
    """Like `compiled`, for small functions in hot loops."""
    return compile_as(function, function, inline=True)


@inlined
def as_index(number: int) -> int:
    """For one that is not negative: the compiler then drops Python's counting from the end."""
    return as_int(number) & 0x7FFF_FFFF


def kernel(function: Function) -> Function:
    """Compile an entry from Python, on first use. It checks no bounds, and releases the GIL."""
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # hashes are meant to wrap round
    dispatcher = numba.njit(nogil=True, pipeline_class=Pipeline, **OPTIONS)(function)
    dispatcher._cache = KernelCache(function, OPTIONS)  # noqa: SLF001
    return cast(Function, dispatcher)
