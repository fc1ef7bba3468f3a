"""What a seat sees. The layout is frozen with v0; docs/casper.md explains each block."""

import numpy as np

from ghostgames_env.engine import (
    NOBODY,
    Floats,
    Layout,
    as_index,
    as_int,
    compiled,
    copy_into,
    has_bit,
    has_turn,
    inlined,
    local_zeros,
    seat_after,
)
from ghostgames_env.games.casper.board import (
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
    CasperState,
    is_star,
    on_track,
    sides_between,
    square_of,
)
from ghostgames_env.games.casper.moves import Discs, discs_of

ZONES = 6
IN_START, ON_WHITE, ON_STAR, ON_HOME_PATH, AT_HOME, UNSEEN = range(ZONES)
PROGRESS_SCALE = HOME - START
MOVES_SCALE = DISCS
DOUBLES_SCALE = PENALTY_DOUBLES - 1
# `nearby` repeats what `progress` holds, but a plain network learns captures far sooner from it.
REACH = 2 * HIGHEST_NUMBER
WINDOW = 2 * REACH + 1
_DISCS_PER_SQUARE = 2
STRETCH = 8
LABEL_SHAPE = (SIDES - 1) * DISCS, OWN_STAR // STRETCH + 3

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


_PROGRESS = range(START, HOME + 1)
_ZONE_BY_PROGRESS = np.array([zone_of(progress) for progress in _PROGRESS], np.uint8)
_SHARE_BY_PROGRESS = np.array([(p - START) / PROGRESS_SCALE for p in _PROGRESS], np.float32)

# For `nearby`, the rivals' discs are laid on a strip: the track, with its two ends repeated, so
# that each window is one slice. Then come an empty window, and a place for discs off the track.
_EMPTY_WINDOW = REACH + TRACK_LENGTH + REACH
_OFF_THE_STRIP = _EMPTY_WINDOW + WINDOW
_STRIP_LENGTH = _OFF_THE_STRIP + 1
_WINDOW_BY_PROGRESS = np.array([p if on_track(p) else _EMPTY_WINDOW for p in _PROGRESS], np.uint8)
_PLACE_ON_STRIP = np.array(
    [
        [REACH + square_of(side, p) if on_track(p) else _OFF_THE_STRIP for p in _PROGRESS]
        for side in range(SIDES)
    ],
    np.uint8,
)
_PER_SPIN = np.float32(1 / MAX_SPINS_COUNTED)
_DISC_WEIGHT = np.float32(1 / _DISCS_PER_SQUARE)


@inlined
def _sight_of(state: CasperState, viewer: int) -> int:
    return as_int(state.sight[0 if viewer == NOBODY else viewer])


@compiled
def sees_disc(state: CasperState, viewer: int, seat: int, disc: int) -> bool:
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
def sees_spin(state: CasperState, viewer: int) -> bool:
    return bool(_sight_of(state, viewer) == FULL_SIGHT or viewer == state.mover)


@inlined
def _write_disc(index: int, progress: int, out: Floats) -> None:
    out[PROGRESS + index] = _SHARE_BY_PROGRESS[as_index(progress - START)]
    out[ZONE + index * ZONES + _ZONE_BY_PROGRESS[as_index(progress - START)]] = 1


@inlined
def _write_rival(side: int, disc: int, progress: int, strip: Floats, out: Floats) -> None:
    _write_disc(side * DISCS + disc, progress, out)
    strip[_PLACE_ON_STRIP[side, as_index(progress - START)]] += _DISC_WEIGHT


@inlined
def _write_nearby(own: Discs, strip: Floats, out: Floats) -> None:
    copy_into(strip, 0, strip, TRACK_LENGTH, REACH)
    copy_into(strip, REACH + TRACK_LENGTH, strip, REACH, REACH)
    for disc in range(DISCS):
        window = _WINDOW_BY_PROGRESS[as_index(own[disc] - START)]
        copy_into(out, NEARBY + disc * WINDOW, strip, as_int(window), WINDOW)


@compiled
def _write(state: CasperState, viewer: int, x_ray: bool, out: Floats) -> None:
    viewer = as_index(viewer)
    sees_all = x_ray or _sight_of(state, viewer) == FULL_SIGHT
    own, strip = discs_of(state, viewer), local_zeros(_STRIP_LENGTH)
    for disc in range(DISCS):
        _write_disc(disc, own[disc], out)
    for offset in range(1, state.players):
        seat = as_index(seat_after(state, viewer, offset))
        side = sides_between(state.sides[viewer], state.sides[seat])
        theirs = discs_of(state, seat)
        if sees_all:
            for disc in range(DISCS):
                _write_rival(side, disc, theirs[disc], strip, out)
        else:
            for disc in range(DISCS):
                if sees_disc(state, viewer, seat, disc):
                    _write_rival(side, disc, theirs[disc], strip, out)
                else:
                    out[ZONE + (side * DISCS + disc) * ZONES + UNSEEN] = 1
        out[SPINS_SINCE - 1 + side] = np.float32(state.spins_since[viewer, seat]) * _PER_SPIN
    if has_turn(state):
        out[TURN + sides_between(state.sides[viewer], state.sides[state.mover])] = 1
    if x_ray or sees_spin(state, viewer):
        _write_spin(state, out)
    _write_nearby(own, strip, out)


@inlined
def _write_spin(state: CasperState, out: Floats) -> None:
    if state.lower:
        out[SPIN + as_index(state.lower - 1)] = 1
        out[SPIN + HIGHEST_NUMBER + as_index(state.higher - 1)] = 1
    for kind in range(SPIN_KINDS):
        out[MOVES_LEFT + kind] = np.float32(state.moves_left[kind]) / np.float32(MOVES_SCALE)
    for disc in range(DISCS):
        out[MOVED + disc] = has_bit(state.moved, disc)
    out[ENTRY_DUE] = state.entry_due
    out[BONUSES] = state.bonuses / MAX_BONUSES
    out[DOUBLES] = state.doubles / DOUBLES_SCALE


@inlined
def observe(state: CasperState, seat: int, out: Floats) -> None:
    _write(state, seat, False, out)


@inlined
def truth(state: CasperState, out: Floats) -> None:
    """Seat 0's view with nothing hidden."""
    _write(state, 0, True, out)


@inlined
def stretch_of(progress: int) -> int:
    """0 in start, then one for each eight squares, and the last for the home path and Home."""
    return (min(progress, OWN_STAR + 1) + STRETCH) // STRETCH


@compiled
def labels(state: CasperState, seat: int, out: Floats) -> None:
    """The stretch of each rival's discs, by its side. Those of an empty side are in start."""
    for side in range(1, SIDES):
        for disc in range(DISCS):
            progress = START
            for rival in range(state.players):
                if sides_between(state.sides[seat], state.sides[rival]) == side:
                    progress = state.discs[rival, disc]
            out[(side - 1) * DISCS + disc, stretch_of(progress)] = 1
