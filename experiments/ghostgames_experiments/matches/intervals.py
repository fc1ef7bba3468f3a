"""95% intervals, when games come in blocks that share their dice."""

import statistics
from collections.abc import Sequence
from math import dist
from typing import Any

from scipy import special

_TAIL = 0.025


def unseen_share(blocks: int) -> float:
    """Blocks that all agree prove little: up to this share of others could have gone unseen."""
    return float(1 - _TAIL ** (1 / blocks))


def as_share(rate: float) -> float:
    """A rate corrected for luck can stray past the ends, where the truth cannot be."""
    return min(max(float(rate), 0.0), 1.0)


def win_rate_interval(
    blocks: int, rate: float, variance: float, groups: int | None = None
) -> tuple[float, float]:
    """From the mean and the sample variance of the blocks' win rates.

    This is the Jeffreys interval for the number of independent games that would have had the
    same variance, so it stays within 0 and 1 and is skewed near them. Give `groups` if the
    variance was estimated from that many groups of blocks.
    """
    rate = as_share(rate)
    unseen = unseen_share(blocks)
    low, high = rate * (1 - unseen), rate + unseen * (1 - rate)
    if variance > 0 and rate in (0, 1):
        below, above = mean_interval(blocks, rate, variance, groups)
        return max(min(low, below), 0.0), min(max(high, above), 1.0)
    if variance > 0:
        few_blocks = (special.ndtri(_TAIL) / special.stdtrit((groups or blocks) - 1, _TAIL)) ** 2
        games = few_blocks * rate * (1 - rate) * blocks / variance
        wins, losses = games * rate + 0.5, games * (1 - rate) + 0.5
        low = min(low, float(special.betaincinv(wins, losses, _TAIL)))
        high = max(high, float(special.betaincinv(wins, losses, 1 - _TAIL)))
    return low, high


def lowest_rate_interval(rates: Sequence[tuple[float, float, float]]) -> tuple[float, float]:
    """For the lowest of several true rates, from each one's estimate, low end and high end.

    Any of them may come out too low by chance, so the high ends get Bonferroni's allowance.
    """
    stretch = float(special.ndtri(_TAIL / len(rates)) / special.ndtri(_TAIL))
    highs = (rate + stretch * (high - rate) for rate, _, high in rates)
    return min(low for _, low, _ in rates), min(1.0, *highs)


def mean_rate_interval(rates: Sequence[tuple[float, float, float]]) -> tuple[float, float, float]:
    """The mean of independent rates and its ends, from each one's estimate, low end and high end.

    The margins on each side add as squares.
    """
    estimates, lows, highs = zip(*rates, strict=True)
    total, count = sum(estimates), len(rates)
    low, high = total - dist(estimates, lows), total + dist(estimates, highs)
    return total / count, low / count, high / count


def rate_over_seeds(rates: Sequence[float]) -> dict[str, Any]:
    """The mean of at least two training runs' win rates, with Student's interval."""
    ends = mean_interval(len(rates), statistics.fmean(rates), statistics.variance(rates))
    return {"win_rate": statistics.fmean(rates), "ci95": list(map(as_share, ends))}


def bounded_mean_interval(
    blocks: int, mean: float, variance: float, least: float, most: float
) -> tuple[float, float]:
    """For at least two blocks, each with a value from `least` to `most`.

    Student's interval is too short where a few rare blocks carry the mean. So each end is
    Student's with one more block, which lies at that bound.
    """

    def with_a_block_at(bound: float) -> tuple[float, float]:
        squares = variance * (blocks - 1) + (bound - mean) ** 2 * blocks / (blocks + 1)
        return mean_interval(blocks + 1, mean + (bound - mean) / (blocks + 1), squares / blocks)

    return max(with_a_block_at(least)[0], least), min(with_a_block_at(most)[1], most)


def mean_interval(
    blocks: int, mean: float, variance: float, groups: int | None = None
) -> tuple[float, float]:
    """Student's interval, from the mean and the sample variance of at least two blocks."""
    margin = float(special.stdtrit((groups or blocks) - 1, 1 - _TAIL) * (variance / blocks) ** 0.5)
    return mean - margin, mean + margin
