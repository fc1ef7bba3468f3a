"""Games, and OpenSpiel's states, as the first release pickled them."""

import pytest

from helpers import ROOT, run_python

LOAD = """
import pickle, sys
game, state = pickle.load(open(sys.argv[1], "rb"))
print(game, state.history())
"""


@pytest.mark.slow
def test_they_open_in_a_new_process():
    printed = run_python("-c", LOAD, ROOT / "tests/samples/games-of-0.1.0.pickle").stdout
    assert printed == "load('spooky_stairs-v0', players=2) [1, 5]\n"
