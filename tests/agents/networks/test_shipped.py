"""The trained agents in the package, and the script that makes them."""

import hashlib
import json
import runpy
import shutil

import pytest
from click.testing import CliRunner

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.networks.shipped import WEIGHTS
from ghostgames_experiments import train
from ghostgames_experiments.benchmarks.suites import BASELINES, SUITES, shipped_baselines
from ghostgames_experiments.training.config import RunConfig, read_config
from helpers import ROOT, plain_match

_FOR_ALL = "recurrent", "selfplay", "balanced", "value", "scout"
NAMES = [f"{name}-{players}" for name in _FOR_ALL for players in (2, 3, 4)]
NAMES += ["unsearched-2", "unaided-1", "unaided-2", "unaided-4"]
CONFIGS = ROOT / "experiments/configs"


@pytest.mark.parametrize("name", NAMES)
def test_each_is_small_and_came_from_its_config(name):
    assert sum(file.stat().st_size for file in WEIGHTS.glob(f"{name}.*")) < 1_000_000
    config = RunConfig.from_data(read_config(CONFIGS / f"{name}.toml"))
    training = json.loads((WEIGHTS / f"{name}.json").read_text())["training"]
    assert RunConfig.from_data(training["config"]) == config
    assert training["steps"] >= config.steps
    # A public belief holds the seat's own actions, so its network never reads them from the log.
    recall = (
        "rivals_only" if config.algorithm == "pbs" else config.game.options.get("recall", "none")
    )
    assert load(name.partition("-")[0], config.game).recall == recall


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agents", "games", "target"),
    [
        ("recurrent optimal", 6000, 0.47),
        ("recurrent greedy greedy", 12_000, 0.325),
        ("recurrent greedy greedy greedy", 12_000, 0.245),
        ("recurrent random random random", 12_000, 0.61),
        ("unaided random", 3000, 0.92),
        ("unaided optimal", 12_000, 0.45),
        ("unaided random random random", 12_000, 0.55),
        ("selfplay credulous", 1000, 0.65),
        ("selfplay reader", 3000, 0.50),
        ("balanced bluffer", 12_000, 0.485),
        ("balanced selfplay", 2000, 0.485),
        *(
            (f"balanced {rival} {rival}", 6000, 1 / 3)
            for rival in ("selfplay", "reader", "bluffer")
        ),
        *(
            ("balanced" + f" {rival}" * 3, 16_000, 1 / 4)
            for rival in ("selfplay", "reader", "bluffer")
        ),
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


def test_the_networks_that_suites_play_against_never_change():
    """A better network needs a new name, or every published score would change."""
    frozen = json.loads((ROOT / "tests/golden/suite_networks.json").read_bytes())
    used = {f"{name}-{suite.game.players}" for suite in SUITES.values() for name in suite.opponents}
    digests = {
        name: hashlib.sha256((WEIGHTS / f"{name}.safetensors").read_bytes()).hexdigest()
        for name in used & set(NAMES)
    }
    assert digests == frozen


def test_value_plays_with_limited_sight():
    game = gg.load("casper", players=2, sight=4)
    assert plain_match(game, ["value", "heuristic"], 1000)["agents"][0]["ci95"][0] > 0.5


@pytest.mark.slow
def test_the_baselines_script_trains_scores_and_ships(runs_here, tmp_path, monkeypatch):
    def briefly(*arguments, **named):
        return train(*arguments, **named, steps=1, evaluation_games=2)

    shutil.copy(BASELINES, tmp_path / "shipped.json")
    script = runpy.run_path(str(ROOT / "experiments/baselines.py"))["main"]
    entry_of = script.callback.__globals__["entry_of"]
    for name, value in {
        "SEEDS": (1,),
        "BASELINES": tmp_path / "shipped.json",
        "train": briefly,
        "entry_of": lambda run, part, *_: entry_of(run, part, 2, 1, None),
    }.items():
        monkeypatch.setitem(script.callback.__globals__, name, value)
    result = CliRunner().invoke(script, ["tracking-v0/easy", "--only=mingru"])
    assert result.exit_code == 0, result.output
    parts = json.loads((tmp_path / "shipped.json").read_text())["parts"]
    assert [seed["state_size"] for seed in parts["tracking-v0/easy"]["mingru"]] == [128]
    assert parts["memory-v2/short"] == shipped_baselines("memory-v2/short")
