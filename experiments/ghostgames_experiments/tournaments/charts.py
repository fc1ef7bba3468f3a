"""The charts of a tournament's page. The browser lays them out, so they fit any screen."""

import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from ghostgames_experiments.reporting.estimate import Result, best_rate
from ghostgames_experiments.tournaments import wording

MOST_NUMBERED = 14
_MOST_GAPS = 5
# An even share is white.
_BEHIND, _EVEN, _AHEAD = (178, 24, 43), (247, 247, 247), (33, 102, 172)

# A value, and the ends of its interval if it has one.
Estimate = Sequence[float]


class Dots(NamedTuple):
    """Places along the axis are percentages of its length."""

    axis: str
    series: list[str]  # their names, if there are several
    ticks: list[tuple[float, str]]
    rows: list[tuple[str, list[Estimate]]]


class Square(NamedTuple):
    text: str
    colour: str
    is_dark: bool


class HeatMap(NamedTuple):
    rows: list[tuple[str, list[Square | None]]]
    note: str


def ratings(result: Result) -> Dots:
    rows = [[(row["rating"], *(row["rating_ci95"] or ()))] for row in result["standings"]]
    return _dots(result, "rating, in Elo points from the mean", [], rows, "")


def seats(result: Result) -> Dots:
    rows = [
        [[100 * share for share in (rate["win_rate"], *rate["ci95"])] for rate in row["seats"]]
        for row in result["standings"]
    ]
    return _dots(result, "win rate", [f"seat {seat}" for seat in range(len(rows[0]))], rows, "%")


def _dots(
    result: Result, axis: str, series: list[str], rows: Sequence[Sequence[Estimate]], unit: str
) -> Dots:
    ticks = _ticks([number for row in rows for estimate in row for number in estimate])

    def place(number: float) -> float:
        return round(100 * (number - ticks[0]) / (ticks[-1] - ticks[0]), 2)

    labels = wording.labels_of(result)
    return Dots(
        axis,
        series,
        [(place(tick), f"{tick}{unit}") for tick in ticks],
        [
            (labels[standing["name"]], [list(map(place, estimate)) for estimate in row])
            for standing, row in zip(result["standings"], rows, strict=True)
        ],
    )


def _ticks(numbers: list[float]) -> range:
    """At least two round numbers, evenly spaced, that enclose these."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    spans = ((math.floor(min(numbers) / s), math.ceil(max(numbers) / s), s) for s in steps)
    low, high, step = next(span for span in spans if span[1] - span[0] <= _MOST_GAPS)
    return range(low * step, max(high, low + 1) * step + 1, step)


def payoff(result: Result) -> HeatMap:
    order = wording.ranked_order(result)

    def square(cell: Result) -> Square:
        rate = min(max(best_rate(cell)["win_rate"], 0), 1)
        lean = wording.lean(result, cell)
        end, depth = _AHEAD if lean > 0 else _BEHIND, abs(lean)
        shades = (round(a + depth * (b - a)) for a, b in zip(_EVEN, end, strict=True))
        text = f"{rate:z.0%}" * (len(order) <= MOST_NUMBERED) + wording.clear_mark(result, cell)
        return Square(text, "#" + bytes(shades).hex(), depth > 0.7)

    cells = ([result["payoff"][agent][rival] for rival in order] for agent in order)
    rows = ([square(cell) if cell else None for cell in row] for row in cells)
    return HeatMap(
        list(zip(wording.ranked_labels(result), rows, strict=True)),
        f"against; blue is above {wording.even_share(result)}, red below",
    )
