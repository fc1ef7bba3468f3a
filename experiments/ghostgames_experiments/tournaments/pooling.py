"""Figures that span line-ups. All of them share dice, so only groups of blocks are independent."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from ghostgames_env.utils.types import Doubles, Ints
from ghostgames_experiments.matches.intervals import as_share, mean_interval, win_rate_interval
from ghostgames_experiments.matches.tally import GROUPS
from ghostgames_experiments.reporting.estimate import estimate

# The share of a group's deviation by which a figure's slope is measured.
_NUDGE = 0.1


class Pooled:
    """An array of totals, with each group's deviation from its line-ups' own means."""

    def __init__(self, *shape: int) -> None:
        self.totals = np.zeros(shape)
        self.deviations = np.zeros((GROUPS, *shape))
        self._games = self._games_over_blocks = 0.0

    def add(self, place: tuple[Any, ...], sums: Doubles | Ints, blocks: Ints, games: int) -> None:
        """One line-up's `sums` and `blocks` by group, and its `games`."""
        groups, total = int(np.count_nonzero(blocks)), sums.sum(axis=0)
        deviations = sums - np.multiply.outer(blocks / blocks.sum(), total)
        self.totals[place] += total
        self.deviations[:, *place] += deviations * (groups / max(groups - 1, 1)) ** 0.5
        self._games += games
        self._games_over_blocks += games / int(blocks.sum())

    @property
    def blocks(self) -> int:
        """The line-ups' harmonic mean, in which one with few blocks weighs only as its games do."""
        return round(self._games / self._games_over_blocks)

    def part(self, places: tuple[Any, ...]) -> "Pooled":
        part = copy(self)
        part.totals, part.deviations = self.totals[places], self.deviations[:, *places]
        return part

    @property
    def _groups(self) -> int:
        return min(self.blocks, GROUPS)

    def rate(self, of: Callable[[Doubles], float]) -> dict[str, Any]:
        """A figure of the totals that lies between 0 and 1."""
        rate = as_share(of(self.totals))
        variance = float(self._variance(of)) * self.blocks if self.blocks > 1 else 0
        interval = win_rate_interval(self.blocks, rate, variance, self._groups)
        return estimate(rate, interval, "win_rate")

    def margins(self, of: Callable[[Doubles], Doubles]) -> Doubles | None:
        """Half the width of the intervals of any smooth statistics; None if blocks are too few."""
        if self.blocks < 2:
            return None
        margins: Doubles = mean_interval(1, 0, 1, self._groups)[1] * self._variance(of) ** 0.5
        return margins

    def _variance(self, of: Callable[[Doubles], Doubles | float]) -> Doubles:
        """By the infinitesimal jackknife."""
        nudges = [_NUDGE * deviation for deviation in self.deviations if deviation.any()]
        statistic, *nudged = (of(self.totals + nudge) for nudge in (0, *nudges))
        variance: Doubles = (((np.array([statistic, *nudged]) - statistic) / _NUDGE) ** 2).sum(
            axis=0
        )
        return variance
