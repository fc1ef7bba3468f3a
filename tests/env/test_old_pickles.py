"""A `Game` as version 0.1.0 pickled it, which a .zip may hold."""

import pytest

from helpers import ROOT, run_python

LOAD = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')))"


@pytest.mark.slow
def test_it_opens_in_a_new_process():
    printed = run_python("-c", LOAD, ROOT / "tests/samples/game-of-0.1.0.pickle").stdout
    assert printed == "load('spooky_stairs-v0', players=2)\n"
