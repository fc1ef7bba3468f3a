import pytest

import ghostgames_agents
import ghostgames_env as gg
from ghostgames_experiments import match


def accuracy(agent, **options):
    return match(gg.load("shell_game", **options), [agent], 400)["agents"][0]["win_rate"]


@pytest.mark.parametrize("ghosts", [2, 5, 8])
def test_it_is_always_right(ghosts):
    assert accuracy("follower", ghosts=ghosts, follow=ghosts, swaps=(0, 40)) == 1


def test_with_last_it_is_right_up_to_that_many_swaps():
    assert accuracy("follower:last=3", follow=4, swaps=(0, 3)) == 1
    # The one swap that it drops moves two of the four figures.
    assert accuracy("follower:last=3", follow=4, swaps=4) == pytest.approx(0.5, abs=0.08)


def test_its_probabilities_are_its_action_and_change_no_memory():
    game = gg.load("shell_game", swaps=3, follow=4)
    agent, batch = ghostgames_agents.load("follower", game), game.batch(9)
    agent.start(9, 0)
    step = batch.reset()
    for _ in range(10):
        view = step.observation, step.action_mask, range(9), step.first
        chances, actions = agent.probabilities(*view), agent.act(*view)
        assert (chances[range(9), actions] == 1).all()
        step = batch.step(actions)
    assert (step.rewards == 1).all()
