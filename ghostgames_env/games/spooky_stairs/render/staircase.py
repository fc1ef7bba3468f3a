"""The winding staircase, seen from above and in front."""

from functools import cache
from math import ceil, cos, radians, sin
from typing import NamedTuple

from ghostgames_env.engine import Point, art, placed

_CENTRE = 304, 320
_TREAD_WIDTH = 164
_OUTER_RADII = 282, 260  # at the foot and at the top
_SQUASH = 0.85
_RISE = 80
# Anticlockwise on the page, from the front.
_FIRST_ANGLE, _SWEEP = radians(112), radians(-328)
# The foot and the top are at least this share of the way, so that they stay roomy.
_LANDING = 0.05
_STAGGER = 0.22  # of a step
_SLAB = 13
_RISERS = 160  # together; drawn taller than they are, to look like stairs
_STONE, _EDGE, _GOLD = "#7F76B8", "#4C4680", "#E0A100"

WELL = 302, 280


def _span(step: int, steps: int) -> tuple[float, float]:
    """Where a step begins and ends, from 0 to 1."""
    landing = max(_LANDING, 1 / steps)
    edges = [0, *(landing + (1 - 2 * landing) * n / (steps - 2) for n in range(steps - 1)), 1]
    return edges[step], edges[step + 1]


def _point(way: float, inwards: float, height: float) -> Point:
    """`inwards` runs from 0 at the outer rim to 1 at the inner."""
    radius = _OUTER_RADII[0] + way * (_OUTER_RADII[1] - _OUTER_RADII[0]) - _TREAD_WIDTH * inwards
    angle = _FIRST_ANGLE + _SWEEP * way
    return _CENTRE[0] + radius * cos(angle), _CENTRE[1] + _SQUASH * radius * sin(angle) - height


def _height(step: int, steps: int) -> float:
    return step * min(_RISE / (steps - 1), _SLAB)


def _middle(inwards: float, step: int, steps: int) -> Point:
    return _point(sum(_span(step, steps)) / 2, inwards, _height(step, steps))


class Staircase(NamedTuple):
    steps: int
    lanes: int

    def place_of(self, lane: int, step: int) -> Point:
        """Where a step points at the viewer its lanes are staggered, so no figure hides another."""
        start, end = _span(step, self.steps)
        middle = (start + end) / 2
        stagger = min(end - start, _LANDING) * _STAGGER * sin(_FIRST_ANGLE + _SWEEP * middle) ** 2
        way = middle + stagger * (-1) ** lane
        return _point(way, (lane + 0.5) / self.lanes, _height(step, self.steps))

    def free_side(self, lane: int, step: int) -> int:
        """1 if a figure in front of this one would leave its right foot free; -1 for the left."""
        front = max((self.place_of(lane + by, step) for by in (-1, 1)), key=lambda at: at[1])
        return 1 if front[0] < self.place_of(lane, step)[0] else -1


def _arc(step: int, steps: int, inwards: float) -> list[Point]:
    start, end = _span(step, steps)
    parts, height = ceil(80 * (end - start)), _height(step, steps)
    return [_point(start + (end - start) * n / parts, inwards, height) for n in range(parts + 1)]


def _step(step: int, stairs: Staircase) -> str:
    steps, lanes = stairs
    is_top = step == steps - 1
    colour = _GOLD if is_top else _STONE
    outer, inner = _arc(step, steps, 0), _arc(step, steps, 1)
    rim = [*outer, *inner[::-1]]
    drawn = ""
    riser = max(_height(1, steps), min(_RISERS / steps, _SLAB))
    faces = [(outer, _SLAB), (inner, _SLAB), ([outer[-1], inner[-1]], _SLAB)]
    for edge, depth in [*faces, ([outer[0], inner[0]], riser if step else _SLAB)]:
        side = [*edge, *((x, y + depth) for x, y in edge[::-1])]
        drawn += art.outlined(
            "polygon", art.tint(colour, 0.95), _EDGE, 0.8, points=art.points(side)
        )
    tread = art.tint(colour, 0.4 if is_top else 0.24 + 0.12 * (step % 2))
    drawn += art.outlined("polygon", tread, _EDGE, 0.8, points=art.points(rim))
    for lane in range(1, lanes):
        line = art.points(_arc(step, steps, lane / lanes))
        drawn += art.outlined("polyline", "none", _EDGE, 0.6, points=line, opacity=0.3)
    if is_top:
        drawn += "".join(placed(art.star(9, _GOLD), stairs.place_of(n, step)) for n in range(lanes))
    return drawn


def _numbers(steps: int) -> str:
    every = 1 if steps <= 30 else 5
    labels = []
    for step in [*range(0, steps - 1 - every // 2, every), steps - 1]:
        x, y = _middle(-0.08, step, steps)
        is_in_front = y > _CENTRE[1] - _height(step, steps)
        labels.append(art.text(step, (x, y + _SLAB * is_in_front), 16, art.SOFT_INK))
    return "".join(labels)


@cache
def backdrop(stairs: Staircase) -> str:
    steps = "".join(_step(step, stairs) for step in range(stairs.steps))
    return art.sheet() + steps + _numbers(stairs.steps)
