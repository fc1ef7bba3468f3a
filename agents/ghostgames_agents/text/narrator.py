"""A seat's observations in words. A narrator is given no state, so it cannot tell a secret."""

from typing import NamedTuple

from ghostgames_env import Game
from ghostgames_env.utils.types import Bools, Floats


class Turn(NamedTuple):
    """One of a seat's decisions."""

    observation: Floats
    action: int


class Narrator:
    """Reads out any game's numbers. A game registers a subclass that has words for them."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def legend(self) -> str:
        """What a reader of the other texts must know, beside the rules."""
        return "What you see is given as named blocks of numbers from 0 to 1."

    def board(self, observation: Floats) -> list[str]:
        return [
            f"{name}: {' '.join(f'{value:.3g}' for value in observation[block].tolist())}"
            for name, block in self.game.observation_layout.items()
        ]

    def moves(self, observation: Floats, mask: Bools) -> dict[int, str]:
        """By legal action."""
        return {action: f"action {action}" for action in mask.nonzero()[0].tolist()}

    def events(self, last: Turn | None, observation: Floats) -> list[str]:
        """What has happened since the seat's last decision, that one included."""
        if last is None:
            return []
        seen = "; ".join(self.board(last.observation))
        return [f"You saw {seen}", f"You played action {last.action}."]


def player_name(offset: int) -> str:
    """An observation counts seats from its own, and does not say which that is."""
    return f"rival {offset}" if offset else "you"


_NARRATORS: dict[str, type[Narrator]] = {}


def register_narrator(game_id: str, narrator: type[Narrator]) -> None:
    _NARRATORS[game_id] = narrator


def narrator_for(game: Game) -> Narrator:
    return _NARRATORS.get(game.id, Narrator)(game)
