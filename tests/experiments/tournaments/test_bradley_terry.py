import choix
import numpy as np
import pytest

from ghostgames_experiments.tournaments.bradley_terry import log_strengths


@pytest.mark.parametrize("agents", [2, 4, 100])
@pytest.mark.parametrize("spread", [0, 1, 30])
@pytest.mark.parametrize("games", [1, 1000, 10**8])
def test_the_strengths_are_those_of_the_methods_authors(agents, spread, games):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, spread, agents)
    wins = rng.binomial(games, 1 / (1 + np.exp(logits - logits[:, None]))) + 0.5
    np.fill_diagonal(wins, 0)
    expected = choix.ilsr_pairwise_dense(wins, max_iter=10_000)
    assert log_strengths(wins) == pytest.approx(expected, abs=1e-6)
