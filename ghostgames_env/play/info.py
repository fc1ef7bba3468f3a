"""Infos that know where they come from, so that `Agent.choose` keeps each table's memory apart."""

from copy import deepcopy
from typing import Any

from ghostgames_env.play.memory import Memory


class InfoSource:
    """One table of one environment. A copy of it is another table."""

    def __init__(self) -> None:
        self.memories: dict[int, Memory] = {}  # by the id of an agent that has chosen here

    def __reduce__(self) -> tuple[object, ...]:
        return InfoSource, ()

    def info(self, items: dict[str, Any]) -> dict[str, Any]:
        info = _Info(items)
        info.source = self
        return info


class _Info(dict[str, Any]):
    """Its source is no key, since libraries compare infos and need their values to be numbers."""

    __slots__ = ("source",)
    source: InfoSource

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[str, Any]:
        source: InfoSource = memo.get(id(self.source), self.source)
        return source.info(deepcopy(dict(self), memo))

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


def source_of(info: object) -> InfoSource | None:
    return info.source if isinstance(info, _Info) else None
