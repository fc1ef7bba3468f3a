"""Spooky Stairs in people's words."""

import pytest

from helpers import played
from spooky_helpers import ALL, DISKS, GHOST, SWAP, at, stairs
from viewing_helpers import labels_of, prompt_of, told


@pytest.mark.parametrize(
    ("options", "covered", "outcome", "prompt", "label"),
    [
        ({}, None, 2, "You rolled 3. Your figure is bare", "Move A in lane 0 up 3"),
        ({}, ALL, 2, "Which one hides your figure?", "Move the ghost in lane 0 up 3"),
        ({}, None, GHOST, "Cover a bare figure, and remember", "Cover A in lane 0"),
        ({}, ALL, GHOST, "no figure is bare. Swap two ghosts.", "Swap lanes 0 and 1"),
        ({"secret_swaps": True}, ALL, GHOST, "or feint (only pretend", "Feint with lanes 2 and 3"),
        ({"disk_swap": True}, ALL, GHOST, "two players' disks", "Swap disks with Yellow (B)"),
        ({"recall": "perfect"}, ALL, 0, "yours is in lane 0", "Move the ghost in lane 3 up 1"),
    ],
)
def test_the_prompt_and_the_buttons_fit_the_roll(options, covered, outcome, prompt, label):
    state = played(at(stairs(3, **options), covered=covered), outcome)
    assert prompt in prompt_of(state)
    assert label in labels_of(state)


def test_a_seat_is_told_nothing_of_who_is_under_the_ghosts():
    def all_told(figures):
        state, words = at(stairs(3), covered=ALL, figures=figures), []
        for outcome, action in [(0, 1), (GHOST, SWAP)]:
            words += [
                prompt_of(played(state, outcome)),
                labels_of(state),
                told(state, action, 0, 0),
            ]
        return words

    assert all_told([0, 1, 2, 3]) == all_told([3, 2, 0, 1])


@pytest.mark.parametrize(
    ("you", "words"),
    [
        (0, "You swap disks with Red. You are now Red (C)."),
        (1, "Blue swaps disks with Red."),
        (2, "Blue swaps disks with you. You are now Blue (A)."),
    ],
)
def test_a_swap_of_disks_tells_you_who_you_are_now(you, words):
    state = played(at(stairs(3, disk_swap=True), covered=ALL), GHOST)
    assert told(state, DISKS + 1, you, you) == words


def test_the_top_shows_whose_figure_it_was_and_the_place_won():
    state = at(stairs(3, play_on=True), [0, 20, 0, 20], ALL)
    assert told(played(state, 0), 1, 1, 1) == (
        "Blue moves the ghost in lane 1 up 1, to the top. It is your figure (B). "
        "You take first place."
    )
    assert told(played(state, 0), 3, 1).endswith("It is a neutral figure. It leaves play.")


def test_lanes_that_are_left_out_are_neither_told_nor_drawn():
    state = stairs(2, preset="tiny").new_state()
    assert told(state, 1, you=0) == (
        "The line-up is Yellow's figure (B) in lane 0 and your figure (A) in lane 1."
    )
    assert told(state, GHOST) == "Blue rolls a ghost, as the die must while a figure is bare."
    assert ">n<" not in state.to_svg("x-ray")
    assert ">n<" in played(stairs(2, preset="tiny", ghosts=3).new_state(), 0).to_svg("x-ray")
