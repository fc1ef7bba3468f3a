"""An agent in the hands of one environment, match or solver."""

import traceback
from typing import Any

from ghostgames_env.api.game import Game
from ghostgames_env.play.agent_loading import AgentLike, load_agent, name_of
from ghostgames_env.play.memory import Memory
from ghostgames_env.play.views import recall_of
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Ints


def options_unlike(game: Game, other: Game) -> dict[str, Any]:
    """Those of `game`, apart from the view, that differ from the other's."""
    options = game.options.items()
    return {name: x for name, x in options if name != "recall" and x != other.options[name]}


def marks_of(agent: object, game: Game) -> dict[str, Any]:
    """What a result owns up to: "help" in training, and other options it was "trained_under"."""
    kinds, home = getattr(agent, "trained_with", ()), getattr(agent, "trained_on", None)
    marks = {
        "help": isinstance(kinds, list | tuple) and list(map(str, kinds)),
        "trained_under": isinstance(home, Game) and options_unlike(home, game),
    }
    return {key: mark for key, mark in marks.items() if mark}


class AgentHandle:
    """An agent with a `Memory` of its own, and with its name on whatever goes wrong."""

    def __init__(self, source: AgentLike, game: Game) -> None:
        self.source = source
        self.name = name_of(source)
        self.agent = load_agent(source, game)
        self._game = game
        self._memory, self._slots = Memory(self.agent), 0

    @property
    def recall(self) -> str | None:
        """The view that it is to be given; None for that of its seat."""
        return recall_of(self.agent, self._game)

    @property
    def marks(self) -> dict[str, Any]:
        return marks_of(self.agent, self._game)

    def start(self, slots: int, seed: int) -> None:
        self._slots = slots
        if hasattr(self.agent, "start"):
            with self._memory.starting():
                self.call("start", slots, seed)

    def copy_slots(self, source: Ints, target: Ints) -> None:
        """Let each `target` slot remember what its `source` does."""
        try:
            self._memory.copy_slots(source, target, self._slots)
        except InputError as error:
            raise InputError(f"agent {self.name!r}: {error}") from None

    def call(self, method: str, *arguments: object) -> Any:
        self._memory.use()
        try:
            return getattr(self.agent, method)(*arguments)
        except (Exception, SystemExit) as error:
            *_, (frame, line) = traceback.walk_tb(error.__traceback__)
            # Code that was pickled for a worker keeps its file's name only here.
            file = frame.f_globals.get("__file__", frame.f_code.co_filename)
            raise PlayError(f"agent {self.name!r} raised {error!r} at {file}:{line}") from error
