"""What a seat with perfect recall knows under `secret_swaps`: a chance for each line-up.

Chances by lane would not do: a figure shown at the top says something about the other lanes
that only the joint belief holds.
"""

import numpy as np

from ghostgames_env.engine import PERFECT, compiled, inlined
from ghostgames_env.games.spooky_stairs.board import (
    COLOURS,
    LANES,
    LINE_UP_COUNT,
    LINE_UPS,
    PAIRS,
    StairsState,
    is_neutral,
)


def _swapped(line_up: list[int], first: int, second: int) -> int:
    line_up[first], line_up[second] = line_up[second], line_up[first]
    return int(LINE_UPS.tolist().index(line_up))


# [pair, line-up]: the line-up after that pair is swapped.
SWAPPED = np.array([[_swapped(row, *pair) for row in LINE_UPS.tolist()] for pair in PAIRS])
# [lane, colour]: the line-ups that have it there.
_HOLDING = np.array(
    [[np.flatnonzero(LINE_UPS[:, lane] == c) for c in range(COLOURS)] for lane in range(LANES)]
)
_LINE_UPS_HOLDING = LINE_UP_COUNT // COLOURS


@inlined
def keeps_belief(state: StairsState, seat: int) -> bool:
    return bool(state.secret_swaps and state.recall[seat] == PERFECT)


@inlined
def agrees_in_lane(state: StairsState, line_up: int, lane: int) -> bool:
    """Whether a line-up looks like the true one in this lane; neutrals all look alike."""
    supposed, actual = LINE_UPS[line_up, lane], state.figures[lane]
    return bool(supposed == actual or (is_neutral(state, supposed) and is_neutral(state, actual)))


@compiled
def learn_lane(state: StairsState, seat: int, lane: int) -> None:
    total = 0.0
    for line_up in range(LINE_UP_COUNT):
        if not agrees_in_lane(state, line_up, lane):
            state.beliefs[seat, line_up] = 0
        total += state.beliefs[seat, line_up]
    for line_up in range(LINE_UP_COUNT):
        state.beliefs[seat, line_up] /= total


@compiled
def learn_line_up(state: StairsState, seat: int) -> None:
    for line_up in range(LINE_UP_COUNT):
        state.beliefs[seat, line_up] = 1
    for lane in range(LANES):
        learn_lane(state, seat, lane)


@compiled
def watch_handling(state: StairsState, seat: int, pair: int, swap_chance: float) -> None:
    for line_up in range(LINE_UP_COUNT):
        other = SWAPPED[pair, line_up]
        if line_up < other:
            here, there = state.beliefs[seat, line_up], state.beliefs[seat, other]
            state.beliefs[seat, line_up] = (1 - swap_chance) * here + swap_chance * there
            state.beliefs[seat, other] = (1 - swap_chance) * there + swap_chance * here


@inlined
def chance_of(state: StairsState, seat: int, lane: int, colour: int) -> float:
    """The chance, for a seat with perfect recall, that this lane holds this colour."""
    if not state.secret_swaps:
        return 1.0 if state.figures[lane] == colour else 0.0
    chance = 0.0
    for index in range(_LINE_UPS_HOLDING):
        chance += state.beliefs[seat, _HOLDING[lane, colour, index]]
    return chance
