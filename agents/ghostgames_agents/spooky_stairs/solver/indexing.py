"""Numbers for perfect-recall positions, as seen by one seat: the index of a table of values.

A *cell* is the four lanes' steps. Within it, a position is which figures are covered, whose turn
it is, and whose figure stands in which lane. Colours do not count: a figure is its owner's.
"""

from itertools import permutations
from math import comb
from typing import NamedTuple

import numpy as np

from ghostgames_env import TERMINAL
from ghostgames_env.games.spooky_stairs.board import (
    COLOURS,
    LANES,
    LINE_UP_COUNT,
    NO_ROLL,
    StairsState,
    in_play,
    is_neutral,
    owner_of,
)
from ghostgames_env.games.spooky_stairs.rules import await_roll, return_for_place
from ghostgames_env.simulation.jit.bits import has_bit
from ghostgames_env.simulation.jit.compiler import as_int, compiled, inlined
from ghostgames_env.simulation.state_struct import MAX_PLAYERS, NOBODY, offset_from
from ghostgames_env.utils.types import Doubles

# The seat whose values a table holds, in the states that fill it.
HERO = 0
NO_TURN_LIMIT = np.iinfo(np.int32).max
_OWNER_BITS = 2


class Space(NamedTuple):
    players: int
    steps: int
    # Lanes in order of their steps: up to 24 times fewer cells, for play that ignores lane numbers.
    sorted_lanes: bool
    # 1 for perfect two-player play, where every position can be seen from its mover.
    movers: int


def _arrangements() -> tuple[np.ndarray, np.ndarray]:
    """By players: the line-ups that differ in more than neutrals, and their numbers by owners."""
    line_ups = np.zeros((MAX_PLAYERS + 1, LINE_UP_COUNT, LANES), np.int8)
    numbers = np.zeros((MAX_PLAYERS + 1, COLOURS**LANES), np.int8)
    for players in range(2, MAX_PLAYERS + 1):
        distinct = {
            sum(min(c, players) << _OWNER_BITS * lane for lane, c in enumerate(line_up)): line_up
            for line_up in permutations(range(COLOURS))
        }
        line_ups[players, : len(distinct)] = list(distinct.values())
        numbers[players, list(distinct)] = range(len(distinct))
    return line_ups, numbers


_LINE_UPS, _NUMBERS = _arrangements()
_CHOOSE = np.array([[comb(n, k) for k in range(LANES + 1)] for n in range(128)])


def cell_count(space: Space) -> int:
    return comb(space.steps + LANES - 1, LANES) if space.sorted_lanes else space.steps**LANES


@inlined
def arrangement_count(space: Space) -> int:
    return LINE_UP_COUNT // 2 if space.players == 2 else LINE_UP_COUNT


@inlined
def group_size(space: Space) -> int:
    """Positions with the same cell and covers. Swaps lead round in circles within a group."""
    return space.movers * arrangement_count(space)


@inlined
def groups_per_cell(space: Space) -> int:
    return 1 << space.players


def position_count(space: Space) -> int:
    return cell_count(space) * groups_per_cell(space) * group_size(space)


@inlined
def _piece(state: StairsState, viewer: int, lane: int) -> int:
    """Its step, owner and cover, packed so that pieces sort by step."""
    owner = owner_of(state, as_int(state.figures[lane]))
    code = state.players if owner == NOBODY else offset_from(state, viewer, owner)
    return as_int((state.steps[lane] * COLOURS + code) * 2 + state.covered[lane])


@compiled
def locate(state: StairsState, viewer: int, space: Space) -> int:
    """Moves and covers lead only to higher groups, so a table can be filled from the end."""
    a, b = _piece(state, viewer, 0), _piece(state, viewer, 1)
    c, d = _piece(state, viewer, 2), _piece(state, viewer, 3)
    if space.sorted_lanes:
        a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
        a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
        b, c = min(b, c), max(b, c)
    cell = covers = owners = 0
    for lane, piece in enumerate((a, b, c, d)):
        step, code, covered = piece // (2 * COLOURS), piece // 2 % COLOURS, piece % 2
        cell = (
            cell + _CHOOSE[step + lane, lane + 1]
            if space.sorted_lanes
            else cell * space.steps + step
        )
        owners |= code << _OWNER_BITS * lane
        if code < space.players:
            covers |= covered << code
    within = offset_from(state, viewer, state.mover) * arrangement_count(space)
    group = cell * groups_per_cell(space) + covers
    return as_int(group * group_size(space) + within + _NUMBERS[space.players, owners])


@compiled
def set_cell(state: StairsState, cell: int, space: Space) -> None:
    for lane in range(LANES - 1, -1, -1):
        if space.sorted_lanes:
            step = 0
            while _CHOOSE[step + 1 + lane, lane + 1] <= cell:
                step += 1
            cell -= _CHOOSE[step + lane, lane + 1]
        else:
            cell, step = divmod(cell, space.steps)
        state.steps[lane] = step


@compiled
def set_position(state: StairsState, covers: int, within: int, space: Space) -> bool:
    """Within the cell already set, before the roll. False unless the hero and the mover play on."""
    state.mover, arrangement = divmod(within, arrangement_count(space))
    for lane in range(LANES):
        colour = _LINE_UPS[space.players, arrangement, lane]
        state.figures[lane] = colour
        state.covered[lane] = is_neutral(state, colour) or has_bit(covers, colour)
    finished = set_places(state)
    state.roll = NO_ROLL
    state.turns, state.max_turns = 0, NO_TURN_LIMIT
    await_roll(state)
    over = finished >= (state.players - 1 if state.play_on else 1)
    return not (over or state.places[HERO] or state.places[state.mover])


@compiled
def set_places(state: StairsState) -> int:
    """Place the seats at the top in any order, which cannot matter to those still playing."""
    finished = 0
    for lane in range(LANES):
        owner = owner_of(state, as_int(state.figures[lane]))
        if owner != NOBODY:
            finished += not in_play(state, lane)
            state.places[owner] = 0 if in_play(state, lane) else finished
    return finished


@inlined
def viewer_of(state: StairsState, hero: int, space: Space) -> int:
    return as_int(state.mover) if space.movers == 1 else hero


@compiled
def value_of(state: StairsState, hero: int, space: Space, values: Doubles) -> float:
    """The hero's expected return, at the end or before a roll."""
    if state.player == TERMINAL:
        return float(state.returns[hero])
    if state.places[hero]:
        return return_for_place(state, state.places[hero])
    viewer = viewer_of(state, hero, space)
    value = values[locate(state, viewer, space)]
    return float(value if viewer == hero else -value)
