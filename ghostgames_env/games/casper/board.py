"""The board, the numbering, and the state of one game."""

from typing import Annotated

import numpy as np

from ghostgames_env.engine import MAX_PLAYERS, Flag, Int8, Int8s, StateStruct, inlined

DISCS = 4
SIDES = 4
SIDE_LENGTH = 17
TRACK_LENGTH = SIDES * SIDE_LENGTH
STAR_OFFSETS = (0, 7, 12)

# A disc's progress. The home path lies between its own star and Home.
START = -1
ENTRY_STAR = 0
OWN_STAR = 63
HOME = 71

HIGHEST_NUMBER = 6
ENTRY_AMOUNT = 5
BONUS_AMOUNT = 20
PENALTY_DOUBLES = 3
MAX_BONUSES = (MAX_PLAYERS - 1) * DISCS
MAX_SPINS_COUNTED = 16
FULL_SIGHT = -1

# An action is DISCS * kind + disc. On doubles of n, the first three kinds are n, 2n and 4n.
LOWER, HIGHER, TOTAL, BONUS = range(4)
SPIN_KINDS = 3
ACTIONS = 4 * DISCS


class CasperState(StateStruct):
    strict_finish: Flag
    sight: Annotated[Int8s, MAX_PLAYERS]  # by seat, so that a study can limit only one
    sides: Annotated[Int8s, MAX_PLAYERS]  # by seat
    discs: Annotated[Int8s, MAX_PLAYERS, DISCS]  # progress, by seat and disc
    lower: Int8  # the spin being played; 0 between spins
    higher: Int8
    moves_left: Annotated[Int8s, SPIN_KINDS]  # how many moves of each kind it still offers
    moved: Int8  # one bit for each disc that has had its share of doubles
    entry_due: Flag  # plain fives, of which none has entered a disc yet
    bonuses: Int8
    doubles: Int8  # in this turn, the spin being played included
    spins_since: Annotated[Int8s, MAX_PLAYERS, MAX_PLAYERS]  # [seat, rival]: since seat decided


_IS_STAR = np.array([square % SIDE_LENGTH in STAR_OFFSETS for square in range(TRACK_LENGTH)])


@inlined
def on_track(progress: int) -> bool:
    return (progress >= ENTRY_STAR) & (progress <= OWN_STAR)


@inlined
def square_of(side: int, progress: int) -> int:
    """The square of a disc on the track."""
    square = SIDE_LENGTH * side + progress
    return square - TRACK_LENGTH if square >= TRACK_LENGTH else square


@inlined
def sides_between(own_side: int, other_side: int) -> int:
    """With this for its side, a rival disc's square is in terms of one's own progress."""
    return (other_side - own_side) & (SIDES - 1)


@inlined
def is_star(square: int) -> bool:
    """All sides look alike, so this also takes the progress of a disc on the track."""
    return bool(_IS_STAR[square])


@inlined
def spin_outcome(outer: int, inner: int) -> int:
    return HIGHEST_NUMBER * (outer - 1) + (inner - 1)


@inlined
def spin_numbers(outcome: int) -> tuple[int, int]:
    return outcome // HIGHEST_NUMBER + 1, outcome % HIGHEST_NUMBER + 1
