"""A picture as pieces on a backdrop, in SVG. Frames, GIFs and both pages all draw from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeAlias

import numpy as np

from ghostgames_env.simulation.state_struct import NOBODY, GameState
from ghostgames_env.utils import checks

# Multiples of 16, as video codecs like them.
WIDTH, HEIGHT = 832, 608
FONT = "DejaVu Sans, Verdana, sans-serif"
# A viewer is a seat, NOBODY for the spectators, or this.
X_RAY = -2

Point: TypeAlias = tuple[float, float]
View: TypeAlias = int | str | None


class Move(NamedTuple):
    """The outcome or action that led to a position."""

    before: Any  # the game's state
    number: int


class Piece(NamedTuple):
    art: str  # drawn round the origin
    at: Point = (0, 0)
    key: str = ""  # for clicks; one on "a/b" counts for "a"
    path: Sequence[Point] = ()  # from where it stood before the move, up to but without `at`
    fleeting: bool = False  # seen only during the move


class Scene(NamedTuple):
    backdrop: str
    pieces: Sequence[Piece]
    must_be_watched: bool = False  # the move cannot be told from the positions around it


class Choice(NamedTuple):
    """A legal action, as a person plays it."""

    action: int
    clicks: Sequence[str]  # keys of pieces, in any order
    group: str = ""  # where there are many choices, a page first offers their groups
    mark: Piece | None = None  # the last of them, shown once the others are chosen


@dataclass(frozen=True)
class Picture(Generic[GameState]):
    """How a game looks. On a phone, the pages show only the square on its left."""

    # The board for a viewer, with the move that led to it.
    scene: Callable[[GameState, int, Move | None], Scene]
    # The mover's legal actions as clicks.
    choices: Callable[[GameState], list[Choice]]
    # How to read it, for a newcomer.
    legend: str = ""


def viewer_of(view: Any, players: int, name: str = "view") -> int:
    named = {None: NOBODY, "spectators": NOBODY, "x-ray": X_RAY}
    if checks.is_integer(view) and 0 <= int(view) < players:
        return int(view)
    word = view.lower() if isinstance(view, str) else view
    if (word is None or isinstance(word, str)) and word in named:
        return named[word]
    raise checks.refuse(name, f"a seat from 0 to {players - 1}, 'spectators' or 'x-ray'", view)


def name_of_viewer(viewer: int) -> str:
    return {NOBODY: "spectators' view", X_RAY: "x-ray"}.get(viewer, f"seat {viewer}'s view")


def between(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _place(piece: Piece, time: float) -> Point:
    legs = list(pairwise([*piece.path, piece.at]))
    if not legs or time >= 1:
        return piece.at
    leg, share = np.divmod(time * len(legs), 1)
    return between(*legs[int(leg)], share)


def placed(art: str, at: Point, scale: float = 1) -> str:
    scaling = f" scale({scale:.2f})" * (scale != 1)
    return f'<g transform="translate({at[0]:.1f} {at[1]:.1f}){scaling}">{art}</g>'


def pieces_at(scene: Scene, time: float = 1) -> str:
    """`time` runs from 0 to 1 during the move."""
    shown = (piece for piece in scene.pieces if time < 1 or not piece.fleeting)
    return "".join(placed(piece.art, _place(piece, time)) for piece in shown)


def document(art: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        f'height="{HEIGHT}" font-family="{FONT}">{art}</svg>'
    )
