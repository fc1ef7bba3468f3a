"""Which single moves are legal.

Everything here is in terms of the mover's own progress. A spin cannot change the rivals'
blockades, nor the stars that matter to it, so plans are tried on the mover's four discs alone.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from ghostgames_env.engine import (
    MAX_PLAYERS,
    as_index,
    as_int,
    bit,
    bit_if,
    compiled,
    has_bit,
    inlined,
)
from ghostgames_env.games.casper.board import (
    DISCS,
    ENTRY_AMOUNT,
    ENTRY_STAR,
    HIGHEST_NUMBER,
    HOME,
    OWN_STAR,
    SIDES,
    START,
    CasperState,
    is_star,
    on_track,
    sides_between,
    square_of,
)

Discs: TypeAlias = tuple[int, int, int, int]
# For each disc, the set of amounts that it can move by.
Reach: TypeAlias = tuple[int, int, int, int]
NO_DISCS, ALL_DISCS = 0, (1 << DISCS) - 1
_LONGEST_MOVE = DISCS * HIGHEST_NUMBER
_PAST_HOME = HOME + 1


class Rivals(NamedTuple):
    """Sets of track squares, one bit for each."""

    occupied: int
    blockades: int
    stars_with_one: int
    stars_with_two: int


def _square_set(squares: list[int]) -> int:
    bits = sum(1 << square for square in squares if on_track(square))
    return int(np.uint64(bits).astype(np.int64))


_STARS = _square_set([square for square in range(OWN_STAR + 1) if is_star(square)])
# [sides from the mover, progress - START]: the set of just that disc's square. It runs on past
# Home, where a plan may lead in a state that was rebuilt from a made-up observation.
_SQUARE_SETS = np.array(
    [
        [
            _square_set([square_of(side, progress)] if on_track(progress) else [])
            for progress in range(START, HOME + _LONGEST_MOVE + 1)
        ]
        for side in range(SIDES)
    ]
)


@inlined
def only(progress: int, side: int) -> int:
    """The set of a disc's square, which is empty off the track."""
    return as_int(_SQUARE_SETS[side, as_index(progress - START)])


@inlined
def _ahead_of(progress: int, squares: int) -> int:
    """The amounts that lead from `progress` to these squares."""
    return as_int(np.uint64(squares) >> np.uint64(progress)) if on_track(progress) else 0


@inlined
def _short_of(amounts: int) -> int:
    """All amounts below the lowest of these."""
    return (amounts & -amounts) - 1


@inlined
def discs_of(state: CasperState, seat: int) -> Discs:
    own = state.discs[as_index(seat)]
    return as_int(own[0]), as_int(own[1]), as_int(own[2]), as_int(own[3])


@inlined
def rivals_of(state: CasperState, seat: int) -> Rivals:
    """Seats that nobody takes have their discs in start, and a fixed loop is faster."""
    blockades = occupied = shared = 0
    for offset in range(1, MAX_PLAYERS):
        rival = (seat + offset) & (MAX_PLAYERS - 1)
        side = sides_between(state.sides[as_index(seat)], state.sides[rival])
        held = 0
        for disc in range(DISCS):
            square = only(state.discs[rival, disc], side)
            blockades |= held & square
            held |= square
        shared |= occupied & held
        occupied |= held
    return Rivals(occupied, blockades, occupied & _STARS, shared)


@inlined
def destination(progress: int, amount: int) -> int:
    return ENTRY_STAR if progress == START else progress + amount


@inlined
def after_move(discs: Discs, disc: int, amount: int) -> Discs:
    return (
        destination(discs[0], amount) if disc == 0 else discs[0],
        destination(discs[1], amount) if disc == 1 else discs[1],
        destination(discs[2], amount) if disc == 2 else discs[2],
        destination(discs[3], amount) if disc == 3 else discs[3],
    )


@inlined
def _own_blockades(discs: Discs) -> tuple[int, int]:
    """Where the at most two blockades stand; _PAST_HOME for one that is not there."""
    a, b, c, d = discs
    with_a = a if (a == b) | (a == c) | (a == d) else START
    without_a = b if (b == c) | (b == d) else c if c == d else START
    return (
        with_a if START < with_a < HOME else _PAST_HOME,
        without_a if START < without_a < HOME else _PAST_HOME,
    )


@inlined
def _amounts_from(origin: int, own: tuple[int, int], blockades: int, full_stars: int) -> int:
    stop = min(own[0] if own[0] > origin else _PAST_HOME, own[1] if own[1] > origin else _PAST_HOME)
    if origin == START:
        is_blockaded = (stop == ENTRY_STAR) | has_bit(blockades, ENTRY_STAR)
        return 0 if is_blockaded else bit(ENTRY_AMOUNT)
    stops = _ahead_of(origin, blockades) | bit(min(stop - origin, _LONGEST_MOVE + 1))
    return _short_of(stops) & ~_ahead_of(origin, full_stars)


@compiled
def reach_of(discs: Discs, rivals: Rivals) -> Reach:
    a, b, c, d = discs
    own = _own_blockades(discs)
    own_squares = only(a, 0) | only(b, 0) | only(c, 0) | only(d, 0)
    full_stars = rivals.stars_with_two | (rivals.stars_with_one & own_squares)
    return (
        _amounts_from(a, own, rivals.blockades, full_stars),
        _amounts_from(b, own, rivals.blockades, full_stars),
        _amounts_from(c, own, rivals.blockades, full_stars),
        _amounts_from(d, own, rivals.blockades, full_stars),
    )


@inlined
def movable(reach: Reach, amount: int) -> int:
    """The set of discs that can move by `amount`."""
    found = 0
    for disc in range(DISCS):
        found |= bit_if(has_bit(reach[disc], amount), disc)
    return found


@inlined
def in_start(discs: Discs) -> int:
    found = 0
    for disc in range(DISCS):
        found |= bit_if(discs[disc] == START, disc)
    return found


@inlined
def with_room_for(discs: Discs, amount: int) -> int:
    """The set of discs on the board that are at least `amount` from Home."""
    found = 0
    for disc in range(DISCS):
        found |= bit_if((discs[disc] != START) & (discs[disc] + amount <= HOME), disc)
    return found
