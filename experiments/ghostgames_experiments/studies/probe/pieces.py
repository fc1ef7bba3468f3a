"""Where each game's pieces are, and which of them a seat has to remember."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ghostgames_env import Game
from ghostgames_env.games.casper.board import DISCS
from ghostgames_env.games.casper.observation import LABEL_SHAPE, sees_disc, stretch_of
from ghostgames_env.games.shell_game import rules as shell_game
from ghostgames_env.games.shell_game.text import LETTERS
from ghostgames_env.games.spooky_stairs.board import LANES
from ghostgames_env.simulation.jit.compiler import kernel
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Ints, Structs


class Pieces(NamedTuple):
    names: list[str]  # of those that are probed
    places: int  # where one can be
    # From states and seats, to the (states, names) numbers of those pieces.
    probed: Callable[[Structs, Ints], Ints]
    # From states and seats, to each piece's place, and whether it is hidden from that seat.
    locate: Callable[[Structs, Ints], tuple[Ints, Bools]]
    ages: tuple[str, ...] = ("swaps", "turns")  # in what the time since it was seen is counted


def _in_lanes(states: Structs, is_lane_hidden: Bools) -> tuple[Ints, Bools]:
    lanes = (states["figures"][:, None] == np.arange(is_lane_hidden.shape[1])[:, None]).argmax(2)
    return lanes, np.take_along_axis(is_lane_hidden, lanes, 1)


def _spooky_stairs(game: Game) -> Pieces:
    """The neutral figures look alike, so no seat can tell them apart."""
    offsets = np.arange(game.players)

    def colours(states: Structs, seats: Ints) -> Ints:
        return np.take_along_axis(states["disks"], (seats[:, None] + offsets) % game.players, 1)

    def locate(states: Structs, _: Ints) -> tuple[Ints, Bools]:
        in_play = states["steps"] < states["top"][:, None]
        return _in_lanes(states, (states["covered"] > 0) & in_play)

    return Pieces(["its own", *(f"rival {n}" for n in offsets[1:])], LANES, colours, locate)


def _shell_game(game: Game) -> Pieces:
    """Only the figures that may be asked for."""
    followed = np.arange(game.options["follow"])

    def locate(states: Structs, _: Ints) -> tuple[Ints, Bools]:
        is_hidden = states["showing"][:, None] != shell_game.LINE_UP
        return _in_lanes(states, np.tile(is_hidden, shell_game.LANES))

    names = [LETTERS[number] for number in followed]
    return Pieces(names, shell_game.LANES, lambda s, _: np.tile(followed, (len(s), 1)), locate)


def _casper(game: Game) -> Pieces:
    """The rivals' discs. A place is a stretch of the track, as in the labels."""
    if game.options["sight"] is None:
        raise InputError("without sight, Casper hides nothing to probe; try -o sight=2")
    rivals, pieces = np.arange(DISCS, game.players * DISCS), game.players * DISCS

    def locate(states: Structs, seats: Ints) -> tuple[Ints, Bools]:
        shape = len(states), pieces
        found = np.empty(shape, np.int64), np.empty(shape, np.bool_)
        _locate_discs(states, seats.astype(np.int64), *found)
        return found

    def probed(_: Structs, seats: Ints) -> Ints:
        return (seats[:, None] * DISCS + rivals) % pieces

    names = [f"rival {number // DISCS}, disc {number % DISCS}" for number in rivals]
    return Pieces(names, LABEL_SHAPE[1], probed, locate, ("turns",))


@kernel
def _locate_discs(states: Structs, viewers: Ints, places: Ints, hidden: Bools) -> None:
    for row, state in enumerate(states):
        for number in range(places.shape[1]):
            seat, disc = divmod(number, DISCS)
            places[row, number] = stretch_of(state.discs[seat, disc])
            hidden[row, number] = not sees_disc(state, viewers[row], seat, disc)


PIECES = {"spooky_stairs-v0": _spooky_stairs, "shell_game-v0": _shell_game, "casper-v0": _casper}
