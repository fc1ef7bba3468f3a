"""What an agent is, as a digest: its saved results hold only while this stays the same.

It covers the agent's text, and all that the built agent reaches: settings, weights and code.
"""

import dis
import hashlib
import inspect
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from random import Random
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ghostgames_env import Game
from ghostgames_env.engine import AgentHandle
from ghostgames_experiments.matches.entrants import Entrant, global_randomness, is_users_own

_PLAIN = (type(None), bool, int, float, complex, bytes)
# Where a generator stands is no part of what an agent is.
_GENERATORS = (np.random.Generator, np.random.RandomState, Random)
# An agent that names such a file may read it only once it plays.
_WEIGHTS = (".ckpt", ".npy", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors", ".zip")
# What Python and pickle note on a class or module, some of it only on first use.
_BOOKKEEPING = {
    *("__annotations__", "__builtins__", "__cached__", "__doc__", "__file__", "__firstlineno__"),
    *("__loader__", "__path__", "__slotnames__", "__spec__", "__warningregistry__"),
}


def identity_of(entrant: Entrant, game: Game) -> str:
    try:
        handle = AgentHandle(entrant.build(game), game)
        with global_randomness(0):
            handle.start(game.players, 0)  # so that nothing is left of the games that it has played
        return _digest((entrant.text, handle.agent), {}).hex()[:32]
    except Exception:  # its games will tell if it is broken
        return secrets.token_hex(16)  # nothing shows that it is still the same agent


def _digest(value: Any, seen: dict[int, tuple[object, bytes]]) -> bytes:
    """`seen` keeps each value too, so that its id is not given to another."""
    if type(value) in _PLAIN:
        return hashlib.sha256(value if type(value) is bytes else repr(value).encode()).digest()
    if id(value) not in seen:
        seen[id(value)] = value, b"a circle"
        parts = [_digest(part, seen) for part in _parts(value)]
        joined = b"".join(sorted(parts) if type(value) in (set, frozenset, dict) else parts)
        seen[id(value)] = value, hashlib.sha256(type(value).__name__.encode() + joined).digest()
    return seen[id(value)][1]


def _parts(value: Any) -> Iterator[object]:
    torch = sys.modules.get("torch")
    if isinstance(value, str | Path):
        yield str(value).encode(errors="backslashreplace")
        if str(value).lower().endswith(_WEIGHTS):
            yield _file_digest(os.path.expanduser(value))  # noqa: PTH111
    elif type(value) in (list, tuple, set, frozenset):
        yield from value
    elif type(value) is dict:
        yield from value.items()
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield from (str(value.dtype), value.shape)
        yield hashlib.sha256(np.ravel(value).view(np.uint8).data).digest()
    elif torch and isinstance(value, torch.Tensor):
        yield from (tuple(value.shape), value.detach().cpu().flatten().view(torch.uint8).numpy())
    elif isinstance(value, ModuleType | FunctionType | type):
        yield from _definition(value)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_consts, value.co_names)
    elif isinstance(value, property):
        yield value.fget
    elif not isinstance(value, _GENERATORS):
        yield from _contents(value)


def _contents(value: Any) -> Iterator[object]:
    """Of any other object: what pickle would save, unless it says itself what it is."""
    if _has(value, "identity") and isinstance(value.identity, str):
        yield value.identity
        return
    yield type(value)
    if _has(value, "__wrapped__"):  # such as a cached or compiled function
        yield value.__wrapped__
        return
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # a lock, an open file, a connection
        recipe = [getattr(value, "__dict__", None)]
    yield from (list(part) if isinstance(part, Iterator) else part for part in recipe)


def _has(value: object, name: str) -> bool:
    """Without waking a `__getattr__`, which might answer to anything."""
    return inspect.getattr_static(value, name, None) is not None


def _definition(value: Any) -> Iterator[object]:
    """The user's own code counts with all that it refers to, and a library's by its file."""
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
    yield getattr(value, "__qualname__", value.__name__)
    if isinstance(value, FunctionType):
        yield from (value.__defaults__, value.__kwdefaults__)
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # not assigned yet
                yield cell.cell_contents
    if isinstance(value, type):
        yield value.__bases__
    if module and module.__name__ != "__main__" and not is_users_own(module):
        yield _library_digest(getattr(module, "__file__", None) or "")
    elif isinstance(value, FunctionType):
        yield value.__code__
        yield from _references(value.__code__, value.__globals__)
    else:
        yield {name: item for name, item in vars(value).items() if name not in _BOOKKEEPING}


def _references(code: CodeType, names: dict[str, object]) -> Iterator[object]:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield names.get(step.argval)
        elif step.opname == "IMPORT_NAME" and (found := PathFinder.find_spec(step.argval)):
            yield _file_digest(found.origin or "")
        elif isinstance(step.argval, CodeType):
            yield from _references(step.argval, names)


def _file_digest(path: str) -> bytes | None:
    if not os.path.isfile(path):  # noqa: PTH113 (Path's own raises on a name that is too long)
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


_library_digest = cache(_file_digest)
