"""The pieces, the numbering, and the state of one game."""

from itertools import combinations, permutations

import numpy as np

from ghostgames_env.simulation.jit.compiler import as_index, as_int, inlined
from ghostgames_env.simulation.state_struct import (
    DRAW_FIRST_PLAYER,
    FLAGS,
    MAX_PLAYERS,
    NOBODY,
    record_type,
)
from ghostgames_env.utils.types import Struct

LANES = 4
COLOURS = 4
NO_COLOUR = -1
LINE_UPS = np.array(list(permutations(range(COLOURS))), np.int8)
PAIRS = np.array(list(combinations(range(LANES), 2)), np.int8)
LINE_UP_COUNT, PAIR_COUNT = len(LINE_UPS), len(PAIRS)

DRAW_LINE_UP = DRAW_FIRST_PLAYER + 1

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

STATE = record_type(
    ("top", np.int8),
    ("disk_swap", np.bool_),
    ("play_on", np.bool_),
    ("secret_swaps", np.bool_),
    ("open_handed", FLAGS, (MAX_PLAYERS,)),  # for studies: seats whose feints are seen by all
    ("steps", np.int8, (LANES,)),
    ("covered", FLAGS, (LANES,)),
    ("figures", np.int8, (LANES,)),  # colour by lane; NO_COLOUR before the line-up
    ("disks", np.int8, (MAX_PLAYERS,)),  # colour by seat
    ("places", np.int8, (MAX_PLAYERS,)),  # by seat, from 1; 0 while it plays
    ("roll", np.int8),
    ("logged", np.int32),  # the log is a ring: entry n lies at n % LOG_LENGTH
    ("log_seat", np.int8, (LOG_LENGTH,)),
    ("log_action", np.int8, (LOG_LENGTH,)),
    ("log_roll", np.int8, (LOG_LENGTH,)),
    ("log_colour", np.int8, (LOG_LENGTH,)),  # of a figure that was covered
    ("beliefs", np.float64, (MAX_PLAYERS, LINE_UP_COUNT)),
)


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
def is_lined_up(state: Struct) -> bool:
    return bool(state.figures[0] != NO_COLOUR)


@inlined
def in_play(state: Struct, lane: int) -> bool:
    return bool(state.steps[lane] < state.top)


@inlined
def is_neutral(state: Struct, colour: int) -> bool:
    return bool(colour >= state.players)


@inlined
def is_shown(state: Struct, lane: int) -> bool:
    """Whether everyone can see the colour in this lane."""
    return is_lined_up(state) & ((not state.covered[lane]) | (not in_play(state, lane)))


@inlined
def owner_of(state: Struct, colour: int) -> int:
    for seat in range(state.players):
        if state.disks[seat] == colour:
            return seat
    return NOBODY


@inlined
def sees_through(state: Struct, viewer: int, actor: int) -> bool:
    """Whether `viewer` can tell this seat's swaps from its feints."""
    return bool(not state.secret_swaps or viewer == actor or state.open_handed[actor])
