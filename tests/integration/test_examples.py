"""The examples whose libraries are in the main environment. tests/ecosystem has the others."""

import pytest

from ecosystem_helpers import example, printed_intervals
from ghostgames_agents import exploitability

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["self_play_ppo.py", "self_play_sb3.py"])
def test_self_play_learns_to_beat_random(name):
    ((low, _),) = printed_intervals(name, "spooky_stairs", "--steps=200000", "--games=200")
    assert low > 60


def test_cfr_and_is_mcts_are_harder_to_exploit_than_random_play():
    code = example("solve_openspiel.py")
    ours, theirs = code["GAME"], code["load"](code["GAME"])
    solved = code["cfr"](theirs, iterations=2)
    exact = exploitability(ours, solved)
    # OpenSpiel's is the best response's mean return, and ours is half of that.
    assert 2 * exact == pytest.approx(code["pyspiel"].exploitability(theirs, solved))
    searched = exploitability(ours, code["is_mcts"](theirs, simulations=8))
    assert max(exact, searched) < exploitability(ours, "random")
