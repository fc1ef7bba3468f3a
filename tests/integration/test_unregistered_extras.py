"""A game that registers no narrator and no columns still has prompts and data sets."""

import runpy
from unittest.mock import patch

import polars as pl
import pytest

import ghostgames_env as gg
from ghostgames_agents import TextAgent
from ghostgames_env.simulation.ruleset import HOME_MODULES, RULESETS
from ghostgames_experiments import dataset
from ghostgames_experiments.datasets.columns import COMMON
from helpers import ROOT
from scripted_models import Listener


@pytest.fixture
def echo():
    with patch.dict(RULESETS), patch.dict(HOME_MODULES):
        runpy.run_path(str(ROOT / "tests/support/toy_game.py"), run_name="toy_game")
        yield gg.load("echo", players=2)


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
def test_a_model_reads_its_numbers_and_the_file_has_the_common_columns(echo, tmp_path):
    model = Listener(lambda prompt: str(prompt.split("# Now\nshown:")[1].split().index("1")))
    dataset(echo, [TextAgent(echo, model), "random"], games=4, out=tmp_path / "echo.parquet")
    assert "# Rules\nname the number that the die shows" in model.prompts[-1]
    assert "You played action" in model.prompts[-1]
    rows = pl.read_parquet(tmp_path / "echo.parquet").filter(agent="TextAgent")
    assert rows.columns == [*COMMON, "invalid_reply"]
    assert rows["action"].to_list() == rows["observation"].to_numpy().argmax(axis=1).tolist()
    assert rows["return"].to_list() == [1] * 8
