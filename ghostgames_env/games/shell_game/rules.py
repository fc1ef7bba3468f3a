"""The state and the rules. Each turn shows one thing: the line-up, a swap, or the question."""

from math import factorial
from typing import Annotated

import numpy as np

from ghostgames_env.engine import (
    CHANCE,
    DICE,
    Int8,
    Int8s,
    Int32,
    StateStruct,
    await_action,
    await_chance,
    bit,
    compiled,
    end_game,
    inlined,
)

LANES = 8
MAX_SWAPS = 10_000
# The actions below it point at a lane.
WAIT = LANES
ACTIONS = WAIT + 1
NOWHERE = -1

# Chance events.
DRAW_PAIR, DRAW_SWAP_COUNT, DRAW_LINE_UP, DRAW_QUESTION = DICE, 1, 2, 3
# What the player is shown.
NOTHING, LINE_UP, SWAP, QUESTION = range(4)

# In this order, the pairs among any number of lanes come first.
PAIRS = np.array([(low, high) for high in range(LANES) for low in range(high)])
_FACTORIALS = np.array([factorial(count) for count in range(LANES)])


class ShellState(StateStruct):
    swaps_left: Int32
    ghosts: Int8
    figures: Annotated[Int8s, LANES]  # by lane
    showing: Int8
    pair: Int8  # the one that was swapped last
    asked: Int8
    pointed: Int8  # a lane, or NOWHERE


@inlined
def is_lined_up(state: ShellState) -> bool:
    return bool(state.player != CHANCE or state.event == DRAW_PAIR or state.event == DRAW_QUESTION)


@compiled
def line_up(figures: Int8s, ghosts: int, number: int) -> None:
    """Write the line-up that has this number in alphabetical order."""
    for lane in range(ghosts):
        figures[lane] = lane
    for lane in range(ghosts):
        skipped, number = divmod(number, _FACTORIALS[ghosts - 1 - lane])
        chosen = figures[lane + skipped]
        for later in range(lane + skipped, lane, -1):
            figures[later] = figures[later - 1]
        figures[lane] = chosen


@inlined
def show(state: ShellState, what: int) -> None:
    state.showing = what
    await_action(state, bit(state.ghosts) - 1 if what == QUESTION else bit(WAIT))


@compiled
def apply_chance(state: ShellState, outcome: int) -> None:
    if state.event == DRAW_SWAP_COUNT:
        state.swaps_left = outcome
        await_chance(state, DRAW_LINE_UP)
        return
    state.turns += 1
    if state.event == DRAW_LINE_UP:
        line_up(state.figures, state.ghosts, outcome)
        show(state, LINE_UP)
    elif state.event == DRAW_PAIR:
        one, other = PAIRS[outcome, 0], PAIRS[outcome, 1]
        state.figures[one], state.figures[other] = state.figures[other], state.figures[one]
        state.pair = outcome
        state.swaps_left -= 1
        show(state, SWAP)
    else:
        state.asked = outcome
        show(state, QUESTION)


@compiled
def apply_action(state: ShellState, action: int) -> None:
    if action == WAIT:
        state.showing = NOTHING
        await_chance(state, DRAW_PAIR if state.swaps_left else DRAW_QUESTION)
    else:
        state.pointed = action
        is_right = state.figures[action] == state.asked
        state.returns[0] = 1.0 if is_right else -1.0 / (state.ghosts - 1)
        end_game(state)
