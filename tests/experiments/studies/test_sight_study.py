import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_experiments import study_sight
from ghostgames_experiments.studies.estimates import mean_of
from helpers import first_legal


@pytest.mark.slow
def test_sight_costs_and_memory_wins_some_of_it_back():
    result = study_sight(gg.load("casper", players=2), games=16_000, seed=4, sights=[34, 2])
    narrow, wide = result["by_sight"]
    assert result["full_sight"]["value"] == 0.5
    assert narrow["cost"]["agent"]["ci95"][0] > 0.05
    assert narrow["memory_gain"]["ci95"][0] > 0
    assert abs(wide["cost"]["agent"]["value"]) < 0.01


@pytest.mark.boundscheck
def test_an_agent_that_never_looks_loses_nothing_since_rivals_keep_their_sight():
    (row,) = study_sight(gg.load("casper", players=3), first_legal, 300, sights=[0])["by_sight"]
    assert row["cost"]["agent"] == row["cost"]["wiped"] == mean_of(np.zeros((100, 3)))
