"""Kernels on disk, each in a file that is named after its digest.

Numba's own cache watches only a kernel's own source file. It would run stale code after an edit to
a function that the kernel calls, and compile again after an edit to a comment.
"""

import hashlib
import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.runtime import rtsys

from ghostgames_env.simulation.jit.digest import code_digest
from ghostgames_env.utils.files import write_atomically

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """A file that is missing, damaged or cannot be written only means compiling again."""

    def __init__(self, function: Callable[..., object], options: object) -> None:
        self._function, self._options = function, options

    @cached_property
    def _store(self) -> Any:
        """Numba's choice of folder: NUMBA_CACHE_DIR, `__pycache__` or the user's cache."""
        with suppress(RuntimeError):  # none of them can be written
            return caching.CompileResultCacheImpl(self._function)
        return None

    def _path(self, key: object) -> Path:
        digest = code_digest(self._function, key, numba.config.BOUNDSCHECK, self._options)
        return Path(self._store.locator.get_cache_path(), f"{self._function.__name__}-{digest}.nbc")

    def read(self, key: object) -> bytes | None:
        data = b""
        with suppress(OSError):
            data = self._path(key).read_bytes() if self._store else b""
        checksum, payload = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
        if checksum == hashlib.sha256(payload).digest():
            return payload
        _explain_the_wait(is_kept=bool(self._store))
        return None

    def write(self, key: object, payload: bytes) -> None:
        if self._store:
            with suppress(OSError):
                write_atomically(self._path(key), hashlib.sha256(payload).digest() + payload)

    def load_overload(self, signature: object, context: Any) -> Any:
        if (payload := self.read((signature, context.codegen().magic_tuple()))) is None:
            return None
        # Not `context.refresh()`, which imports all that Numba can compile, and much of SciPy.
        rtsys.initialize(context)
        return self._store.rebuild(context, pickle.loads(payload))

    def save_overload(self, signature: object, result: Any) -> None:
        if self._store and self._store.check_cachable(result):
            payload = serialize.dumps(self._store.reduce(result))
            self.write((signature, result.codegen.magic_tuple()), payload)


@cache
def _explain_the_wait(is_kept: bool) -> None:
    advice = "To keep the result for later runs, set NUMBA_CACHE_DIR to a writable folder."
    logging.getLogger("ghostgames").warning(
        "ghostgames is compiling for this machine, which takes some seconds. %s",
        "Later runs will not have to." if is_kept else advice,
    )
