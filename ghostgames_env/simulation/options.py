"""A game's options: the ones that all games have, and how they are checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils import checks

Options: TypeAlias = Mapping[str, Any]
# What an observation remembers. A state holds each seat's as an index of this.
RECALLS = ("none", "perfect", "rivals_only")
PERFECT, RIVALS_ONLY = RECALLS.index("perfect"), RECALLS.index("rivals_only")
# The block of an observation, in a game that has one, that only perfect recall fills.
RECALL_BLOCK = "belief"
TURN_LIMIT = 1_000_000


@dataclass(frozen=True)
class Option:
    name: str
    default: object
    allowed: str
    meaning: str
    # Called with the option's name, the value, and the options checked before it.
    check: Callable[[str, Any, Options], object]
    may_be_list: bool = False


def integer_option(name: str, default: int, low: int, high: int, meaning: str) -> Option:
    def check(name: str, value: object, _: Options) -> int:
        return checks.integer(name, value, low, high)

    return Option(name, default, f"{low} to {high:,}", meaning, check)


def flag_option(name: str, meaning: str) -> Option:
    return Option(
        name, False, "True or False", meaning, lambda name, value, _: checks.flag(name, value)
    )


def max_turns_option(default: int, turns: str) -> Option:
    meaning = f"{turns} before the game is truncated"
    return integer_option("max_turns", default, 1, TURN_LIMIT, meaning)


PLAYERS = integer_option("players", MAX_PLAYERS, 2, MAX_PLAYERS, "seats at the table")
FIRST_PLAYER = Option(
    "first_player",
    None,
    "a seat, or None",
    "who starts; None draws a seat",
    lambda name, value, options: checks.optional_integer(name, value, 0, options["players"] - 1),
)
