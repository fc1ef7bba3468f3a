"""The winding staircase, seen from above and in front."""

from functools import cache
from math import ceil, cos, radians, sin

from ghostgames_env.engine import Point, art, placed
from ghostgames_env.games.spooky_stairs.board import LANES

_CENTRE = 304, 320
_LANE_WIDTH = 41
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


def _point(way: float, lanes_in: float, height: float) -> Point:
    radius = _OUTER_RADII[0] + way * (_OUTER_RADII[1] - _OUTER_RADII[0]) - _LANE_WIDTH * lanes_in
    angle = _FIRST_ANGLE + _SWEEP * way
    return _CENTRE[0] + radius * cos(angle), _CENTRE[1] + _SQUASH * radius * sin(angle) - height


def _height(step: int, steps: int) -> float:
    return step * min(_RISE / (steps - 1), _SLAB)


def _middle(lanes_in: float, step: int, steps: int) -> Point:
    return _point(sum(_span(step, steps)) / 2, lanes_in, _height(step, steps))


def place_of(lane: int, step: int, steps: int) -> Point:
    """Where a step points at the viewer its lanes are staggered, so that no figure hides one."""
    start, end = _span(step, steps)
    middle = (start + end) / 2
    stagger = min(end - start, _LANDING) * _STAGGER * sin(_FIRST_ANGLE + _SWEEP * middle) ** 2
    return _point(middle + stagger * (-1) ** lane, lane + 0.5, _height(step, steps))


def free_side(lane: int, step: int, steps: int) -> int:
    """1 if a figure in front of this one would leave its right foot free, or -1 for the left."""
    front = max((place_of(lane + by, step, steps) for by in (-1, 1)), key=lambda at: at[1])
    return 1 if front[0] < place_of(lane, step, steps)[0] else -1


def _arc(step: int, steps: int, lanes_in: float) -> list[Point]:
    start, end = _span(step, steps)
    parts, height = ceil(80 * (end - start)), _height(step, steps)
    return [_point(start + (end - start) * n / parts, lanes_in, height) for n in range(parts + 1)]


def _step(step: int, steps: int) -> str:
    is_top = step == steps - 1
    colour = _GOLD if is_top else _STONE
    outer, inner = _arc(step, steps, 0), _arc(step, steps, LANES)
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
    for lane in range(1, LANES):
        line = art.points(_arc(step, steps, lane))
        drawn += art.outlined("polyline", "none", _EDGE, 0.6, points=line, opacity=0.3)
    if is_top:
        drawn += "".join(placed(art.star(9, _GOLD), place_of(n, step, steps)) for n in range(LANES))
    return drawn


def _numbers(steps: int) -> str:
    every = 1 if steps <= 30 else 5
    labels = []
    for step in [*range(0, steps - 1 - every // 2, every), steps - 1]:
        x, y = _middle(-0.3, step, steps)
        is_in_front = y > _CENTRE[1] - _height(step, steps)
        labels.append(art.text(step, (x, y + _SLAB * is_in_front), 12, art.SOFT_INK))
    return "".join(labels)


@cache
def backdrop(steps: int) -> str:
    return art.sheet() + "".join(_step(step, steps) for step in range(steps)) + _numbers(steps)
