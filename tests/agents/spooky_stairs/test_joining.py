"""Agents in a game that starts from a position."""

import warnings

import pytest

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_experiments import match, study_memory

POSITION = {"steps": [7, 7, 5, 4], "covered": [True] * 4, "mover": 0, "roll": 2}
SCRIPTED = ["optimal", "greedy", "credulous", "reader", "bluffer"]


def choice(name, recall, **position):
    env = gg.spooky_stairs_v0.env(steps=9, players=2, recall=recall)
    env.reset(options={"position": POSITION | position})
    observation, *_, info = env.last()
    return load(name, env.game).choose(observation, info)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", SCRIPTED)
@pytest.mark.parametrize(
    ("position", "lane"),
    [
        ({"figures": [1, 0, 2, 3]}, 1),
        ({"figures": [0, 1, 2, 3]}, 0),
        ({"figures": [0, 1, 2, 3], "disks": [1, 0]}, 1),
        ({"figures": [1, 0, 3, 2], "mover": 1}, 0),
    ],
)
def test_with_perfect_recall_they_take_the_win(name, position, lane):
    assert choice(name, "perfect", **position) == lane


@pytest.mark.parametrize("name", [*SCRIPTED, "recurrent"])
def test_one_that_cannot_know_the_line_up_says_so(name):
    with pytest.warns(UserWarning, match="cannot know the line-up"):
        choice(name, "none", figures=[1, 0, 2, 3])


def test_whole_games_and_a_wiped_memory_give_no_such_warning():
    with warnings.catch_warnings(action="error", category=UserWarning):
        match("spooky_stairs", ["greedy", "reader", "bluffer", "recurrent"], games=48)
        study_memory(gg.load("spooky_stairs", players=3, steps=6), "greedy", games=30)
