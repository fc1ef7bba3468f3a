"""Estimates with 95% intervals. Blocks of games, not games or decisions, are independent."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ghostgames_env.utils.types import Bools, Doubles, Ints
from ghostgames_experiments.matches.intervals import bounded_mean_interval, win_rate_interval
from ghostgames_experiments.reporting.estimate import Estimate, estimate

# How low and high one block's mean could be. An interval allows for a block at either that the
# sample has missed. If a block lies beyond them, it is the bound.
Bounds = tuple[float, float]
_DIFFERENCE = (-1.0, 1.0)  # of two chances


class Average:
    """The mean of values that come in any number from each block."""

    def __init__(self, blocks: int) -> None:
        self.sums = np.zeros(blocks)
        self.counts = np.zeros(blocks)

    def add(self, blocks: Ints, values: ArrayLike) -> None:
        np.add.at(self.sums, blocks, np.asarray(values, np.float64))
        np.add.at(self.counts, blocks, 1)

    def mean(self, bounds: Bounds = _DIFFERENCE) -> Estimate:
        return _estimate(self.sums, self.counts, bounds)

    def share(self) -> Estimate:
        """For values that are 0 or 1."""
        return _estimate(self.sums, self.counts, None)

    def per_game(self, block_size: int, bounds: Bounds = _DIFFERENCE) -> Estimate:
        return _estimate(self.sums, np.full(len(self.sums), block_size), bounds)


class Shares:
    """How often each of several `sources` hits, in buckets of a count such as swaps."""

    def __init__(self, blocks: int, sources: Sequence[str], least: Sequence[int] = (0,)) -> None:
        """`least`: the least count in each bucket. The last has no end."""
        self._least = least
        self._buckets = [{source: Average(blocks) for source in sources} for _ in least]

    def add(
        self, blocks: Ints, hits: Mapping[str, Bools], chosen: Bools, counts: Ints | int = 0
    ) -> None:
        numbers = np.searchsorted(self._least, counts, "right") - 1
        for number, bucket in enumerate(self._buckets):
            inside = chosen & (numbers == number)
            for source, average in bucket.items():
                average.add(blocks[inside], hits[source][inside])

    def shares(self, bucket: int = 0) -> dict[str, Estimate]:
        return {source: average.share() for source, average in self._buckets[bucket].items()}

    def by_bucket(self) -> list[dict[str, Any]]:
        ends = zip(self._least, [*(least - 1 for least in self._least[1:]), None], strict=True)
        return [{"from": low, "to": high} | self.shares(n) for n, (low, high) in enumerate(ends)]


def win_rate(wins: Doubles) -> Estimate:
    """From (blocks, games) 0s and 1s."""
    return _estimate(wins.sum(axis=1), np.full(len(wins), wins.shape[1]), None)


def mean_of(values: Doubles, bounds: Bounds = _DIFFERENCE) -> Estimate:
    """From (blocks, games), such as the difference between two conditions on the same dice."""
    return _estimate(values.sum(axis=1), np.full(len(values), values.shape[1]), bounds)


def _estimate(sums: Doubles, counts: Doubles | Ints, bounds: Bounds | None) -> Estimate:
    """Without `bounds`, of a share."""
    sums, counts = sums[counts > 0], counts[counts > 0]
    count = int(counts.sum())
    if not count:
        return estimate(None, None) | {"count": 0}
    value = float(sums.sum() / count)
    blocks, variance = _spread(sums - value * counts, counts)
    interval = None
    if bounds is None:
        interval = [*win_rate_interval(blocks, value, variance)]
    elif blocks > 1:
        means = sums / counts
        least, most = min(bounds[0], float(means.min())), max(bounds[1], float(means.max()))
        interval = [*bounded_mean_interval(blocks, value, variance, least, most)]
    return estimate(value, interval) | {"count": count}


def _spread(residuals: Doubles, counts: Doubles | Ints) -> tuple[int, float]:
    """How many blocks of equal size these are worth (Kish's number), and the variance of one."""
    if len(counts) == 1:
        return 1, 0
    blocks = max(round(float(counts.sum() ** 2 / (counts @ counts))), 2)
    shifts = residuals / (counts.sum() - counts)  # the jackknife's, as each block is left out
    return blocks, blocks * float(shifts @ shifts) * (1 - 1 / len(counts))
