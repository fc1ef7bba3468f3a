"""Value iteration over the engine's own moves gives the known values of short staircases."""

import numpy as np
import pytest

import ghostgames_env as gg
from helpers import played
from spooky_helpers import at, stairs

WON, LOST = 0, 1


def key_of(state):
    """(step, covered) of the mover's figure, of its rival's, and of the neutrals in order."""
    position = state.position()
    pieces = zip(position["steps"], position["covered"], strict=True)
    by_colour, mover = dict(zip(position["figures"], pieces, strict=True)), position["mover"]
    return by_colour[mover], by_colour[1 - mover], *sorted([by_colour[2], by_colour[3]])


def first_player_wins(steps):
    game = stairs(2, steps=steps)
    keys = [WON, LOST, key_of(at(game))]
    numbers = {key: number for number, key in enumerate(keys)}
    successors = []
    for key in keys:  # grows as new positions turn up
        if key in (WON, LOST):
            continue
        state, by_roll = at(game, *zip(*key, strict=True)), []
        for outcome, _ in state.chance_outcomes():
            rolled, found = played(state.clone(), outcome), []
            for action in rolled.legal_actions():
                child = played(rolled.clone(), action)
                if child.current_player == gg.TERMINAL:
                    child_key = LOST if child.returns()[0] == 1 else WON
                else:
                    child_key = key_of(child)
                if child_key not in numbers:
                    numbers[child_key] = len(keys)
                    keys.append(child_key)
                found.append(numbers[child_key])
            by_roll.append((found * 6)[:6])
        successors.append(by_roll)

    chances = np.array([chance for _, chance in at(game).chance_outcomes()])
    successors, values = np.array(successors), np.array([1, 0] + [0.5] * len(successors))
    for _ in range(300):
        values[2:] = (1 - values[successors]).max(axis=2) @ chances
    return values[2]


@pytest.mark.slow
@pytest.mark.parametrize(("steps", "value"), [(4, 0.6229449312), (9, 0.5600765593)])
def test_known_value(steps, value):
    assert first_player_wins(steps) == pytest.approx(value, abs=1e-9)
