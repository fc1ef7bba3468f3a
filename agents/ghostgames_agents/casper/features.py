"""A position between spins as a sparse vector, with sides counted from the seat to spin next.

Shipped and stored value networks rest on this numbering, so it must not change.
"""

import numpy as np

from ghostgames_agents.casper.belief import PLACES
from ghostgames_agents.casper.search import REACH
from ghostgames_env.games.casper.board import (
    DISCS,
    ENTRY_AMOUNT,
    ENTRY_STAR,
    HOME,
    OWN_STAR,
    PENALTY_DOUBLES,
    SIDES,
    START,
    CasperState,
    is_star,
    on_track,
    sides_between,
    square_of,
)
from ghostgames_env.games.casper.moves import discs_of, with_room_for
from ghostgames_env.simulation.jit.bits import bit_if, has_bit, lowest_bit
from ghostgames_env.simulation.jit.compiler import as_index, compiled, inlined
from ghostgames_env.simulation.jit.structs import struct_dtype
from ghostgames_env.utils.types import Struct

# Each plane has one feature for each side and progress.
PLANES = 4
STANDS, HAS_COMPANY, AT_RISK, HINDERED = range(PLANES)
ATTACKS = PLANES * SIDES * PLACES  # one for each side
DOUBLES = ATTACKS + SIDES  # one for each count of doubles so far in this turn
FEATURES = DOUBLES + PENALTY_DOUBLES
# A network for limited sight also reads these. The first two go by the progress of a seat's discs.
UNSEEN_THREAT = FEATURES
UNSEEN_PREY = UNSEEN_THREAT + OWN_STAR + 1
UNSEEN = UNSEEN_PREY + OWN_STAR + 1  # how many discs, for each side
PRIZE = UNSEEN + SIDES  # what the spin's landings are expected to capture
SIGHT, SIGHTS = PRIZE + 1, (0, 2, 5, 12)  # one for each range that ends there, and one beyond
FOG_FEATURES = SIGHT + len(SIGHTS) + 1
# A disc either has company or is at risk, which leaves room for all the others.
MOST_LISTED = PLANES * SIDES * DISCS + SIDES + 1
# A blockade further ahead than this is no longer in the way.
_HINDRANCE_RANGE = 16

# The features that are not 0.
LISTING = struct_dtype(
    [
        ("count", np.int32),
        ("features", np.int32, (MOST_LISTED,)),
        ("values", np.float32, (MOST_LISTED,)),
        ("attacks", np.float32, (SIDES,)),
    ]
)


def _gap(progress: int, side: int, ahead: int) -> int | None:
    """The squares from one disc to another, `side` sides on, if that is on the first one's way."""
    if side == 0:
        return ahead - progress if progress < ahead < HOME else None
    target = square_of(side, ahead)
    return target - progress if on_track(ahead) and progress < target <= OWN_STAR else None


def _threat(side: int, chaser: int, victim: int) -> float:
    gap = _gap(chaser, side, victim)
    if gap is None or side == 0:
        return 0
    if chaser == START:
        return float(REACH[ENTRY_AMOUNT]) * (chaser + gap == ENTRY_STAR)
    return 0 if is_star(victim) else float(REACH[gap])


def _hindrance(side: int, progress: int, blockade: int) -> float:
    gap = _gap(progress, side, blockade)
    return 0 if gap is None else max(1 - (gap - 1) / _HINDRANCE_RANGE, 0)


# [sides from the first disc to the second, its progress - START, the second's progress - START]
_PROGRESS = range(START, HOME + 1)
THREAT, _HINDRANCE = (
    np.array(
        [[[rule(side, a, b) for b in _PROGRESS] for a in _PROGRESS] for side in range(SIDES)],
        np.float32,
    )
    for rule in (_threat, _hindrance)
)


@inlined
def feature_of(plane: int, side: int, progress: int) -> int:
    return (plane * SIDES + side) * PLACES + progress - START


@inlined
def side_of(state: CasperState, seat: int) -> int:
    return _sides_apart(state, state.mover, seat)


@inlined
def _sides_apart(state: CasperState, seat: int, other: int) -> int:
    return sides_between(state.sides[as_index(seat)], state.sides[as_index(other)])


@inlined
def _place_of(state: CasperState, seat: int, disc: int) -> int:
    return as_index(state.discs[as_index(seat), as_index(disc)] - START)


@inlined
def add_feature(listing: Struct, count: int, feature: int, value: float) -> int:
    """Returns the new count."""
    listing.features[as_index(count)] = feature
    listing.values[as_index(count)] = value
    return count + (value != 0)


@inlined
def _sharing_a_place(state: CasperState) -> tuple[int, int, int]:
    """Sets of discs, numbered by seat and disc.

    They are the first in each shared place, those of them that form a blockade, and the rest.
    """
    firsts = rest = on_board = 0
    for seat in range(state.players):
        a, b, c, d = discs = discs_of(state, seat)
        with_later = bit_if((a == b) | (a == c) | (a == d), 0) | bit_if((b == c) | (b == d), 1)
        with_earlier = bit_if(a == b, 1) | bit_if((a == c) | (b == c), 2)
        firsts |= (with_later | bit_if(c == d, 2)) << (seat * DISCS)
        rest |= (with_earlier | bit_if((a == d) | (b == d) | (c == d), 3)) << (seat * DISCS)
        on_board |= with_room_for(discs, 1) << (seat * DISCS)
    return firsts & ~rest, firsts & ~rest & on_board, rest


@inlined
def _risk(state: CasperState, seat: int, place: int, repeats: int, listing: Struct) -> float:
    """Roughly, the chance that a lone disc is captured by the rivals' next spins."""
    risk = np.float32(0)
    for rival in range(state.players):
        if rival != seat:
            apart, threat = _sides_apart(state, rival, seat), np.float32(0)
            for disc in range(DISCS):
                chance = THREAT[apart, _place_of(state, rival, disc), place]
                threat += np.float32(0) if has_bit(repeats, rival * DISCS + disc) else chance
            listing.attacks[side_of(state, rival)] += threat
            risk += threat
    return min(float(risk), 1.0)


@inlined
def _hindered(state: CasperState, seat: int, place: int, blockades: int) -> float:
    worst = np.float32(0)
    while blockades:
        number = as_index(lowest_bit(blockades))
        blockades ^= 1 << number
        owner, disc = number // DISCS, number % DISCS
        apart = _sides_apart(state, seat, owner)
        worst = max(worst, _HINDRANCE[apart, place, _place_of(state, owner, disc)])
    return float(worst)


@compiled
def list_features(state: CasperState, unseen: int, listing: Struct) -> None:
    """The `unseen` discs only stand somewhere: they neither threaten, nor are at risk."""
    count = 0
    for side in range(SIDES):
        listing.attacks[side] = 0
    firsts, blockades, repeats = _sharing_a_place(state)
    repeats |= unseen
    for seat in range(state.players):
        side = side_of(state, seat)
        for disc in range(DISCS):
            place, number = _place_of(state, seat, disc), seat * DISCS + disc
            progress = START + place
            count = add_feature(listing, count, feature_of(STANDS, side, progress), 1.0)
            if has_bit(repeats, number):
                continue
            if has_bit(firsts, number):
                count = add_feature(listing, count, feature_of(HAS_COMPANY, side, progress), 1.0)
            elif on_track(progress):
                risk = _risk(state, seat, place, repeats, listing)
                count = add_feature(listing, count, feature_of(AT_RISK, side, progress), risk)
            if blockades:
                hindered = _hindered(state, seat, place, blockades)
                count = add_feature(listing, count, feature_of(HINDERED, side, progress), hindered)
    for side in range(SIDES):
        count = add_feature(listing, count, ATTACKS + side, float(listing.attacks[side]))
    listing.count = add_feature(listing, count, DOUBLES + state.doubles, 1.0)
