"""Baselines for Spooky Stairs, which follow the ghosts by the log in their observations."""

import numpy as np
from numpy.typing import NDArray

from ghostgames_env import Agent, Game
from ghostgames_env.core import checks
from ghostgames_env.core.agent import checked_rows
from ghostgames_env.core.arrays import Bools, Floats, Ints
from ghostgames_env.core.jit import as_int, compiled, inlined, kernel
from ghostgames_env.core.record import MAX_PLAYERS
from ghostgames_env.core.tables import MAX_TABLES
from ghostgames_env.spooky_stairs import observation as seen
from ghostgames_env.spooky_stairs.board import (
    ACTIONS,
    COVER,
    LANES,
    LOG_LENGTH,
    MOVE,
    SWAP,
    SWAP_DISKS,
    kind_of,
    operand_of,
    pair_of,
)

# By lane, the colour code that an agent takes to be there.
Codes = NDArray[np.int8]
_NONE = -1
_SELF = 0


class Greedy(Agent):
    """Tracks the ghosts perfectly, climbs with its own, and swaps itself ahead."""

    recall = "none"
    games = ("spooky_stairs-v0",)
    miss = 0.0

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._memory = _blank_memory(game.players)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._memory = _blank_memory(checks.whole("slots", slots, 1, MAX_TABLES * MAX_PLAYERS))

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        count = len(rows.mask)
        slots = checks.index_array("slot (see start())", slot, count, len(self._memory))
        fresh = checks.bool_array("first", first, count)
        missed = self.rng.random((count, LOG_LENGTH)) < self.miss
        actions = np.empty(count, np.int64)
        _act(*rows, slots, fresh, missed, self._memory, actions)
        return actions


class Forgetful(Greedy):
    """Plays as greedy does, but misses each swap of ghosts with chance `miss`."""

    def __init__(self, game: Game, miss: float = 0.1) -> None:
        super().__init__(game)
        self.miss = checks.probability("miss", miss)


def _blank_memory(slots: int) -> Codes:
    return np.full((slots, LANES), seen.NEUTRAL, np.int8)


@inlined
def _which(view: Floats, start: int, count: int, after: int = _NONE) -> int:
    """The index of the first 1 in this part of an observation, past `after`."""
    for index in range(after + 1, count):
        if view[start + index] == 1:
            return index
    return _NONE


@inlined
def _lane_of(codes: Codes, code: int) -> int:
    for lane in range(LANES):
        if codes[lane] == code:
            return lane
    return _NONE


@compiled
def _recognise(codes: Codes, lane: int, code: int, view: Floats) -> None:
    """A lane is seen to hold `code`: what was taken to be there is where that figure was."""
    if codes[lane] == code:
        return
    for other in range(LANES):
        if codes[other] == code and _shown_code(view, other) != code:
            codes[other] = codes[lane]
            break
    codes[lane] = code


@inlined
def _shown_code(view: Floats, lane: int) -> int:
    return _which(view, seen.COLOURS + lane * seen.CODES, seen.CODES)


@compiled
def _follow(codes: Codes, view: Floats, missed: Bools) -> None:
    for entry in range(LOG_LENGTH):
        kind = _which(view, seen.LOG_KIND + entry * seen.LOG_KINDS, seen.LOG_KINDS)
        one = _which(view, seen.LOG_TARGETS + entry * LANES, LANES)
        other = _which(view, seen.LOG_TARGETS + entry * LANES, LANES, one)
        if kind == COVER and one != _NONE:
            codes[one] = _which(view, seen.LOG_COLOUR + entry * MAX_PLAYERS, MAX_PLAYERS)
        elif (kind == SWAP or kind == seen.HANDLED) and other != _NONE and not missed[entry]:
            codes[one], codes[other] = codes[other], codes[one]
    for lane in range(LANES):
        if _shown_code(view, lane) != _NONE:
            _recognise(codes, lane, _shown_code(view, lane), view)


@inlined
def _lane_of_seat(codes: Codes, view: Floats, offset: int) -> int:
    disk = _which(view, seen.DISKS + offset * MAX_PLAYERS, MAX_PLAYERS)
    return _NONE if disk == _NONE else _lane_of(codes, disk)


@inlined
def _exchanged(value: int, pair: int) -> int:
    one, other = pair_of(pair)
    return other if value == one else one if value == other else value


@compiled
def _lead_after(codes: Codes, view: Floats, action: int) -> float:
    """How far ahead of the leading rival a swap leaves it; the other rivals break ties."""
    kind, pair = kind_of(action), operand_of(action)
    own = leader = others = 0.0
    for offset in range(MAX_PLAYERS):
        holder = _exchanged(offset, pair) if kind == SWAP_DISKS else offset
        lane = _lane_of_seat(codes, view, holder)
        if lane == _NONE:
            continue
        height = view[seen.STEPS + (_exchanged(lane, pair) if kind == SWAP else lane)]
        if offset == _SELF:
            own = height
        elif height < 1:
            leader = max(leader, height)
            others += height
    return own - leader + 1e-3 * (own - others)


@compiled
def _appeal(codes: Codes, view: Floats, action: int) -> float:
    kind = kind_of(action)
    if kind != MOVE and kind != COVER:
        return _lead_after(codes, view, action)
    lane = operand_of(action)
    height = view[seen.STEPS + lane]
    is_own = lane == _lane_of_seat(codes, view, as_int(_SELF))
    if kind == COVER:
        # A rival whose figure is covered can go wrong; the leader has most to lose.
        return -1.0 if is_own else float(height)
    return 1.0 if is_own else -float(height)


@kernel
def _act(
    observation: Floats,
    mask: Bools,
    slot: Ints,
    first: Bools,
    missed: Bools,
    memory: Codes,
    actions: Ints,
) -> None:
    for row in range(len(actions)):
        codes, view = memory[slot[row]], observation[row]
        if first[row]:
            for lane in range(LANES):
                codes[lane] = seen.NEUTRAL
        _follow(codes, view, missed[row])
        best = -np.inf
        for action in range(ACTIONS):
            if mask[row, action]:
                appeal = _appeal(codes, view, action)
                if appeal > best:
                    best, actions[row] = appeal, action
