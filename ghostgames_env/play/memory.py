"""An agent's memory is whatever its `start` assigns, and each place that uses it has its own.

All else about the agent is shared, so every environment and match sees it learn. The same holds
for its parts that have a `start` of their own, such as a tracker or an agent that it wraps.
"""

import inspect
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from numbers import Number
from threading import RLock
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Ints

_Values = dict[str, object]

_FOR_ALL_SLOTS = (Number, str, type(None), np.random.Generator, np.random.RandomState)
_IMMUTABLE_TYPE = 1 << 8  # a flag of CPython's
_MOST_PARTS_IN_A_LIST = 1000
_noting = RLock()


class _Part:
    """An object with a `start`: the names that it assigns, and whose values they hold now."""

    def __init__(self, owner: object) -> None:
        self.owner = owner
        self.names: set[str] = set()
        self._in_use: _Values = {}

    def switch_to(self, values: _Values) -> None:
        if values is not self._in_use:
            self._in_use |= self.values()
            for name, value in values.items():
                setattr(self.owner, name, value)
            self._in_use = values

    def values(self) -> _Values:
        return {name: getattr(self.owner, name) for name in self.names if hasattr(self.owner, name)}

    @contextmanager
    def noting_assignments(self, values: _Values) -> Iterator[None]:
        """Switch to `values`, and learn the names that are assigned meanwhile."""
        displaced, kind = self._in_use, type(self.owner)
        if kind.__flags__ & _IMMUTABLE_TYPE:  # such as a SimpleNamespace: all of it counts
            self.names |= getattr(self.owner, "__dict__", {}).keys()
            self.switch_to(values)
            yield
            return
        self.switch_to(values)
        own, assign = vars(kind).get("__setattr__"), kind.__setattr__

        def note(target: Any, name: str, value: object) -> None:
            if target is self.owner and name not in self.names:
                self.names.add(name)
                if hasattr(target, name):
                    displaced[name] = getattr(target, name)
            assign(target, name, value)

        type.__setattr__(kind, "__setattr__", note)
        try:
            yield
        finally:
            type.__delattr__(kind, "__setattr__")
            if own:
                type.__setattr__(kind, "__setattr__", own)


_parts: WeakValueDictionary[int, _Part] = WeakValueDictionary()


def _with_its_parts(owner: object, found: dict[int, object]) -> dict[int, object]:
    found[id(owner)] = owner
    for value in list(getattr(owner, "__dict__", {}).values()):
        items = value.values() if isinstance(value, dict) else value
        is_group = isinstance(value, list | tuple | dict) and len(value) <= _MOST_PARTS_IN_A_LIST
        for item in items if is_group else [value]:
            if _has_start(item) and id(item) not in found:
                _with_its_parts(item, found)
    return found


def _has_start(value: object) -> bool:
    return inspect.isfunction(getattr(type(value), "start", None))


class Memory:
    """One place's memory of an agent. At first it is whatever the agent holds."""

    def __init__(self, agent: object) -> None:
        self._agent = agent
        self.is_shared = id(agent) in _parts
        """Whether another place was using the agent when this one was made."""
        self._values: dict[_Part, _Values] = {}
        self._find_parts()

    def _find_parts(self) -> None:
        owners = _with_its_parts(self._agent, {})
        parts = [_parts.setdefault(key, _Part(owner)) for key, owner in owners.items()]
        self._values = {part: self._values.get(part, {}) for part in parts}

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Call the agent's `start` within this."""
        with _noting, ExitStack() as stack:
            self._find_parts()
            for part, values in self._values.items():
                stack.enter_context(part.noting_assignments(values))
            yield

    def use(self) -> None:
        """Put it in place, before any other call of the agent."""
        for part, values in self._values.items():
            part.switch_to(values)

    def copy_slots(self, source: Ints, target: Ints, slots: int) -> None:
        """Let each `target` remember what its `source` does, in an agent started with `slots`."""
        self.use()
        for part in self._values:
            for name, value in part.values().items():
                if not _copy_slots(value, source, target, slots):
                    raise InputError(
                        f"its memory {name!r} cannot be copied from slot to slot; let start() "
                        "make arrays or lists with one row for each slot, or a dict by slot"
                    )


def _copy_slots(value: Any, source: Ints, target: Ints, slots: int) -> bool:
    """Returns whether it could."""
    if getattr(value, "shape", ())[:1] == (slots,):  # NumPy's or torch's
        value[target] = value[source]
    elif (isinstance(value, list) and len(value) == slots) or (
        isinstance(value, dict) and all(isinstance(key, Number) for key in value)
    ):
        before = dict(value if isinstance(value, dict) else enumerate(value))
        for origin, slot in zip(source.tolist(), target.tolist(), strict=True):
            if origin in before:
                value[slot] = deepcopy(before[origin])
            elif slot in value:
                del value[slot]
    elif _has_start(value):  # a part that `start` builds anew, settings and all
        for inner in vars(value).values():
            _copy_slots(inner, source, target, slots)
    else:
        return isinstance(value, _FOR_ALL_SLOTS)
    return True
