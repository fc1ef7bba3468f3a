"""A `State` as OpenSpiel's."""

import json
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import pyspiel

from ghostgames_env.api.information_state import InformationState
from ghostgames_env.api.state import State
from ghostgames_env.simulation.information_sets import InformationSets
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.simulation.state_struct import CHANCE, TERMINAL
from ghostgames_env.utils.errors import InputError

_PLAYER_IDS = {CHANCE: int(pyspiel.PlayerId.CHANCE), TERMINAL: int(pyspiel.PlayerId.TERMINAL)}


class SpielState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones it by deep copies of its attributes, and serializes it by pickling them."""

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game)
        self._state = state
        self._information_states: dict[int, InformationState] = {}

    def current_player(self) -> int:
        player = self._state.current_player
        return _PLAYER_IDS.get(player, player)

    def is_terminal(self) -> bool:
        return self._state.current_player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self._state.chance_outcomes()

    def returns(self) -> list[float]:
        return self._state.returns()

    def _legal_actions(self, player: int) -> list[int]:
        return self._state.legal_actions()

    def _apply_action(self, action: int) -> None:
        self._state.apply(action)

    def _action_to_string(self, player: int, action: int) -> str:
        # The number tells apart outcomes that look alike, and is all that can be said of an
        # action that cannot be played now, which OpenSpiel also asks about.
        if player != self.current_player():
            return str(action)
        try:
            return f"{action}: {self._state.describe(action)}"
        except InputError:
            return str(action)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Any:
        """A state that this seat cannot tell from this one, drawn as if rivals played at random.

        It depends only on what the seat knows, and on the sampler's numbers from 0 to 1.
        """
        game, seat = self.get_game(), self._state._seat(player)
        if game.get_type().information == pyspiel.GameType.Information.PERFECT_INFORMATION:
            return self.clone()
        sets = game._require_sets("a state cannot be resampled under options that hide things")
        return replayed(game, sets.draw_history(self._knowledge(sets, seat), sampler))

    def _knowledge(self, sets: InformationSets[Any], player: int) -> Hashable:
        history = [(step.player, step.action) for step in self.full_history()]
        knowledge: Hashable = sets.known(history, structs_of(self._state)[0], player)
        return knowledge

    def _information_state(self, player: int) -> str:
        seat = self._state._seat(player)
        if seat not in self._information_states:
            self._information_states[seat] = InformationState(self._state.game, seat)
        return self._information_states[seat].after(self._state.history)

    def __str__(self) -> str:
        # OpenSpiel's solvers take equal strings for equal states, so a picture is not enough.
        has_positions = simulator_of(self._state.game).ruleset.positions
        truth = self._state.position() if has_positions else self._state.history
        return f"{self._state}\n{json.dumps(truth)}"

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[object, ...]:
        return replayed, (self.get_game(), self.history())


def replayed(game: Any, history: Sequence[int]) -> Any:
    state = game.new_initial_state()
    for number in history:
        state.apply_action(number)
    return state
