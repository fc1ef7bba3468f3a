"""The trained agents in the package, and the script that makes them."""

import json
import runpy

import pytest
from click.testing import CliRunner

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.networks.shipped import WEIGHTS
from ghostgames_experiments.training.config import RunConfig, read_config
from helpers import ROOT, plain_match

NAMES = [
    f"{name}-{players}" for name in ("recurrent", "selfplay", "value") for players in (2, 3, 4)
] + ["balanced-2"]
CONFIGS = ROOT / "experiments/configs"


@pytest.mark.parametrize("name", NAMES)
def test_each_is_small_and_came_from_its_config(name):
    assert sum(file.stat().st_size for file in WEIGHTS.glob(f"{name}.*")) < 1_000_000
    config = RunConfig.from_data(read_config(CONFIGS / f"{name}.toml"))
    training = json.loads((WEIGHTS / f"{name}.json").read_text())["training"]
    assert RunConfig.from_data(training["config"]) == config
    assert training["steps"] >= config.steps
    # A public belief holds the seat's own actions, so its network never reads them from the log.
    recall = "rivals_only" if name == "balanced-2" else config.game.options.get("recall", "none")
    assert load(name.partition("-")[0], config.game).recall == recall


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agents", "games", "target"),
    [
        ("recurrent optimal", 6000, 0.47),
        ("recurrent greedy greedy", 12_000, 0.325),
        ("recurrent greedy greedy greedy", 12_000, 0.245),
        ("recurrent random random random", 12_000, 0.61),
        ("selfplay credulous", 1000, 0.65),
        ("selfplay reader", 3000, 0.50),
        ("balanced bluffer", 12_000, 0.485),
        ("balanced selfplay", 2000, 0.485),
        ("value heuristic", 1000, 0.60),
        ("value heuristic heuristic heuristic", 1000, 0.33),
    ],
)
def test_each_reaches_its_target(agents, games, target):
    agents = agents.split()
    options = {"secret_swaps": True} if agents[0] in ("selfplay", "balanced") else {}
    name = "casper" if agents[0] == "value" else "spooky_stairs"
    game = gg.load(name, players=len(agents), **options)
    assert plain_match(game, agents, games, seed=11)["agents"][0]["ci95"][0] > target


def test_value_plays_with_limited_sight():
    game = gg.load("casper", players=2, sight=4)
    assert plain_match(game, ["value", "heuristic"], 1000)["agents"][0]["ci95"][0] > 0.5


@pytest.mark.slow
def test_the_memory_comparison_trains_and_scores_each_learner(tmp_path, monkeypatch):
    monkeypatch.setattr("ghostgames_experiments.training.logs.draw_curves", lambda *_: None)
    script = runpy.run_path(str(ROOT / "experiments/memory.py"))["main"]
    monkeypatch.setitem(script.callback.__globals__, "SEEDS", (1,))
    result = CliRunner().invoke(script, ["--runs", tmp_path, "--trial", "--cell=mingru"])
    assert result.exit_code == 0, result.output
    for row in ("tracking-v0/hard", "mingru with labels", "curriculum", "no memory"):
        assert row in result.stdout
    assert (tmp_path / "trial/memory_comparison.png").exists()
