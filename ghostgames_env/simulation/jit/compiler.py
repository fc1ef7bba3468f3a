"""How code is compiled, and how its cache is kept fresh."""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so it can do without reference counts (`_nrt`),
# which threads would fight over.
JIT_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# Widens a state's small field. Numba's own `int` keeps the narrow type, and each type that a
# function is called with compiles it once more.
as_int = cast(Callable[[Any], int], np.int64)


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why there is a wait."""

    def __init__(self) -> None:
        self.kernels: set[object] = set()
        self.is_cached, self._is_given = True, False

    def on_start(self, compiling: Any) -> None:
        if not self._is_given and compiling.data["dispatcher"] in self.kernels:
            self._is_given = True
            advice = "To keep the result for later runs, set NUMBA_CACHE_DIR to a writable folder."
            logging.getLogger("ghostgames").warning(
                "ghostgames is compiling for this machine, which takes some seconds. %s",
                "Later runs will not have to." if self.is_cached else advice,
            )

    def on_end(self, compiling: Any) -> None:
        """Nothing more to say."""


_notice = _Notice()
event.register("numba:compile", _notice)


def compiled(function: Function) -> Function:
    """Make a function callable from kernels. Called from Python, it runs as plain Python."""
    return cast(Function, register_jitable(forceinline=False, **JIT_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Like `compiled`, for small functions in hot loops."""
    return cast(Function, register_jitable(forceinline=True, **JIT_OPTIONS)(function))


@inlined
def as_index(number: int) -> int:
    """For one that is not negative: the compiler then drops Python's counting from the end."""
    return as_int(number) & 0x7FFF_FFFF


def kernel(function: Function, variant: str = "") -> Function:
    """Compile an entry from Python, on first use. It checks no bounds, and releases the GIL.

    Numba names cache files after the function, and watches only that function's own file. So
    the name gets a digest of every source that may be compiled in. It also gets the `variant`:
    two processes that save different signatures under one name can mix up their machine code.
    """
    packages = {"ghostgames_env", function.__module__.partition(".")[0]}
    digest = "".join(source_digest(package) for package in sorted(packages))
    checked = "_checked" if numba.config.BOUNDSCHECK else ""
    renamed = FunctionType(function.__code__, function.__globals__, function.__name__)
    renamed.__qualname__ = f"{function.__name__}_{variant}_{digest}{checked}"
    dispatcher = numba.njit(nogil=True, **JIT_OPTIONS)(renamed)
    _notice.kernels.add(dispatcher)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        _notice.is_cached = False
    return cast(Function, dispatcher)


def _sources(module: ModuleType) -> list[Path]:
    """A package's files. Numba itself watches a lone module."""
    folders = getattr(module, "__path__", [])
    return [path for folder in folders for path in Path(folder).rglob("*.py")]


@cache
def source_digest(package: str) -> str:
    digest = hashlib.sha256()
    for path in sorted(_sources(sys.modules[package])):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
