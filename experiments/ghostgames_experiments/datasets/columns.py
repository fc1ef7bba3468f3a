"""What the columns of a data set mean, and how a game adds its own."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from ghostgames_env import Game
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

Arrays = dict[str, NDArray[Any]]


class Column(NamedTuple):
    meaning: str
    hidden: bool = False  # from the seat, when it chose its action


COMMON = {
    "game": Column("the game's number, from 0"),
    "block": Column("games of one block have the same dice"),
    "step": Column("the decision's number within its game, from 0"),
    "seat": Column("the seat that decided"),
    "agent": Column("the name of the agent in that seat"),
    "first": Column("this is the seat's first decision of the game"),
    "observation": Column("what the agent was shown"),
    "mask": Column("which actions were legal"),
    "action": Column("the action that it chose"),
    "return": Column("what the seat was paid at the end of the game", hidden=True),
    "truncated": Column("the game ended by max_turns", hidden=True),
}
TRUTH = Column("the state with nothing hidden, as in Batch.truth()", hidden=True)


class Decisions(NamedTuple):
    """One at each of several tables, before its action is played."""

    states: Structs
    observation: Floats
    slot: Ints
    first: Bools
    action: Ints


class GameColumns:
    """Adds none. A game registers a subclass, which sees every decision of a game in order."""

    def __init__(self, game: Game) -> None:
        self.columns: dict[str, Column] = {}

    def start(self, slots: int) -> None:
        """New games are about to begin."""

    def values(self, decisions: Decisions) -> Arrays:
        """For each of its `columns`, an array with one row for each decision."""
        return {}


_REGISTERED: dict[str, type[GameColumns]] = {}


def register_columns(game_id: str, columns: type[GameColumns]) -> None:
    _REGISTERED[game_id] = columns


def columns_for(game: Game) -> GameColumns:
    return _REGISTERED.get(game.id, GameColumns)(game)
