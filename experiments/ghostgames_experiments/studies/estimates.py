"""Estimates with 95% intervals. Blocks of games, not games or decisions, are independent."""

from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ghostgames_env.engine import Doubles, Ints
from ghostgames_experiments.matches.intervals import mean_interval, win_rate_interval


class Estimate(TypedDict):
    """`value` and `ci95` are None where there is too little to go by."""

    value: float | None
    ci95: list[float] | None
    count: int


class Average:
    """The mean of values that come in any number from each block."""

    def __init__(self, blocks: int) -> None:
        self.sums = np.zeros(blocks)
        self.counts = np.zeros(blocks)

    def add(self, blocks: Ints, values: ArrayLike) -> None:
        np.add.at(self.sums, blocks, np.asarray(values, np.float64))
        np.add.at(self.counts, blocks, 1)

    def mean(self) -> Estimate:
        return _estimate(self.sums, self.counts, is_share=False)

    def share(self) -> Estimate:
        """For values that are 0 or 1."""
        return _estimate(self.sums, self.counts, is_share=True)

    def per_game(self, block_size: int) -> Estimate:
        return _estimate(self.sums, np.full(len(self.sums), block_size), is_share=False)


def win_rate(wins: Doubles) -> Estimate:
    """From (blocks, games) 0s and 1s."""
    return _estimate(wins.sum(axis=1), np.full(len(wins), wins.shape[1]), is_share=True)


def mean_of(values: Doubles) -> Estimate:
    """From (blocks, games), such as the difference between two conditions on the same dice."""
    return _estimate(values.sum(axis=1), np.full(len(values), values.shape[1]), is_share=False)


def _estimate(sums: Doubles, counts: Doubles | Ints, is_share: bool) -> Estimate:
    blocks, count = int(np.count_nonzero(counts)), int(counts.sum())
    if not count:
        return {"value": None, "ci95": None, "count": 0}
    value = float(sums.sum() / count)
    # The variance of a ratio by the delta method, scaled to one block.
    residuals = (sums - value * counts) * blocks / count
    variance = float(residuals @ residuals / (blocks - 1)) if blocks > 1 else 0.0
    if is_share:
        return {
            "value": value,
            "ci95": [*win_rate_interval(blocks, value, variance)],
            "count": count,
        }
    interval = [*mean_interval(blocks, value, variance)] if blocks > 1 else None
    return {"value": value, "ci95": interval, "count": count}
