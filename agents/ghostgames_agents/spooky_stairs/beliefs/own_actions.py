"""A seat's own last action, which `recall="rivals_only"` leaves it to remember."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import numpy as np

from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs import observation as seen
from ghostgames_env.games.spooky_stairs.board import (
    COVER,
    GHOST,
    HIGHEST_NUMBER,
    LANES,
    LOG_LENGTH,
    MOVE,
    SWAP,
    kind_of,
    operand_of,
    pair_of,
)
from ghostgames_env.play.agent import slot_count
from ghostgames_env.simulation.jit.compiler import compiled, inlined, kernel
from ghostgames_env.simulation.jit.structs import Flag, Float64s, Int8, Int8s, struct_dtype
from ghostgames_env.simulation.options import RECALLS, RIVALS_ONLY
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

UNTOLD = -1
# For each block of the log: where it starts, and the width of its rows.
_LOG_BLOCKS = np.array(
    [
        (block.start, (block.stop - block.start) // LOG_LENGTH)
        for name, block in seen.LAYOUT.slices.items()
        if name.startswith("log_")
    ]
)


class _Turn:
    """What it takes to write a seat's last entry, and to check it against the board."""

    steps: Annotated[Float64s, LANES]
    colours: Annotated[Int8s, LANES]
    roll: Int8
    action: Int8
    has_happened: Flag


class OwnActions:
    """Puts each slot's last action back into its log, so that an agent sees `recall="none"`."""

    def __init__(self, game: Game) -> None:
        self.start(game.players)

    def start(self, slots: int) -> None:
        dtype = struct_dtype(_Turn)
        self._turns = np.zeros(slot_count(slots, dtype.itemsize), dtype)

    def note(self, observation: Floats, slots: Ints, actions: Ints) -> None:
        """Remember these turns. Here and below, the caller has checked the arguments."""
        _note(self._turns, observation, slots, actions)

    def played(self, slots: Ints, actions: Ints) -> None:
        """The actions of turns that were noted as UNTOLD."""
        self._turns["action"][slots] = actions

    def restored(self, observation: Floats, slots: Ints, first: Bools) -> Floats:
        """The observations, each with the seat's own entry. Those given stay as they are."""
        if not _any_lacks_its_entry(self._turns, observation, slots, first):
            return observation
        observation = observation.copy()
        if _restore(self._turns, observation, slots, first):
            raise InputError(
                "under recall='rivals_only' a seat must remember its last action, and this one "
                "does not know what was played. Tell a BeliefTracker by played() after each "
                "update(). An agent takes its own choice to be played; to have it play another "
                "action, give it a mask that allows only that one"
            )
        return observation


@contextmanager
def own_entries_shown(states: Structs) -> Iterator[None]:
    """For a study or a replay, which follows a seat whatever that seat's agent was shown."""
    is_hidden = states["recall"] == RIVALS_ONLY
    states["recall"][is_hidden] = RECALLS.index("none")
    try:
        yield
    finally:
        states["recall"][is_hidden] = RIVALS_ONLY


@kernel
def _note(turns: Structs, observation: Floats, slots: Ints, actions: Ints) -> None:
    for row, slot in enumerate(slots):
        turn, view = turns[slot], observation[row]
        turn.action, turn.has_happened = actions[row], True
        turn.roll = 1 + _hot(view, seen.ROLL, GHOST)
        for lane in range(LANES):
            turn.steps[lane] = view[seen.STEPS + lane]
            turn.colours[lane] = _hot(view, seen.COLOURS + lane * seen.CODES, MAX_PLAYERS)


@inlined
def _hot(view: Floats, start: int, count: int) -> int:
    """The index of a one-hot row, without a branch; 0 if it is empty."""
    found = 0
    for index in range(count):
        found = max(found, index * bool(view[start + index] == 1))
    return found


@inlined
def _lacks_its_entry(turn: _Turn, view: Floats, first: bool) -> bool:
    """A seat that has finished acts no more, and its entry leaves the log in any view."""
    if first or view[seen.LOG_SEAT] == 1 or not turn.has_happened:
        return False
    return not view[seen.PLACES : seen.PLACES + seen.PLACES_TO_WIN].any()


@kernel
def _any_lacks_its_entry(turns: Structs, observation: Floats, slots: Ints, first: Bools) -> bool:
    lacks = False
    for row, slot in enumerate(slots):
        lacks = lacks or _lacks_its_entry(turns[slot], observation[row], first[row])
    return lacks


@kernel
def _restore(turns: Structs, observation: Floats, slots: Ints, first: Bools) -> int:
    """Returns for how many rows it could not."""
    failures = 0
    for row, slot in enumerate(slots):
        turn, view = turns[slot], observation[row]
        if _lacks_its_entry(turn, view, first[row]):
            if turn.action == UNTOLD or _board_contradicts(turn, view):
                failures += 1
            else:
                _put_first(turn, view)
    return failures


@compiled
def _board_contradicts(turn: _Turn, view: Floats) -> bool:
    """Whether the steps show that another action was played. Most swaps leave no such trace."""
    for lane in range(LANES):
        rivals_moved = False
        for entry in range(LOG_LENGTH):
            is_move = view[seen.LOG_KIND + entry * seen.LOG_KINDS + MOVE] == 1
            rivals_moved |= is_move & (view[seen.LOG_TARGETS + entry * LANES + lane] == 1)
        it_moved = kind_of(turn.action) == MOVE and operand_of(turn.action) == lane
        if not rivals_moved and it_moved == (view[seen.STEPS + lane] == turn.steps[lane]):
            return True
    return False


@compiled
def _put_first(turn: _Turn, view: Floats) -> None:
    for block in range(len(_LOG_BLOCKS)):
        start, width = _LOG_BLOCKS[block, 0], _LOG_BLOCKS[block, 1]
        for index in range(start + LOG_LENGTH * width - 1, start - 1, -1):
            view[index] = view[index - width] if index >= start + width else 0
    kind, operand = kind_of(turn.action), operand_of(turn.action)
    one, other = pair_of(operand) if kind >= SWAP else (operand, operand)
    view[seen.LOG_SEAT] = view[seen.LOG_KIND + kind] = 1
    view[seen.LOG_TARGETS + one] = view[seen.LOG_TARGETS + other] = 1
    if kind == MOVE:
        view[seen.LOG_NUMBER] = turn.roll / HIGHEST_NUMBER
    elif kind == COVER:
        view[seen.LOG_COLOUR + turn.colours[operand]] = 1
