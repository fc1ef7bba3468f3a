"""The rules in words fit the options in force."""

import pytest

import ghostgames_env as gg
from ghostgames_env.simulation.ruleset import find_ruleset


def rules(name, **options):
    return " ".join(find_ruleset(name).text.rules(gg.load(name, **options).options))


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("spooky_stairs", {"steps": 9}, "the top is step 8"),
        ("spooky_stairs", {"players": 3}, "One ghost is neutral"),
        ("spooky_stairs", {"players": 2}, "2 ghosts are neutral"),
        ("spooky_stairs", {"preset": "tiny"}, "Each of the 2 figures"),
        ("spooky_stairs", {"cover_first": True}, "the ghost every time"),
        ("spooky_stairs", {"secret_swaps": True}, "you may feint"),
        ("spooky_stairs", {"disk_swap": True}, "swap two players' disks"),
        ("spooky_stairs", {"play_on": True}, "second and third place"),
        ("casper", {"sight": 0}, "Your sight is 0"),
        ("casper", {"spinner": [[2, 3]]}, "a spinner made for this game"),
        ("casper", {"max_turns": 50}, "after 50 spins"),
    ],
)
def test_an_option_is_explained_only_when_it_is_set(name, options, words):
    assert words in rules(name, **options)
    assert words not in rules(name)


def test_rules_that_an_option_removes_are_left_out():
    assert "neutral" not in rules("spooky_stairs", preset="tiny")
    assert "a single number" in rules("casper")
    assert "a single number" not in rules("casper", strict_finish=True)
