"""An agent in the hands of one environment, match or solver."""

import traceback
from typing import Any
from weakref import WeakValueDictionary

from ghostgames_env.api.game import Game
from ghostgames_env.play.agent_loading import AgentLike, load_agent, name_of
from ghostgames_env.utils.errors import PlayError

# By the id of an agent, the member whose memory it holds now.
_holders: WeakValueDictionary[int, "AgentHandle"] = WeakValueDictionary()


class AgentHandle:
    """An agent, with its name on whatever goes wrong.

    One object may be given to several environments and matches at once. They share it, so that
    all see it learn, except for the attributes that its `start` sets: each has its own of those.
    """

    def __init__(self, source: AgentLike, game: Game) -> None:
        self.source = source
        self.name = name_of(source)
        self.agent = load_agent(source, game)
        self._memory_names: set[str] = set()
        self._set_aside: dict[str, object] = {}

    @property
    def recall(self) -> str | None:
        return getattr(self.agent, "recall", None)

    def start(self, slots: int, seed: int) -> None:
        if hasattr(self.agent, "start"):
            attributes = self._take_over()
            before = dict(attributes)
            self.call("start", slots, seed)
            self._memory_names |= {k for k, v in attributes.items() if before.get(k, self) is not v}

    def _take_over(self) -> dict[str, object]:
        attributes: dict[str, object] = getattr(self.agent, "__dict__", {})
        holder = _holders.get(id(self.agent))
        if holder is not self:
            if holder is not None:
                self._memory_names |= holder._memory_names
                holder._set_aside = {k: attributes[k] for k in self._memory_names & set(attributes)}
            attributes |= self._set_aside
            self._set_aside = {}
            _holders[id(self.agent)] = self
        return attributes

    def call(self, method: str, *arguments: object) -> Any:
        self._take_over()
        try:
            return getattr(self.agent, method)(*arguments)
        except (Exception, SystemExit) as error:
            *_, (frame, line) = traceback.walk_tb(error.__traceback__)
            # Code that was pickled for a worker keeps its file's name only here.
            file = frame.f_globals.get("__file__", frame.f_code.co_filename)
            raise PlayError(f"agent {self.name!r} raised {error!r} at {file}:{line}") from error
