"""Which single moves are legal.

Everything here is in terms of the mover's own progress. A spin cannot change the rivals'
blockades, nor the stars that matter to it, so plans are tried on the mover's four discs alone.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from ghostgames_env.casper.board import (
    DISCS,
    ENTRY_AMOUNT,
    ENTRY_STAR,
    HOME,
    OWN_STAR,
    SIDES,
    START,
    is_star,
    on_track,
    sides_between,
    square_of,
)
from ghostgames_env.core.arrays import Record
from ghostgames_env.core.jit import as_int, compiled, inlined

Discs: TypeAlias = tuple[int, int, int, int]
ALL_DISCS = (1 << DISCS) - 1


class Rivals(NamedTuple):
    """Sets of track squares, one bit for each."""

    blockades: int
    stars_with_one: int
    stars_with_two: int


def _square_set(squares: list[int]) -> int:
    bits = sum(1 << square for square in squares if on_track(square))
    return int(np.uint64(bits).astype(np.int64))


_STARS = _square_set([square for square in range(OWN_STAR + 1) if is_star(square)])
# [sides from the mover, progress - START]: the set of just that disc's square.
_SQUARE_SETS = np.array(
    [
        [
            _square_set([square_of(side, progress)] if on_track(progress) else [])
            for progress in range(START, HOME + 1)
        ]
        for side in range(SIDES)
    ]
)


@inlined
def _only(progress: int) -> int:
    return 1 << progress if on_track(progress) else 0


@inlined
def _up_to(progress: int) -> int:
    return (1 << (progress + 1)) - 1 if progress < OWN_STAR else -1


@inlined
def discs_of(state: Record, seat: int) -> Discs:
    own = state.discs[seat]
    return as_int(own[0]), as_int(own[1]), as_int(own[2]), as_int(own[3])


@inlined
def rivals_of(state: Record, seat: int) -> Rivals:
    blockades = occupied = shared = 0
    for rival in range(state.players):
        if rival != seat:
            side = sides_between(state.sides[seat], state.sides[rival])
            held = 0
            for disc in range(DISCS):
                square = _SQUARE_SETS[side, state.discs[rival, disc] - START]
                blockades |= held & square
                held |= square
            shared |= occupied & held
            occupied |= held
    return Rivals(blockades, occupied & _STARS, shared)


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
def _own_blockade_on_way(discs: Discs, origin: int, target: int) -> bool:
    a, b, c, d = discs
    last = min(target, HOME - 1)
    return (
        (((a == b) | (a == c) | (a == d)) & (origin < a) & (a <= last))
        | (((b == c) | (b == d)) & (origin < b) & (b <= last))
        | ((c == d) & (origin < c) & (c <= last))
    )


@inlined
def _star_is_full(discs: Discs, rivals: Rivals, target: int) -> bool:
    a, b, c, d = discs
    holds_own = (a == target) | (b == target) | (c == target) | (d == target)
    full_stars = rivals.stars_with_one if holds_own else rivals.stars_with_two
    return full_stars & _only(target) != 0


@inlined
def _can_move(discs: Discs, rivals: Rivals, origin: int, amount: int) -> bool:
    # `&` and `|` rather than early returns: these tests are cheaper than a mispredicted branch.
    target = destination(origin, amount)
    entering = origin == START
    way = _up_to(target) & ~_up_to(origin)
    blockaded = (rivals.blockades & way != 0) | _own_blockade_on_way(discs, origin, target)
    has_room = amount == ENTRY_AMOUNT if entering else not _star_is_full(discs, rivals, target)
    return (target <= HOME) & (not blockaded) & has_room


@compiled
def movable(discs: Discs, rivals: Rivals, amount: int) -> int:
    """The set of discs that can move by `amount`."""
    found = 0
    for disc in range(DISCS):
        found |= _can_move(discs, rivals, discs[disc], amount) << disc
    return found


@inlined
def in_start(discs: Discs) -> int:
    found = 0
    for disc in range(DISCS):
        found |= (discs[disc] == START) << disc
    return found


@inlined
def with_room_for(discs: Discs, amount: int) -> int:
    """The set of discs on the board that are at least `amount` from Home."""
    found = 0
    for disc in range(DISCS):
        found |= ((discs[disc] != START) & (discs[disc] + amount <= HOME)) << disc
    return found
