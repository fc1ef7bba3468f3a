"""Casper in people's words."""

import random

import pytest

import ghostgames_env as gg
from casper_helpers import WAITING, H, S, before_spin, spin, spun
from ghostgames_env.games.casper.board import spin_outcome
from helpers import played, random_number
from viewing_helpers import labels_of, prompt_of, told


@pytest.mark.parametrize(
    ("discs", "numbers", "reason"),
    [
        ([WAITING], (4, 6), "The turn is lost: it takes a 5 to enter a disc."),
        ([WAITING, [34, 34, S, S]], (2, 3), ": Yellow's blockade stops a disc from start."),
        ([WAITING, [36, 36, S, S]], (5, 3), ": Yellow's blockade stops a disc from start."),
        ([[36, 37, H, H], [8, 8, S, S]], (2, 6), "whole: Yellow's blockade stops A0 and A1."),
        ([[62, 66, 66, H]], (6, 6), "your blockade stops A0; A1 is only 5 from Home; A2 is"),
        ([[69, H, H, H]], (3, 4), "whole: A0 is only 2 from Home."),
        (
            [[21, H, H, H], [7, S, S, S], [58, S, S, S]],
            (1, 2),
            "whole: a star with two discs stops A0.",
        ),
    ],
)
def test_a_lost_turn_says_why(discs, numbers, reason):
    assert reason in told(before_spin(*discs), spin(*numbers), viewer=0, you=0)


def test_every_lost_turn_has_a_reason():
    rng, lost = random.Random(0), 0
    state = gg.load("casper", first_player=0, strict_finish=True, max_turns=600).new_state()
    while state.current_player != gg.TERMINAL:
        is_spin, words = state.current_player == gg.CHANCE, told(state, random_number(state, rng))
        is_lost = is_spin and not state.legal_actions()
        assert is_lost == ("The turn is lost" in words or "third doubles" in words)
        assert not words.endswith(": .")
        lost += is_lost
    assert lost > 20


def test_doubles_spin_again_until_the_third_sends_a_disc_back():
    state = spun((1, 1), [3, S, S, S])
    assert told(state, 8) == "Blue moves A0 by 4 to a safe star. Blue spins again after doubles."
    assert told(played(state, spin(1, 1), 8), spin(2, 2), you=0) == (
        "You spin double 2. A third doubles ends the turn, and sends A0 back to start."
    )


def test_a_capture_is_offered_and_told_with_its_bonus_or_its_loss():
    state = spun((2, 6), [37, S, S, S], [5, S, S, S])
    assert labels_of(state) == ["Move A0 by 2, capturing B0", "Move A0 by 6", "Move A0 by 8"]
    assert told(state, 0) == "Blue moves A0 by 2, capturing B0. That earns a bonus of 20."
    assert prompt_of(state) == "You spun 2 and 6. Now move a disc by 6."
    assert prompt_of(played(state, 4)) == "You have a bonus for capturing. Move a disc by 20."
    assert labels_of(state) == ["Move A0 by the bonus of 20 to the home path"]

    late = spun((1, 2), [57, H, H, H], [26, S, S, S])
    assert told(late, 8, you=0).endswith("You lose a bonus, as no disc can play it.")


def test_a_button_does_not_betray_an_unseen_disc():
    rivals = [5, S, S, S], [20, S, S, S]
    near, far = (spun((2, 6), [37, S, S, S], rival, sight=1) for rival in rivals)
    assert labels_of(near) == labels_of(far)


@pytest.mark.parametrize(
    ("discs", "numbers", "prompt", "label"),
    [
        (WAITING, (2, 3), "Move one disc by 5 at once. A move of 5 can enter", "Enter A0"),
        ([1, 2, H, H], (1, 3), "by 1 and then 3, or by 3 and then 1, or", "1, forming a blockade"),
        ([1, 2, 3, 4], (2, 2), "four discs by 2 each, or two discs by 4 each, or", "A0 by 2"),
        ([10, S, S, S], (5, 5), "by 5 twice (one must enter a disc), or one disc by 20", "A0 by 5"),
        ([70, H, H, H], (1, 4), "one number is enough: move a disc by 1.", "by 1 to Home"),
    ],
)
def test_the_prompt_and_the_buttons_fit_the_spin(discs, numbers, prompt, label):
    state = spun(numbers, discs)
    assert prompt in prompt_of(state)
    assert label in labels_of(state)[0]


def test_a_five_that_cannot_enter_says_why():
    state = gg.load("casper", players=2).state_from({"discs": [[0, 0, S, 9], WAITING], "mover": 0})
    state.apply(spin_outcome(6, 5))
    state.apply(3 + 4)  # the six, by the disc that is ahead
    assert "No disc can enter, as your blockade stands on your entry star." in prompt_of(state)
