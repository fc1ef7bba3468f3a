"""Which table an info comes from, so that `Agent.choose` keeps each table's memory apart.

Infos stay plain dicts of numbers, as other libraries need, so a table knows its own by identity.
"""

from typing import Any
from weakref import ReferenceType, WeakSet, ref

from ghostgames_env.play.memory import Memory

_by_id_of_info: dict[int, ReferenceType["InfoSource"]] = {}


class InfoSource:
    """One table of one environment. A copy of it is another table."""

    def __init__(self, latest: dict[str, Any] | None = None) -> None:
        self.memories: dict[int, Memory] = {}  # by the id of an agent that has chosen here
        self._latest: object = None
        self._weak_self = ref(self)
        self.info({} if latest is None else latest)

    def info(self, info: dict[str, Any]) -> dict[str, Any]:
        """Note that this is the info for the next decision, and return it."""
        _by_id_of_info.pop(id(self._latest), None)
        self._latest, _by_id_of_info[id(info)] = info, self._weak_self
        return info

    def __reduce__(self) -> tuple[object, ...]:
        return InfoSource, (self._latest,)

    def __del__(self, known: dict[int, Any] = _by_id_of_info) -> None:  # globals may be gone
        known.pop(id(self._latest), None)


class InfoSources:
    """Those of many tables. Their infos are noted only when an agent asks, which is seldom."""

    def __init__(self, tables: int) -> None:
        self._sources = [InfoSource() for _ in range(tables)]
        self._unnoted: list[dict[str, Any]] = []

    def infos(self, infos: list[dict[str, Any]]) -> list[dict[str, Any]]:
        self._unnoted = infos.copy()
        _behind.add(self)
        return infos

    def note(self) -> None:
        _behind.discard(self)
        for source, info in zip(self._sources, self._unnoted, strict=False):
            source.info(info)

    def __getstate__(self) -> dict[str, Any]:
        self.note()
        return vars(self)


_behind: WeakSet[InfoSources] = WeakSet()


def source_of(info: object) -> InfoSource | None:
    for sources in list(_behind) if _behind else ():
        sources.note()
    source = _by_id_of_info.get(id(info))
    return source() if source else None
