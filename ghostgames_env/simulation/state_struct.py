"""The fields that every game's state starts with, and the rules that all games share."""

from typing import Annotated, TypeVar

import numpy as np

from ghostgames_env.simulation.jit.bits import members
from ghostgames_env.simulation.jit.compiler import inlined
from ghostgames_env.simulation.jit.structs import Flag, Float64s, Int8, Int8s, Int32, Int64
from ghostgames_env.utils.types import Doubles, Ints

MAX_PLAYERS = 4
CHANCE = -1
"""`State.current_player` when chance decides the next step."""
TERMINAL = -2
"""`State.current_player` when the game is over."""
NOBODY = -1

# Chance events. The first is the mover's own dice; the others happen once, to set a game up.
DICE = 0
DRAW_FIRST_PLAYER = 1


class StateStruct:
    """Subclass it to declare a game's own fields. A new game's fields start at 0.

    It is only a declaration, for `struct_dtype` and for mypy: a state is an element of an array.
    """

    returns: Annotated[Float64s, MAX_PLAYERS]
    legal: Int64  # the set of legal actions
    turns: Int32  # rolls or spins so far
    max_turns: Int32
    players: Int8
    player: Int8  # who acts now: a seat, CHANCE or TERMINAL
    mover: Int8  # whose turn it is, while the dice roll too
    event: Int8  # what chance decides next
    truncated: Flag
    recall: Annotated[Int8s, MAX_PLAYERS]  # by seat, an index of RECALLS


GameState = TypeVar("GameState", bound=StateStruct)


@inlined
def seat_after(state: StateStruct, seat: int, offset: int) -> int:
    ahead = seat + offset
    return int(ahead - state.players if ahead >= state.players else ahead)


@inlined
def offset_from(state: StateStruct, observer: int, seat: int) -> int:
    """How many seats after `observer` this one sits."""
    offset = seat - observer
    return int(offset + state.players if offset < 0 else offset)


@inlined
def has_turn(state: StateStruct) -> bool:
    return bool(state.mover != NOBODY and state.player != TERMINAL)


@inlined
def await_chance(state: StateStruct, event: int) -> None:
    state.player = CHANCE
    state.event = event
    state.legal = 0


@inlined
def await_action(state: StateStruct, legal: int) -> None:
    state.player = state.mover
    state.legal = legal


@inlined
def end_game(state: StateStruct) -> None:
    state.player = TERMINAL
    state.legal = 0


@inlined
def end_with_winner(state: StateStruct, winner: int) -> None:
    for seat in range(state.players):
        state.returns[seat] = 1.0 if seat == winner else -1.0 / (state.players - 1)
    end_game(state)


@inlined
def await_dice_or_truncate(state: StateStruct) -> None:
    if state.turns >= state.max_turns:
        state.truncated = True
        end_game(state)
    else:
        await_chance(state, DICE)


def legal_list(state: StateStruct) -> list[int]:
    return members(state.legal)


def forfeit_returns(players: int, offenders: Ints) -> Doubles:
    """(offenders, players), for games that a seat lost by an illegal action."""
    return np.where(np.arange(players) == offenders[:, None], -1, 1 / max(players - 1, 1))
