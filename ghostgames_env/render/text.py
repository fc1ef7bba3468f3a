"""A game in words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic

from ghostgames_env.render.art import COLOUR_NAMES
from ghostgames_env.render.scene import X_RAY
from ghostgames_env.render.voice import Voice
from ghostgames_env.simulation.options import Options
from ghostgames_env.simulation.state_struct import NOBODY, TERMINAL, GameState, StateStruct


class Text(ABC, Generic[GameState]):
    """Subclass it. As it stands, every step is in plain view: a game with secrets overrides more.

    A step is given as the state before it, its outcome or action, and the state after it.
    """

    @abstractmethod
    def describe(self, state: GameState, number: int) -> str:
        """An outcome or action that is about to be played, with nothing hidden."""

    @abstractmethod
    def board(self, state: GameState, seat: int | None) -> str:
        """What a seat sees now, or the spectators (None)."""

    def rules(self, options: Options) -> list[str]:
        """The goal and the rules under these options, in short paragraphs for a newcomer."""
        return []

    def perceive(self, before: GameState, number: int, after: GameState, seat: int) -> list[str]:
        """All that a seat learns from a step: the lines that it adds to its information state."""
        return [self.describe(before, number)]

    def colours(self, state: GameState) -> Sequence[int]:
        """The colour of `art` that each seat plays now. With none, seats go by their numbers."""
        return ()

    def voice(self, state: GameState, you: int = NOBODY) -> Voice:
        names = [COLOUR_NAMES[colour] for colour in self.colours(state)]
        return Voice(names or [f"Seat {seat}" for seat in range(state.players)], you)

    def narrate(
        self, before: GameState, number: int, after: GameState, viewer: int, you: int = NOBODY
    ) -> str:
        """A step for people, one of whom may sit at `you`. Empty if the viewer sees nothing."""
        if viewer == X_RAY:
            return self.describe(before, number)
        return "; ".join(self.perceive(before, number, after, viewer))

    def prompt(self, state: GameState) -> str:
        """What the person who is to move may do now, from what their seat sees."""
        return "Your move."

    def label(self, state: GameState, action: int, viewer: int) -> str:
        """A legal action, as a button offers it to the mover, or a replay to the x-ray."""
        return self.describe(state, action)

    def is_looking(self, before: GameState, after: GameState, viewer: int) -> bool:
        """Whether a seat, or NOBODY, may see the board after a step."""
        return True

    def news(self, last_seen: GameState, now: GameState, viewer: int, you: int = NOBODY) -> str:
        """What a viewer finds when it `is_looking` again, from those two boards alone."""
        return ""

    def hides_steps(self, state: GameState) -> bool:
        """Whether even the number of steps played is a secret under this game's options."""
        return False


def headline(state: StateStruct) -> str:
    if state.player != TERMINAL:
        return "Nobody has started" if state.mover == NOBODY else f"Seat {state.mover}'s turn"
    if state.truncated:
        return "Game over: out of turns"
    returns = ", ".join(f"{value:+.2f}" for value in state.returns[: state.players])
    return f"Game over: returns {returns}"
