"""What runs one game under one set of options."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from ghostgames_env.render.scene import Picture
from ghostgames_env.simulation.chance import pack_odds
from ghostgames_env.simulation.jit.structs import struct_dtype
from ghostgames_env.simulation.kernels import kernels_for
from ghostgames_env.simulation.options import Options
from ghostgames_env.simulation.ruleset import Positions, Ruleset
from ghostgames_env.simulation.state_struct import (
    DICE,
    DRAW_FIRST_PLAYER,
    MAX_PLAYERS,
    NOBODY,
    await_chance,
)
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Structs

if TYPE_CHECKING:
    from ghostgames_env.api.game import Game
    from ghostgames_env.api.state import State


class Simulator:
    """The inside of a `Game`.

    blank: an array of one state, before the game's first chance step. Copy it to change it.
    outcomes: by chance event, each outcome's probability.
    """

    def __init__(self, ruleset: Ruleset[Any], options: Options) -> None:
        self.ruleset = ruleset
        self.options = ruleset.resolve(options)
        self.kernels = kernels_for(ruleset)
        self.players = checks.integer("players", self.options.get("players", 1), 1, MAX_PLAYERS)
        faces = dict(ruleset.chance_faces(self.options))
        if not ruleset.is_solo:
            faces = {DRAW_FIRST_PLAYER: range(self.players), **faces}
        self.odds = pack_odds(faces)
        self.outcomes = {
            event: {outcome: count / len(all_) for outcome, count in sorted(Counter(all_).items())}
            for event, all_ in faces.items()
        }
        self.blank = self._new_blank()

    def _new_blank(self) -> Structs:
        states = np.zeros(1, struct_dtype(self.ruleset.state))
        state, first_player = states[0], self.options.get("first_player", 0)
        state.players = self.players
        state.max_turns = self.options.get("max_turns", 0)
        state.mover = NOBODY if first_player is None else first_player
        await_chance(state, DRAW_FIRST_PLAYER if first_player is None else DICE)
        self.ruleset.set_up(state, self.options)
        return states

    def changed_options(self) -> dict[str, Any]:
        defaults = {option.name: option.default for option in self.ruleset.options}
        return {name: value for name, value in self.options.items() if value != defaults[name]}

    def require_positions(self) -> Positions[Any]:
        if self.ruleset.positions is None:
            raise InputError(f"{self.ruleset.id} has no positions: its games start from the start")
        return self.ruleset.positions

    def require_picture(self) -> Picture[Any]:
        if self.ruleset.picture is None:
            raise InputError(f"{self.ruleset.id} has no picture, so it can be shown only as text")
        return self.ruleset.picture


# These two keep the engine out of the public classes' attributes.
def simulator_of(game: "Game") -> Simulator:
    return game._simulator  # noqa: SLF001


def structs_of(state: "State") -> Structs:
    """The array of one struct that a `State` plays on."""
    return state._states  # noqa: SLF001
