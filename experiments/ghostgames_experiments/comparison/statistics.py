"""The aggregates of Agarwal et al. (2021), with 95% intervals that hold for a few seeds.

A method's scores go by part, and then by seed.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import optimize, stats

from ghostgames_experiments.reporting.estimate import Estimate, estimate

Scores = Sequence[Sequence[float]]
_RESAMPLES, _UPPER_TAIL = 5000, 0.975


def mean(*parts: Any, axis: int = -1) -> Any:
    return np.mean([np.mean(seeds, axis=axis) for seeds in parts], axis=0)


def interquartile_mean(*parts: Any, axis: int = -1) -> Any:
    return stats.trim_mean(np.concatenate(parts, axis=axis), 0.25, axis=axis)


def aggregate(statistic: Callable[..., Any], scores: Scores) -> Estimate:
    """Student's interval around the standard error of the stratified bootstrap.

    The bootstrap's own percentiles never leave the range of the seeds, which for three of them
    holds the truth only three times in four.
    """
    value, seeds = float(statistic(*scores)), np.array(list(map(len, scores)))
    if seeds.min() < 2:
        return estimate(value, None)
    variances = np.array([np.var(part, ddof=1) for part in scores]) / seeds
    if not variances.any():
        return estimate(value, (value, value))
    resampling: Any = {"n_resamples": _RESAMPLES, "method": "percentile", "random_state": 0}
    error = stats.bootstrap(scores, statistic, **resampling).standard_error
    freedom = variances.sum() ** 2 / (variances**2 / (seeds - 1)).sum()  # Satterthwaite's
    margin = float(stats.t.ppf(_UPPER_TAIL, freedom) * error * (1 - 1 / seeds.min()) ** -0.5)
    return estimate(value, (value - margin, value + margin))


def probability_of_improvement(scores: Scores, others: Scores) -> Estimate:
    """That a seed of one method beats a seed of the other, in a part that is drawn evenly.

    A bootstrap would call three wins of three certain. So the interval is a score interval, with
    Hanley and McNeil's variance as Newcombe made it symmetric, and a correction for continuity.
    """
    pairs = list(zip(scores, others, strict=True))
    value = float(np.mean([np.sign(np.subtract.outer(*pair)).mean() + 1 for pair in pairs]) / 2)
    sizes = np.array([list(map(len, pair)) for pair in pairs])
    if sizes.min() < 2:
        return estimate(value, None)

    half_a_pair = 0.5 / sizes.prod(1).sum()

    def excess(truth: float) -> float:
        shape = (1 - truth) / (2 - truth) + truth / (1 + truth)
        variances = truth * (1 - truth) * (1 + (sizes.mean(1) - 1) * shape) / sizes.prod(1)
        margin = stats.norm.ppf(_UPPER_TAIL) * variances.sum() ** 0.5 / len(pairs)
        return float(abs(truth - value) - half_a_pair - margin)

    ends = [optimize.brentq(excess, end, value) if excess(end) > 0 else end for end in (0.0, 1.0)]
    return estimate(value, ends)
