"""Regularised self-play on every seat, and what a run measures at its evaluations."""

import pytest

import ghostgames_env as gg
from ghostgames_agents import exploitability
from ghostgames_agents.spooky_stairs.feints import feint_rate
from ghostgames_experiments import train

TINY = gg.load("spooky_stairs", preset="tiny", recall="perfect")
SMALL = {"hidden": [32], "memory_size": 16, "trunk": [32]}


@pytest.mark.slow
def test_it_becomes_hard_to_exploit_and_the_run_logs_that_and_keeps_each_agent(tmp_path):
    run = {"algorithm": "mmd", "settings": SMALL | {"tables": 256, "batch_size": 1024}}
    watched = {"measures": ["exploitability", "feint_rate"], "keep_evaluated": True}
    history = train(TINY, tmp_path, steps=400_000, evaluations=3, **run, **watched)["history"]
    logged = [row for row in history if "measure/exploitability" in row]
    kept = sorted(tmp_path.glob("evaluated/*.json"))
    assert [exploitability(TINY, path) for path in kept] == pytest.approx(
        [row["measure/exploitability"] for row in logged]
    )
    assert len(kept) == 3
    assert logged[-1]["measure/exploitability"] < exploitability(TINY, "random") / 2
    assert 0.2 < logged[-1]["measure/feint_rate"] < 0.8
    assert train(TINY, tmp_path, resume=True, steps=410_000)["history"][-1]["steps"] >= 410_000


def test_the_feint_rate_is_of_handlings():
    assert feint_rate(TINY, "credulous", 200, 0) == 0
    assert feint_rate(TINY, "random", 2000, 0) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    ("options", "config", "message"),
    [
        ({"secret_swaps": True}, {"algorithm": "pbs", "against": ["greedy"]}, "plays only itself"),
        ({}, {"algorithm": "mmd", "settings": {"pool_size": 2}}, "pool_size is a setting of"),
        ({}, {"measures": ["feint_rate"]}, "with secret_swaps"),
        ({"secret_swaps": True}, {"measures": ["exploitability"]}, "too large"),
        ({}, {"keep_evaluated": True, "evaluations": 0}, "at least one of the evaluations"),
    ],
)
def test_what_does_not_fit_is_refused(options, config, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(gg.load("spooky_stairs", players=2, **options), tmp_path, **config)
