"""One game in progress, with chance as an explicit step."""

from collections.abc import Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.render.raster import to_image
from ghostgames_env.render.scene import Scene, View, document, pieces_at, viewer_of
from ghostgames_env.simulation.jit.bits import members
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import CHANCE, NOBODY, TERMINAL
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Floats, Pixels, Structs

if TYPE_CHECKING:
    from ghostgames_env.api.game import Game


class State:
    """One game in progress, in which chance is a step of its own.

    Make one with `Game.new_state` or `Game.state_from`.
    """

    def __init__(self, game: "Game", states: Structs, start: Structs | None = None) -> None:
        self._game = game
        self._start = start  # the position that its history begins at, unless that is a new game
        self._states = states
        self._history: list[int] = []

    @property
    def game(self) -> "Game":
        """The rules and options that it is played under."""
        return self._game

    @property
    def current_player(self) -> int:
        """A seat, `CHANCE` or `TERMINAL`."""
        return int(self._states["player"][0])

    @property
    def truncated(self) -> bool:
        """Whether `max_turns` ended the game."""
        return bool(self._states["truncated"][0])

    @property
    def history(self) -> list[int]:
        """Every outcome and action applied so far."""
        return list(self._history)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """(outcome, probability), ascending; empty unless chance is to act."""
        if self.current_player != CHANCE:
            return []
        return list(simulator_of(self._game).outcomes[int(self._states["event"][0])].items())

    def legal_actions(self) -> list[int]:
        """Ascending; empty at chance and at the end."""
        return members(self._states["legal"][0])

    def apply(self, number: int) -> None:
        """Play an outcome or an action. An illegal one raises ValueError and changes nothing."""
        number = self._allowed(number)
        simulator_of(self._game).kernels.apply_number(self._states, number)
        self._history.append(number)

    def describe(self, number: int) -> str:
        """What `apply(number)` would do, in words. It may tell what only the mover knows."""
        return simulator_of(self._game).ruleset.text.describe(
            self._states[0], self._allowed(number)
        )

    def _allowed(self, number: Any) -> int:
        player = self.current_player
        if player == TERMINAL:
            raise InputError(f"cannot apply {checks.shown(number)}: the game is over")
        if player == CHANCE:
            name, allowed = "outcome", [outcome for outcome, _ in self.chance_outcomes()]
        else:
            name, allowed = "action", self.legal_actions()
        if not checks.is_integer(number) or int(number) not in allowed:
            raise InputError(
                f"illegal {name} {checks.shown(number)}; the legal {name}s are {allowed}"
            )
        return int(number)

    def observation(self, seat: int) -> Floats:
        """What `seat` sees: (observation_size,) float32, from 0 to 1."""
        observation = np.empty(self._game.observation_size, np.float32)
        no_mask = np.empty(0, np.int8)
        simulator_of(self._game).kernels.view_one(
            self._states, self._seat(seat), observation, no_mask
        )
        return observation

    def returns(self) -> list[float]:
        """Each seat's return; all 0 until the game ends."""
        return list(self._states["returns"][0, : self._game.players].tolist())

    def position(self) -> dict[str, Any]:
        """The whole truth as plain data, which `Game.state_from` takes back."""
        state = self._states[0]
        return {
            "game": self._game.id,
            "mover": None if state.mover == NOBODY else int(state.mover),
            "turns": int(state.turns),
            **simulator_of(self._game).require_positions().write(state),
        }

    def to_text(self, seat: int | None = None) -> str:
        """A picture of what `seat` sees or, by default, of what all seats see."""
        viewer = None if seat is None else self._seat(seat)
        return simulator_of(self._game).ruleset.text.board(self._states[0], viewer)

    def to_svg(self, view: View = None) -> str:
        """A picture of what a seat sees, what all seats see (the default), or the "x-ray"."""
        scene = self._scene(view)
        return document(scene.backdrop + pieces_at(scene))

    def to_image(self, view: View = None) -> Pixels:
        """The same picture as (height, width, 3) uint8."""
        return np.array(to_image(self._scene(view)))

    def _scene(self, view: View) -> Scene:
        viewer = viewer_of(view, self._game.players)
        return simulator_of(self._game).require_picture().scene(self._states[0], viewer, None)

    def record(self, agents: Sequence[str] | None = None) -> GameRecord:
        """The game so far, to save or replay. `agents` names the seats."""
        start = None if self._start is None else State(self._game, self._start).position()
        return GameRecord(self._game, self._history, agents, start)

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if simulator_of(self._game).ruleset.picture else None

    def clone(self) -> "State":
        """An independent copy, with the same history."""
        twin = State(self._game, self._states.copy(), self._start)
        twin._history = self.history
        return twin

    def _seat(self, seat: object) -> int:
        return checks.integer("seat", seat, 0, self._game.players - 1)

    def __copy__(self) -> "State":
        return self.clone()

    def __deepcopy__(self, memo: dict[int, object]) -> "State":
        # A Game never changes, and building another costs far more than the copy.
        memo[id(self._game)] = self._game
        memo[id(self)] = twin = self.clone()
        users_own = {name: value for name, value in vars(self).items() if name not in vars(twin)}
        vars(twin).update(deepcopy(users_own, memo))
        return twin

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<State of {self._game!r} after {len(self._history)} steps>"
