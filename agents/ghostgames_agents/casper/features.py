"""A position between spins as a sparse vector, with sides counted from the seat to spin next.

Shipped and stored value networks rest on this numbering, so it must not change.
"""

import numpy as np

from ghostgames_agents.casper.search import REACH
from ghostgames_env.engine import (
    Struct,
    as_int,
    compiled,
    has_bit,
    inlined,
    lowest_bit,
    struct_dtype,
)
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

PLACES = HOME - START + 1
# Each plane has one feature for each side and progress.
PLANES = 4
STANDS, HAS_COMPANY, AT_RISK, HINDERED = range(PLANES)
ATTACKS = PLANES * SIDES * PLACES  # one for each side
DOUBLES = ATTACKS + SIDES  # one for each count of doubles so far in this turn
FEATURES = DOUBLES + PENALTY_DOUBLES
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
_THREAT, _HINDRANCE = (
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
    return sides_between(as_int(state.sides[state.mover]), as_int(state.sides[seat]))


@inlined
def _add(listing: Struct, feature: int, value: float) -> None:
    listing.features[listing.count] = feature
    listing.values[listing.count] = value
    listing.count += value != 0


@inlined
def _sharing_a_place(state: CasperState) -> tuple[int, int]:
    """Sets of discs, numbered by seat and disc: the first in each shared place, and the rest."""
    firsts = rest = 0
    for seat in range(state.players):
        for disc in range(DISCS):
            for earlier in range(disc):
                is_shared = state.discs[seat, earlier] == state.discs[seat, disc]
                firsts |= is_shared << (seat * DISCS + earlier)
                rest |= is_shared << (seat * DISCS + disc)
    return firsts & ~rest, rest


@inlined
def _risk(state: CasperState, seat: int, progress: int, repeats: int, listing: Struct) -> float:
    """Roughly, the chance that a lone disc is captured by the rivals' next spins."""
    risk = np.float32(0)
    for rival in range(state.players):
        if rival != seat:
            apart = sides_between(as_int(state.sides[rival]), as_int(state.sides[seat]))
            threat = np.float32(0)
            for disc in range(DISCS):
                chance = _THREAT[apart, state.discs[rival, disc] - START, progress - START]
                threat += np.float32(0) if has_bit(repeats, rival * DISCS + disc) else chance
            listing.attacks[side_of(state, rival)] += threat
            risk += threat
    return min(float(risk), 1.0)


@inlined
def _hindered(state: CasperState, seat: int, progress: int, blockades: int) -> float:
    worst = np.float32(0)
    while blockades:
        number = lowest_bit(blockades)
        blockades ^= 1 << number
        owner, disc = number // DISCS, number % DISCS
        apart = sides_between(as_int(state.sides[seat]), as_int(state.sides[owner]))
        worst = max(worst, _HINDRANCE[apart, progress - START, state.discs[owner, disc] - START])
    return float(worst)


@compiled
def list_features(state: CasperState, listing: Struct) -> None:
    listing.count = 0
    for side in range(SIDES):
        listing.attacks[side] = 0
    firsts, repeats = _sharing_a_place(state)
    blockades = 0
    for number in range(state.players * DISCS):
        on_board = START < state.discs[number // DISCS, number % DISCS] < HOME
        blockades |= firsts & (on_board << number)
    for seat in range(state.players):
        side = side_of(state, seat)
        for disc in range(DISCS):
            progress, bit = as_int(state.discs[seat, disc]), 1 << (seat * DISCS + disc)
            _add(listing, feature_of(STANDS, side, progress), 1)
            if firsts & bit:
                _add(listing, feature_of(HAS_COMPANY, side, progress), 1)
            elif not repeats & bit and on_track(progress):
                risk = _risk(state, seat, progress, repeats, listing)
                _add(listing, feature_of(AT_RISK, side, progress), risk)
            if not repeats & bit:
                hindered = _hindered(state, seat, progress, blockades)
                _add(listing, feature_of(HINDERED, side, progress), hindered)
    for side in range(SIDES):
        _add(listing, ATTACKS + side, listing.attacks[side])
    _add(listing, DOUBLES + state.doubles, 1)
