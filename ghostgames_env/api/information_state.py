"""All that a seat has seen and done in a game: its information state."""

from collections.abc import Sequence

from ghostgames_env.api.game import Game
from ghostgames_env.simulation.state_struct import editable


class InformationState:
    """Follows one game from its start, and catches up only when asked: searches seldom ask."""

    def __init__(self, game: Game, seat: int) -> None:
        self._seat = seat
        self._state = game.new_state()
        self._text = f"seat {seat}'s view"

    def after(self, history: Sequence[int]) -> str:
        """`history` must go on from the one that was given last."""
        state, perceive = self._state, self._state.game._ruleset.perceive
        lines = [self._text]
        for number in history[len(state._history) :]:
            before = editable(state._states.copy())
            state.apply(number)
            lines += perceive(before, number, editable(state._states), self._seat)
        self._text = "\n".join(lines)
        return self._text
