"""A seat's text holds all that its observation does."""

import random

import pytest

import ghostgames_env as gg
from casper_helpers import S, before_spin, spin, spun
from helpers import played, walk
from spooky_helpers import ALL, GHOST, SWAP, at, stairs


@pytest.mark.parametrize(
    "game",
    [
        stairs(2, steps=3, recall="perfect"),
        stairs(2, preset="tiny", recall="perfect", max_turns=12),
        stairs(3, steps=3, disk_swap=True, play_on=True, secret_swaps=True, recall="perfect"),
        gg.load("casper", players=3, sight=0, max_turns=9),
        gg.load("casper", players=2, spinner=[[5, 5], [1, 1], [1, 2]], max_turns=5),
    ],
    ids=repr,
)
def test_two_observations_that_differ_have_different_texts(game):
    rng, seen, repeats = random.Random(0), {}, 0
    for state in (state for _ in range(40) for state in walk(game, rng)):
        text, observation = state.to_text(0), state.observation(0).round(5).tolist()
        repeats += text in seen
        assert seen.setdefault(text, observation) == observation, text
    assert repeats > 40


def test_perfect_recall_is_in_the_text_and_the_picture_of_its_own_seat_only():
    game = stairs(2, secret_swaps=True, recall=["perfect", "none"])
    state = played(at(game, covered=ALL, mover=1), GHOST, SWAP + 1)
    held = [line.partition("holds ")[2] for line in state.to_text(0).splitlines()[1:5]]
    assert held == ["A 50%, n 50%", "B 100%", "A 50%, n 50%", "n 100%"]
    assert "holds" not in state.to_text(1) + state.to_text()
    figures = [[state.to_svg(seat).count(f">{letter}<") for letter in "ABn"] for seat in (0, 1)]
    assert figures == [[1, 2, 1], [1, 1, 0]]  # each disk has its letter too


def test_caspers_text_has_the_discs_moved_the_entry_due_and_the_spins_since():
    assert "moved on these doubles: A1" in played(spun((2, 2), [1, 2, 3, 9]), 1).to_text(0)
    assert "a plain five must enter a disc" in spun((5, 5), [10, S, S, S]).to_text(0)
    assert "not playable now: 1 x 2, 1 x 3" in spun((2, 3), [S] * 4).to_text(0)
    state = played(before_spin([S] * 4, mover=1), spin(1, 2))
    assert "spins since seat 0 last moved: 1 by seat 1" in state.to_text(0)
