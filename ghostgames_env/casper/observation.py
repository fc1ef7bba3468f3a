"""What a seat sees. The layout is frozen with v0; docs/casper.md explains each block."""

import numpy as np

from ghostgames_env.casper.board import (
    DISCS,
    FULL_SIGHT,
    HIGHEST_NUMBER,
    HOME,
    MAX_BONUSES,
    MAX_SPINS_COUNTED,
    OWN_STAR,
    PENALTY_DOUBLES,
    SIDES,
    SPIN_KINDS,
    START,
    TRACK_LENGTH,
    is_star,
    on_track,
    sides_between,
    square_of,
)
from ghostgames_env.core.arrays import Floats, Record
from ghostgames_env.core.bits import has_bit
from ghostgames_env.core.jit import as_int, compiled, inlined
from ghostgames_env.core.layout import Layout
from ghostgames_env.core.record import NOBODY, has_turn

ZONES = 6
IN_START, ON_WHITE, ON_STAR, ON_HOME_PATH, AT_HOME, UNSEEN = range(ZONES)
PROGRESS_SCALE = HOME - START
MOVES_SCALE = DISCS
DOUBLES_SCALE = PENALTY_DOUBLES - 1
# `nearby` repeats what `progress` holds, but a plain network learns captures far sooner from it.
REACH = 2 * HIGHEST_NUMBER
WINDOW = 2 * REACH + 1
_DISCS_PER_SQUARE = 2

LAYOUT = Layout()
PROGRESS = LAYOUT.add("progress", SIDES, DISCS)
ZONE = LAYOUT.add("zone", SIDES, DISCS, ZONES)
NEARBY = LAYOUT.add("nearby", DISCS, WINDOW)
SPIN = LAYOUT.add("spin", 2, HIGHEST_NUMBER)
MOVES_LEFT = LAYOUT.add("moves_left", SPIN_KINDS)
MOVED = LAYOUT.add("moved", DISCS)
ENTRY_DUE = LAYOUT.add("entry_due", 1)
BONUSES = LAYOUT.add("bonuses", 1)
DOUBLES = LAYOUT.add("doubles", 1)
TURN = LAYOUT.add("turn", SIDES)
SPINS_SINCE = LAYOUT.add("spins_since", SIDES - 1)


@inlined
def zone_of(progress: int) -> int:
    if progress == START:
        return IN_START
    if progress == HOME:
        return AT_HOME
    if progress > OWN_STAR:
        return ON_HOME_PATH
    return ON_STAR if is_star(progress) else ON_WHITE


_ZONE_BY_PROGRESS = np.array([zone_of(progress) for progress in range(START, HOME + 1)], np.int8)


@inlined
def _sight_of(state: Record, viewer: int) -> int:
    return as_int(state.sight[0 if viewer == NOBODY else viewer])


@compiled
def sees_disc(state: Record, viewer: int, seat: int, disc: int) -> bool:
    """A `viewer` of NOBODY is a spectator, who has no discs to see by."""
    progress = as_int(state.discs[seat, disc])
    if _sight_of(state, viewer) == FULL_SIGHT or seat == viewer or zone_of(progress) != ON_WHITE:
        return True
    square = square_of(as_int(state.sides[seat]), progress)
    for other in range(DISCS):
        if other != disc and state.discs[seat, other] == progress:
            return True
        if viewer != NOBODY and on_track(state.discs[viewer, other]):
            gap = abs(square - square_of(state.sides[viewer], state.discs[viewer, other]))
            if min(gap, TRACK_LENGTH - gap) <= _sight_of(state, viewer):
                return True
    return False


@inlined
def sees_spin(state: Record, viewer: int) -> bool:
    return bool(_sight_of(state, viewer) == FULL_SIGHT or viewer == state.mover)


@compiled
def _write(state: Record, viewer: int, x_ray: bool, out: Floats) -> None:
    sees_all = x_ray or _sight_of(state, viewer) == FULL_SIGHT
    for seat in range(state.players):
        side = sides_between(state.sides[viewer], state.sides[seat])
        for disc in range(DISCS):
            index = side * DISCS + disc
            if not (sees_all or sees_disc(state, viewer, seat, disc)):
                out[ZONE + index * ZONES + UNSEEN] = 1
                continue
            progress = state.discs[seat, disc]
            out[PROGRESS + index] = (progress - START) / PROGRESS_SCALE
            out[ZONE + index * ZONES + _ZONE_BY_PROGRESS[progress - START]] = 1
            if seat != viewer and on_track(progress):
                _write_nearby(state, viewer, square_of(side, progress), out)
        if seat == state.mover and has_turn(state):
            out[TURN + side] = 1
        if seat != viewer:
            out[SPINS_SINCE + side - 1] = state.spins_since[viewer, seat] / MAX_SPINS_COUNTED
    if x_ray or sees_spin(state, viewer):
        _write_spin(state, out)


@inlined
def _write_nearby(state: Record, viewer: int, rival_square: int, out: Floats) -> None:
    for disc in range(DISCS):
        progress = state.discs[viewer, disc]
        place = (rival_square - progress + REACH) % TRACK_LENGTH
        is_near = on_track(progress) & (place < WINDOW)
        # Adding 0 is cheaper than a branch that cannot be predicted.
        out[NEARBY + disc * WINDOW + min(place, WINDOW - 1)] += is_near / _DISCS_PER_SQUARE


@inlined
def _write_spin(state: Record, out: Floats) -> None:
    if state.lower:
        out[SPIN + state.lower - 1] = 1
        out[SPIN + HIGHEST_NUMBER + state.higher - 1] = 1
    for kind in range(SPIN_KINDS):
        out[MOVES_LEFT + kind] = state.moves_left[kind] / MOVES_SCALE
    for disc in range(DISCS):
        out[MOVED + disc] = has_bit(state.moved, disc)
    out[ENTRY_DUE] = state.entry_due
    out[BONUSES] = state.bonuses / MAX_BONUSES
    out[DOUBLES] = state.doubles / DOUBLES_SCALE


@inlined
def observe(state: Record, seat: int, out: Floats) -> None:
    _write(state, seat, False, out)


@inlined
def truth(state: Record, out: Floats) -> None:
    """Seat 0's view with nothing hidden."""
    _write(state, 0, True, out)
