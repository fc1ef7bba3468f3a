import numpy as np
import pytest
from scipy import stats

from ghostgames_experiments.studies.estimates import Average, mean_of


def covers(figure, value):
    return figure["ci95"][0] <= value <= figure["ci95"][1]


def test_intervals_of_means_and_shares_respect_blocks():
    """Each block repeats one draw several times, so decisions are far from independent."""
    rng, hits = np.random.default_rng(0), []
    for _ in range(1000):
        blocks = np.arange(200).repeat(rng.integers(0, 9, 200))
        average = Average(200)
        average.add(blocks, (rng.random(200) < 0.3)[blocks])
        hits.append([covers(average.mean(), 0.3), covers(average.share(), 0.3)])
    assert np.mean(hits, axis=0) == pytest.approx([0.95, 0.95], abs=0.02)


# The values that one block's mean can have, their chances, and the bounds that its study gives.
BLOCKS = {
    "a rare gap": ([0, 0.5], [0.99, 0.01], (-1, 1)),
    "a gap either way": ([-0.5, 0, 0.5, 1], [0.1, 0.6, 0.25, 0.05], (-1, 1)),
    "regret": ([0, 0.01, 0.1, 0.6], [0.8, 0.15, 0.04, 0.01], (0, 1)),
    "an exploit's gain": ([-0.5, 0, 0.5], [0.002, 0.948, 0.05], (-1, 1)),
    "bits": ([-12, -3, 0, 1], [0.05, 0.3, 0.45, 0.2], (-20, 20)),
}


@pytest.mark.parametrize("blocks", [2, 10, 50, 1000])
@pytest.mark.parametrize("kind", BLOCKS)
def test_a_means_interval_covers_the_truth_even_if_rare_blocks_carry_it(kind, blocks):
    values, chances, bounds = BLOCKS[kind]
    samples = np.random.default_rng(0).choice(values, (500, blocks, 1), p=chances)
    estimates = [mean_of(sample, bounds) for sample in samples]
    assert np.mean([covers(each, np.dot(values, chances)) for each in estimates]) > 0.93
    for each in estimates:
        assert bounds[0] <= each["ci95"][0] < each["ci95"][1] <= bounds[1]
        assert covers(each, each["value"])


def test_with_many_blocks_a_means_interval_is_students():
    sample = np.random.default_rng(0).choice([-0.5, 0, 0.5], (10_000, 1))
    expected = stats.ttest_1samp(sample[:, 0], 0).confidence_interval()
    assert mean_of(sample)["ci95"] == pytest.approx(expected, abs=0.0002)


def test_one_block_gives_a_mean_no_interval():
    assert mean_of(np.ones((1, 2))) == {"value": 1, "ci95": None, "count": 2}


@pytest.mark.parametrize("blocks", [1, 3, 10, 30, 100])
def test_a_shares_interval_covers_the_truth_where_a_few_blocks_hold_most_decisions(blocks):
    rng, hits = np.random.default_rng(0), []
    for _ in range(500):
        numbers, average = np.arange(blocks).repeat(rng.geometric(0.2, blocks)), Average(blocks)
        average.add(numbers, (rng.random(blocks) < 0.8)[numbers])
        hits.append(covers(average.share(), 0.8))
    assert np.mean(hits) > 0.93
