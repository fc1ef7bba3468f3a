"""The aggregates beside their definitions, and how often their intervals hold the truth."""

import numpy as np
import pytest
from scipy import stats

from ghostgames_experiments.comparison import statistics
from ghostgames_experiments.comparison.statistics import (
    aggregate,
    interquartile_mean,
    mean,
    probability_of_improvement,
)

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: -rng.gamma(4, size=size) / 2,
}


def test_the_mean_weighs_parts_alike_and_the_iqm_drops_a_quarter_at_each_end():
    scores = [[0, 1, 2, 3, 4, 5], [10, 90]]
    assert aggregate(mean, scores)["value"] == (2.5 + 50) / 2
    assert aggregate(interquartile_mean, scores)["value"] == np.mean([2, 3, 4, 5])


def test_for_one_part_the_means_interval_is_students():
    seeds = [0.2, 0.5, 0.6, 0.9]
    expected = stats.ttest_1samp(seeds, 0).confidence_interval()
    assert aggregate(mean, [seeds])["ci95"] == pytest.approx(list(expected), abs=0.015)


def test_one_seed_gives_no_interval_and_equal_seeds_no_error():
    assert aggregate(mean, [[0.4], [0.1, 0.3]]) == {"value": pytest.approx(0.3), "ci95": None}
    assert probability_of_improvement([[1]], [[0, 2]]) == {"value": 0.5, "ci95": None}
    assert aggregate(interquartile_mean, [[1.0] * 3]) == {"value": 1, "ci95": [1, 1]}


def test_ties_count_half_and_three_wins_of_three_are_not_certain():
    assert (
        probability_of_improvement([[1, 2], [5, 5]], [[2, 0], [5, 5]])["value"] == (5 / 8 + 0.5) / 2
    )
    low, high = probability_of_improvement([[4, 5, 6]], [[1, 2, 3]])["ci95"]
    assert (0.3 < low < 0.5, high) == (True, 1)


@pytest.mark.slow
@pytest.mark.parametrize("statistic", [mean, interquartile_mean])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("parts", "seeds"), [(1, 3), (1, 5), (1, 10), (3, 3)])
def test_the_intervals_cover_the_truth(statistic, shape, parts, seeds, monkeypatch):
    def scores(size):
        return [part + (1 + part) * SHAPES[shape](rng, size) for part in range(parts)]

    monkeypatch.setattr(statistics, "_RESAMPLES", 200)
    rng = np.random.default_rng(0)
    truth = statistic(*scores(10**6))
    ends = [aggregate(statistic, scores(seeds))["ci95"] for _ in range(1000)]
    covered = np.mean([low <= truth <= high for low, high in ends])
    print(covered)
    assert 0.91 < covered < 0.995


def test_the_bootstraps_own_percentiles_would_not():
    seeds = np.random.default_rng(0).normal(size=(1000, 3))
    named = {"axis": 1, "n_resamples": 200, "method": "percentile", "random_state": 0}
    low, high = stats.bootstrap([seeds], np.mean, **named).confidence_interval
    assert np.mean((low <= 0) & (high >= 0)) == pytest.approx(0.75, abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("lead", [0, 1, 2.5])
@pytest.mark.parametrize(("parts", "seeds"), [(1, 3), (1, 10), (3, 3)])
def test_so_does_that_of_the_probability_of_improvement(lead, parts, seeds):
    rng, truth = np.random.default_rng(0), stats.norm.cdf(lead / 2**0.5)
    draws = rng.normal(size=(500, 2, parts, seeds))
    ends = [probability_of_improvement(one + lead, other)["ci95"] for one, other in draws]
    covered = np.mean([low <= truth <= high for low, high in ends])
    print(covered)
    assert covered > 0.91
