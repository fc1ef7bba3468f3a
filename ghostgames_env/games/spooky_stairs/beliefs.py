"""Bayes' rule on a chance for each line-up, for the view of perfect recall and for agents alike.

Chances by lane would not do: a figure shown at the top says something about the other lanes
that only the joint belief holds.
"""

import numpy as np

from ghostgames_env.engine import PERFECT, Doubles, as_int, compiled, inlined
from ghostgames_env.games.spooky_stairs.board import (
    COLOURS,
    LANES,
    LINE_UP_COUNT,
    LINE_UPS,
    PAIRS,
    StairsState,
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
def looks_alike(line_up: int, lane: int, colour: int, players: int) -> bool:
    """Whether this line-up would show that colour in the lane; neutrals all look alike."""
    return bool(min(LINE_UPS[line_up, lane], players) == min(colour, players))


@compiled
def see_colour(belief: Doubles, lane: int, colour: int, players: int) -> None:
    for line_up in range(LINE_UP_COUNT):
        if not looks_alike(line_up, lane, colour, players):
            belief[line_up] = 0


@compiled
def watch_handling(belief: Doubles, pair: int, swap_chance: float) -> None:
    for line_up in range(LINE_UP_COUNT):
        other = SWAPPED[pair, line_up]
        if line_up < other:
            here, there = belief[line_up], belief[other]
            belief[line_up] = (1 - swap_chance) * here + swap_chance * there
            belief[other] = (1 - swap_chance) * there + swap_chance * here


@compiled
def normalise(belief: Doubles) -> None:
    """What was seen may be impossible by an agent's model; then it starts again from ignorance."""
    total = 0.0
    for line_up in range(LINE_UP_COUNT):
        total += belief[line_up]
    for line_up in range(LINE_UP_COUNT):
        belief[line_up] = belief[line_up] / total if total > 0 else 1 / LINE_UP_COUNT


@compiled
def learn_lane(state: StairsState, seat: int, lane: int) -> None:
    see_colour(state.beliefs[seat], lane, as_int(state.figures[lane]), as_int(state.players))
    normalise(state.beliefs[seat])


@compiled
def learn_line_up(state: StairsState, seat: int) -> None:
    for line_up in range(LINE_UP_COUNT):
        state.beliefs[seat, line_up] = 1
    for lane in range(LANES):
        learn_lane(state, seat, lane)


@inlined
def chance_of(state: StairsState, seat: int, lane: int, colour: int) -> float:
    """The chance, for a seat with perfect recall, that this lane holds this colour."""
    if not state.secret_swaps:
        return 1.0 if state.figures[lane] == colour else 0.0
    chance = 0.0
    for index in range(_LINE_UPS_HOLDING):
        chance += state.beliefs[seat, _HOLDING[lane, colour, index]]
    return chance
