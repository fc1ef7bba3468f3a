import io
import sys

import pytest

from ghostgames_experiments import match, print_result, study_memory, tournament
from ghostgames_experiments.reporting.terminal import interval_cell
from spooky_helpers import stairs


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_name_that_the_terminal_cannot_encode_is_shown_by_its_code(encoding, monkeypatch):
    def agent(observation, mask):
        return mask.argmax(axis=1)

    agent.__name__, game = "λ=0.9", stairs(2, steps=4)
    results = [play(game, [agent, "random"], 4) for play in (match, tournament)]
    for result in (*results, study_memory(game, agent, 4)):
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
        print_result(result)
        assert rb"\u03bb=0.9" in sys.stdout.buffer.getvalue()


def test_a_cell_shows_neither_a_share_below_zero_nor_an_interval_without_width():
    assert interval_cell({"win_rate": -0.007, "ci95": [0, 0.142]}) == "0.0% (0.0 to 14.2)"
    assert interval_cell({"win_rate": 0.5, "ci95": [0.4998, 0.5002]}) == "50.00% (49.98 to 50.02)"
