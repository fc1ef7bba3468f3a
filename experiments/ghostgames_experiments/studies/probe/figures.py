"""Where each game's figures are, and which of them a seat has to remember."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ghostgames_env import Game
from ghostgames_env.engine import Bools, Ints, Structs
from ghostgames_env.games.shell_game.rules import LANES, LINE_UP
from ghostgames_env.games.shell_game.text import LETTERS


class Figures(NamedTuple):
    names: list[str]  # of those that are probed
    # From states and seats, to the (states, names) numbers of those figures.
    probed: Callable[[Structs, Ints], Ints]
    # From states, to whether each of their lanes hides its figure.
    hidden: Callable[[Structs], Bools]


def _spooky_stairs(game: Game) -> Figures:
    """The neutral figures look alike, so no seat can tell them apart."""
    offsets = np.arange(game.players)

    def colours(states: Structs, seats: Ints) -> Ints:
        return np.take_along_axis(states["disks"], (seats[:, None] + offsets) % game.players, 1)

    return Figures(
        ["its own", *(f"rival {offset}" for offset in offsets[1:])],
        colours,
        lambda states: (states["covered"] > 0) & (states["steps"] < states["top"][:, None]),
    )


def _shell_game(game: Game) -> Figures:
    """Only the figures that may be asked for."""
    followed = np.arange(game.options["follow"])
    return Figures(
        [LETTERS[number] for number in followed],
        lambda states, _: np.tile(followed, (len(states), 1)),
        lambda states: np.tile(states["showing"][:, None] != LINE_UP, LANES),
    )


FIGURES = {"spooky_stairs-v0": _spooky_stairs, "shell_game-v0": _shell_game}
