"""The cross-shaped board and the spinner."""

from functools import cache
from math import pi

from ghostgames_env.engine import Point, art, placed
from ghostgames_env.games.casper.board import (
    DISCS,
    ENTRY_STAR,
    HIGHEST_NUMBER,
    HOME,
    OWN_STAR,
    SIDES,
    START,
    is_star,
)
from ghostgames_env.games.casper.cells import ARM, TRACK_CELLS, Cell, cell_of, turned

# A square is wide enough for two discs.
_LONG, _SHORT = 52, 27
_MIDDLE = art.BOARD_WIDTH // 2
_HUB = 3 * _LONG // 2
_CORNER = _HUB + ARM * _SHORT // 2
_LINE, _UNUSED, _STAR = "#9794AE", "#C9C7D6", "#8B86AD"
DISC_RADIUS = 12

# For side 0, from the centre.
_START_SLOTS = [(_CORNER + x, _CORNER + y) for y in (-19, 19) for x in (-19, 19)]
_HOME_SLOTS = [(-39, 63), (-13, 63), (13, 63), (39, 63)]


def _on_page(offset: Cell, side: int = 0) -> Point:
    x, y = turned(offset, side)
    return _MIDDLE + x, _MIDDLE + y


def _extent(index: int) -> tuple[float, int]:
    """The middle and the size of a column or row."""
    if abs(index) <= 1:
        return _MIDDLE + index * _LONG, _LONG
    return _MIDDLE + (_HUB + (abs(index) - 1.5) * _SHORT) * (1 if index > 0 else -1), _SHORT


def middle_of(cell: Cell, shift: float = 0) -> Point:
    """`shift` goes along the square's longer side, in discs."""
    (x, width), (y, height) = map(_extent, cell)
    offset = shift * (2 * DISC_RADIUS + 1)
    return (x + offset, y) if width > height else (x, y + offset)


def place_of(side: int, disc: int, progress: int) -> Point:
    """Of a disc that is alone."""
    if progress in (START, HOME):
        return _on_page((_START_SLOTS if progress == START else _HOME_SLOTS)[disc], side)
    return middle_of(cell_of(side, progress))


def square(cell: Cell, fill: str, stroke: str = _LINE, weight: float = 1, **more: object) -> str:
    (x, width), (y, height) = map(_extent, cell)
    box = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
    return art.outlined("rect", fill, stroke, weight, **box, **more)


def _side(side: int, colour: str) -> str:
    x, y = _on_page((_CORNER, _CORNER), side)
    drawn = art.outlined("circle", art.tint(colour, 0.22), colour, 3, cx=x, cy=y, r=62)
    for disc in range(DISCS):
        x, y = place_of(side, disc, START)
        drawn += art.element("circle", cx=x, cy=y, r=DISC_RADIUS + 3, fill=art.WHITE)
    arrow = art.points(_on_page((_HUB + dx, _CORNER - 13 + dy), side) for dx, dy in _ARROW)
    drawn += art.element("polygon", points=arrow, fill=colour)
    for progress in range(OWN_STAR + 1, HOME):
        drawn += square(cell_of(side, progress), art.tint(colour, 0.35))
    for progress in (ENTRY_STAR, OWN_STAR):
        cell = cell_of(side, progress)
        drawn += square(cell, art.tint(colour, 0.8)) + placed(
            art.star(10, art.WHITE), middle_of(cell)
        )
    corners = (_on_page(corner, side) for corner in ((0, 0), (-_HUB, _HUB), (_HUB, _HUB)))
    return drawn + art.outlined(
        "polygon", art.tint(colour, 0.5), _LINE, 1, points=art.points(corners)
    )


_ARROW = [(7, 0), (21, -9), (21, -3), (42, -3), (42, 3), (21, 3), (21, 9)]


@cache
def backdrop(sides: tuple[int, ...]) -> str:
    """`sides`: by seat."""
    drawn = art.sheet()
    for number, cell in enumerate(TRACK_CELLS):
        drawn += square(cell, art.WHITE) + placed(art.star(9, _STAR), middle_of(cell)) * is_star(
            number
        )
    for side in range(SIDES):
        drawn += _side(side, art.COLOURS[sides.index(side)] if side in sides else _UNUSED)
        # The way round, on the last square before each tip.
        x, y = middle_of(turned((8, 1), side))
        tips = (
            (x + dx, y + dy) for dx, dy in (turned(p, side) for p in ((-3, -7), (4, 0), (-3, 7)))
        )
        drawn += art.outlined("polyline", "none", _UNUSED, 2.5, points=art.points(tips))
    home = art.outlined("circle", art.WHITE, _LINE, 1, r=29) + art.text("Home", size=14, bold=True)
    return drawn + placed(home, (_MIDDLE, _MIDDLE))


def spinner(numbers: tuple[int, int] | None) -> str:
    """Two rings of numbers round the origin, with an arrow to each number that was spun."""
    drawn, arrows = "", ""
    for ring, (radius, fill) in enumerate([(82, "#E2DEF2"), (54, art.WHITE)]):
        drawn += art.outlined("circle", fill, r=radius)
        for number in range(1, HIGHEST_NUMBER + 1):
            angle = 2 * pi * (number - 1 + ring / 2) / HIGHEST_NUMBER - pi / 2
            at, is_spun = art.polar(radius - 14, angle), bool(numbers and numbers[ring] == number)
            if is_spun:
                drawn += art.element("circle", cx=at[0], cy=at[1], r=12, fill=art.INK)
                tips = (
                    art.polar(5, angle - pi / 2),
                    art.polar(radius - 27, angle),
                    art.polar(5, angle + pi / 2),
                )
                arrows += art.element("polygon", points=art.points(tips), fill=art.INK)
            drawn += art.text(number, at, 15, art.WHITE if is_spun else art.SOFT_INK, bold=is_spun)
    return drawn + arrows + art.outlined("circle", art.WHITE, weight=3, r=6)
