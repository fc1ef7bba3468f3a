import os
import subprocess
import sys

import pytest

from ghostgames_experiments import match, plot, save_result, study_memory, tournament
from ghostgames_experiments.reporting.estimate import cell
from spooky_helpers import stairs


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_the_command_writes_utf_8_whatever_the_locale(encoding, tmp_path):
    config = tmp_path / "names.toml"
    config.write_text('[agents]\n"λ=0.9" = "greedy"\nother = "random"', encoding="utf-8")
    line = [sys.executable, "-m", "ghostgames_experiments", "tournament", "spooky_stairs"]
    line += ["--config", config, "--games", "4", "--no-luck", "--out", tmp_path / "out"]
    printed = subprocess.check_output(line, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert "λ=0.9".encode() in printed


def test_a_result_tells_its_kind_and_saves_itself(tmp_path):
    game, agents = stairs(2, steps=4), ["greedy", "random"]
    for result, kind, names in (
        (match(game, agents, 4), "match", {"match.json"}),
        (study_memory(game, "greedy", 4), "study", {"memory.json", "memory.png"}),
        (tournament(game, agents, 4), "tournament", {"results.json", "report.html", "payoff.csv"}),
    ):
        assert result["kind"] == kind
        save_result(result, tmp_path / kind)
        assert names <= {path.name for path in (tmp_path / kind).iterdir()}
        with pytest.raises(ValueError, match="empty"):
            save_result(result, tmp_path / kind)
    with pytest.raises(ValueError, match="'match' has no plot"):
        plot(match(game, agents, 4) | {"payoff": []})


def test_a_cell_shows_neither_a_share_below_zero_nor_an_interval_without_width():
    assert cell({"win_rate": -0.007, "ci95": [0, 0.142]}) == "0.0% (0.0 to 14.2)"
    assert cell({"win_rate": 0.5, "ci95": [0.4998, 0.5002]}) == "50.00% (49.98 to 50.02)"
