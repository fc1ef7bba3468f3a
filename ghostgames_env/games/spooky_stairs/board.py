"""The pieces, the numbering, and the state of one game."""

from itertools import combinations, permutations
from typing import Annotated

import numpy as np

from ghostgames_env.engine import (
    DICE,
    DRAW_FIRST_PLAYER,
    MAX_PLAYERS,
    NOBODY,
    Flag,
    Flags,
    Float64s,
    Int8,
    Int8s,
    Int32,
    Ints,
    StateStruct,
    as_index,
    as_int,
    inlined,
)

LANES = 4
COLOURS = 4
NO_COLOUR = -1
LINE_UPS = np.array(list(permutations(range(COLOURS))), np.int8)
PAIRS = np.array(list(combinations(range(LANES), 2)), np.int8)
LINE_UP_COUNT, PAIR_COUNT = len(LINE_UPS), len(PAIRS)


def line_ups_drawn(ghosts: int) -> Ints:
    """By outcome, a row of LINE_UPS: one that keeps the lanes left out as they are."""
    return np.flatnonzero(np.equal(LINE_UPS, range(LANES))[:, ghosts:].all(axis=1))


_DRAWN = np.array([np.resize(line_ups_drawn(ghosts), LINE_UP_COUNT) for ghosts in range(LANES + 1)])

# Chance events. Under `cover_first`, the last takes the die's place while a figure is bare.
DRAW_LINE_UP, FORCED_GHOST = DRAW_FIRST_PLAYER + 1, DRAW_FIRST_PLAYER + 2

# A roll is the die's outcome plus 1, so that a number is its own value.
NO_ROLL = 0
HIGHEST_NUMBER = 4
GHOST = HIGHEST_NUMBER + 1
DIE = (1, 2, 3, 4, GHOST, GHOST)

# An action is the first of its kind plus a lane or a pair.
MOVE, COVER, SWAP, SWAP_DISKS, FEINT = range(5)
FIRST_ACTION = (0, 4, 8, 14, 20)
ACTIONS = 26
_KIND = (np.searchsorted(FIRST_ACTION, range(ACTIONS), side="right") - 1).astype(np.uint8)
_OPERAND = (np.arange(ACTIONS) - np.take(FIRST_ACTION, _KIND)).astype(np.uint8)

LOG_LENGTH = MAX_PLAYERS


class StairsState(StateStruct):
    top: Int8
    ghosts: Int8  # the lanes from here on are left out: each holds a neutral at the top
    cover_first: Flag
    disk_swap: Flag
    play_on: Flag
    secret_swaps: Flag
    open_handed: Annotated[Flags, MAX_PLAYERS]  # for studies: seats whose feints are seen by all
    steps: Annotated[Int8s, LANES]
    covered: Annotated[Flags, LANES]
    figures: Annotated[Int8s, LANES]  # colour by lane; NO_COLOUR before the line-up
    disks: Annotated[Int8s, MAX_PLAYERS]  # colour by seat
    places: Annotated[Int8s, MAX_PLAYERS]  # by seat, from 1; 0 while it plays
    roll: Int8
    logged: Int32  # the log is a ring: entry n lies at n % LOG_LENGTH
    log_seat: Annotated[Int8s, LOG_LENGTH]
    log_action: Annotated[Int8s, LOG_LENGTH]
    log_roll: Annotated[Int8s, LOG_LENGTH]
    log_colour: Annotated[Int8s, LOG_LENGTH]  # of a figure that was covered
    beliefs: Annotated[Float64s, MAX_PLAYERS, LINE_UP_COUNT]


@inlined
def kind_of(action: int) -> int:
    return as_int(_KIND[as_index(action)])


@inlined
def operand_of(action: int) -> int:
    """The action's lane or pair."""
    return as_int(_OPERAND[as_index(action)])


@inlined
def pair_of(pair: int) -> tuple[int, int]:
    return as_int(PAIRS[pair, 0]), as_int(PAIRS[pair, 1])


@inlined
def line_up_drawn(state: StairsState, outcome: int) -> int:
    return as_int(_DRAWN[as_index(state.ghosts), as_index(outcome)])


@inlined
def is_roll(event: int) -> bool:
    return (event == DICE) | (event == FORCED_GHOST)


@inlined
def is_lined_up(state: StairsState) -> bool:
    return bool(state.figures[0] != NO_COLOUR)


@inlined
def in_play(state: StairsState, lane: int) -> bool:
    return bool(state.steps[lane] < state.top)


@inlined
def is_neutral(state: StairsState, colour: int) -> bool:
    return bool(colour >= state.players)


@inlined
def is_shown(state: StairsState, lane: int) -> bool:
    """Whether everyone can see the colour in this lane."""
    return is_lined_up(state) & ((not state.covered[lane]) | (not in_play(state, lane)))


@inlined
def owner_of(state: StairsState, colour: int) -> int:
    for seat in range(state.players):
        if state.disks[seat] == colour:
            return seat
    return NOBODY


@inlined
def sees_through(state: StairsState, viewer: int, actor: int) -> bool:
    """Whether `viewer` can tell this seat's swaps from its feints."""
    return bool(not state.secret_swaps or viewer == actor or state.open_handed[actor])
