"""The fields that every game's state starts with, and the rules that all games share."""

from typing import Any

import numpy as np

from ghostgames_env.simulation.jit.compiler import inlined
from ghostgames_env.utils.types import Doubles, Ints, Struct

MAX_PLAYERS = 4
CHANCE = -1
TERMINAL = -2
NOBODY = -1

# Chance events. The first is the mover's own dice; the others happen once, to set a game up.
DICE = 0
DRAW_FIRST_PLAYER = 1

# For an array of booleans, which Numba does not allow in a struct.
FLAGS = np.uint8

_HEADER = [
    ("returns", np.float64, (MAX_PLAYERS,)),
    ("legal", np.int32),  # one bit for each legal action
    ("turns", np.int32),  # rolls or spins so far
    ("max_turns", np.int32),
    ("players", np.int8),
    ("player", np.int8),  # who acts now: a seat, CHANCE or TERMINAL
    ("mover", np.int8),  # whose turn it is, while the dice roll too
    ("event", np.int8),  # what chance decides next
    ("truncated", np.bool_),
    ("perfect_recall", FLAGS, (MAX_PLAYERS,)),
]


def record_type(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype([*_HEADER, *fields], align=True)


@inlined
def seat_after(state: Struct, seat: int, offset: int) -> int:
    ahead = seat + offset
    return int(ahead - state.players if ahead >= state.players else ahead)


@inlined
def offset_from(state: Struct, observer: int, seat: int) -> int:
    """How many seats after `observer` this one sits."""
    offset = seat - observer
    return int(offset + state.players if offset < 0 else offset)


@inlined
def has_turn(state: Struct) -> bool:
    return bool(state.mover != NOBODY and state.player != TERMINAL)


@inlined
def await_chance(state: Struct, event: int) -> None:
    state.player = CHANCE
    state.event = event
    state.legal = 0


@inlined
def await_action(state: Struct, legal: int) -> None:
    state.player = state.mover
    state.legal = legal


@inlined
def end_game(state: Struct) -> None:
    state.player = TERMINAL
    state.legal = 0


@inlined
def end_with_winner(state: Struct, winner: int) -> None:
    for seat in range(state.players):
        state.returns[seat] = 1.0 if seat == winner else -1.0 / (state.players - 1)
    end_game(state)


@inlined
def await_dice_or_truncate(state: Struct) -> None:
    if state.turns >= state.max_turns:
        state.truncated = True
        end_game(state)
    else:
        await_chance(state, DICE)


def legal_list(state: Struct) -> list[int]:
    legal = int(state["legal"])
    return [action for action in range(legal.bit_length()) if legal >> action & 1]


def editable(states: Any, row: int = 0) -> Struct:
    """One state with its fields as attributes, as compiled functions expect them."""
    return states.view(np.recarray)[row]


def forfeit_returns(players: int, offenders: Ints) -> Doubles:
    """(offenders, players), for games that a seat lost by an illegal action."""
    return np.where(np.arange(players) == offenders[:, None], -1, 1 / (players - 1))
