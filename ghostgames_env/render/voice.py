"""Sentences about seats, said to one of them or to onlookers."""

from collections.abc import Sequence
from typing import NamedTuple

from ghostgames_env.simulation.state_struct import NOBODY


class Voice(NamedTuple):
    names: Sequence[str]  # by seat
    you: int = NOBODY

    def name(self, seat: int) -> str:
        return "you" if seat == self.you else self.names[seat]

    def whose(self, seat: int, subject: int = NOBODY) -> str:
        """`subject`: the seat that the sentence is about."""
        if seat == self.you:
            return "your"
        return "its own" if seat == subject else f"{self.names[seat]}'s"

    def does(self, seat: int, verb: str) -> str:
        """The start of a sentence: "You roll", or "Blue rolls"."""
        return f"You {verb}" if seat == self.you else f"{self.names[seat]} {verb}s"

    @staticmethod
    def place(place: int) -> str:
        return ("first", "second", "third", "fourth")[place - 1]

    @staticmethod
    def listed(items: Sequence[str], last: str = "and") -> str:
        return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
