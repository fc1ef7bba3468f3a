"""All that a seat has seen and done in a game: its information state."""

from collections.abc import Sequence

from ghostgames_env.api.game import Game
from ghostgames_env.simulation.simulator import simulator_of, structs_of


class InformationState:
    """Follows one game from its start, and catches up only when asked: searches seldom ask."""

    def __init__(self, game: Game, seat: int) -> None:
        self._seat = seat
        self._state = game.new_state()
        self._text = f"seat {seat}'s view"

    def after(self, history: Sequence[int]) -> str:
        """`history` must go on from the one that was given last."""
        state, text = self._state, simulator_of(self._state.game).ruleset.text
        lines = [self._text]
        for number in history[len(state.history) :]:
            before = structs_of(state).copy()[0]
            state.apply(number)
            lines += text.perceive(before, number, structs_of(state)[0], self._seat)
        self._text = "\n".join(lines)
        return self._text
