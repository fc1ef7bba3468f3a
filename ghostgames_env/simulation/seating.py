"""Who sits at a learner's tables, as compiled code knows it."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from ghostgames_env.simulation.chance import Dice, seating_draw
from ghostgames_env.simulation.jit.compiler import as_int, compiled, inlined
from ghostgames_env.simulation.jit.structs import Int8, Int8s, struct_dtype
from ghostgames_env.simulation.state_struct import StateStruct
from ghostgames_env.utils.types import Floats, Ints, Structs

# The occupant of a seat whose actions come from the caller.
OUTSIDER = -1
# Who chooses at a seat: the caller, an agent in Python, the dice, or the compiled policy.
OUTSIDE, HOSTED, UNIFORM, COMPILED = range(4)
ROTATING = ITS_OWN = -1  # for a fixed seat, and for a view
MEMORY_BYTES = 15


class CompiledPolicy(NamedTuple):
    """An agent's choice as compiled code, so that it can play inside a step, on either device."""

    # Of the seat's observation, the set of legal actions, its MEMORY_BYTES of memory, whether this
    # is its first decision of the game, and an array of one new state.
    choose: Callable[[Floats, int, Int8s, bool, Structs], int]
    remembers: bool  # or else it is not asked when it has no choice
    recall: str = "none"


class _Seat:
    kind: Int8
    memory: Annotated[Int8s, MEMORY_BYTES]


SEAT = struct_dtype(_Seat)
ENTRANT = struct_dtype([("number", np.int64), ("kind", np.int8), ("recall", np.int8)])


class Seating(NamedTuple):
    pool: Structs  # of ENTRANT: the learner, and then those to draw the other seats from
    occupants: Ints  # (tables, players) numbers of entrants
    seats: Structs  # (tables, players)
    labels: Floats
    advice: Ints
    fixed_seat: int = ROTATING
    teaches: int = 0  # the policy says in `advice` what it would do in the learner's place


def new_seating(tables: int, players: int, label_shape: tuple[int, int]) -> Seating:
    return Seating(
        np.zeros(0, ENTRANT),
        np.full((tables, players), OUTSIDER),
        np.zeros((tables, players), SEAT),
        np.zeros((tables, *label_shape), np.float32),
        np.zeros(tables, np.int64),
    )


@compiled
def seat_players(
    state: StateStruct, dice: Dice, seating: Seating, row: int, seed: np.uint64
) -> None:
    """Deal the other seats from the shuffled pool, going round it again if it is short."""
    players, pool_size, learner = state.players, len(seating.pool) - 1, seating.fixed_seat
    if learner == ROTATING:
        # The seed counts too, so that the seat also rotates for those who seed every game.
        rounds = dice.game_id // len(seating.seats)
        learner = (as_int(seed % np.uint64(players)) + row + rounds) % players
    last = earlier = dealt = draws = 0
    for seat in range(players):
        place = 0
        if seat != learner:
            if dealt < pool_size:
                while place in (0, last, earlier):
                    place, draws = 1 + seating_draw(dice, draws, pool_size), draws + 1
            else:
                place = last if pool_size == 1 else earlier
            last, earlier, dealt = place, last, dealt + 1
        entrant = seating.pool[place]
        seating.occupants[row, seat], seating.seats[row, seat].kind = entrant.number, entrant.kind
        if entrant.recall != ITS_OWN:
            state.recall[seat] = entrant.recall


@inlined
def has_learner_decided(dice: Dice, seating: Seating, row: int) -> bool:
    found = False
    for seat in range(seating.seats.shape[1]):
        found |= bool(dice.has_decided[seat]) & (seating.seats[row, seat].kind == OUTSIDE)
    return found
