"""What a seat sees. The layout is frozen with v0; docs/spooky_stairs.md explains each block."""

import numpy as np

from ghostgames_env.engine import (
    MAX_PLAYERS,
    NOBODY,
    PERFECT,
    RECALL_BLOCK,
    RIVALS_ONLY,
    Floats,
    Layout,
    as_index,
    as_int,
    compiled,
    has_turn,
    inlined,
    offset_from,
    seat_after,
)
from ghostgames_env.games.spooky_stairs.beliefs import chance_of
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    COVER,
    FEINT,
    GHOST,
    HIGHEST_NUMBER,
    LANES,
    LOG_LENGTH,
    MOVE,
    NO_ROLL,
    SWAP,
    SWAP_DISKS,
    StairsState,
    is_lined_up,
    is_shown,
    kind_of,
    operand_of,
    owner_of,
    pair_of,
    sees_through,
)

NEUTRAL = MAX_PLAYERS
CODES = NEUTRAL + 1
PLACES_TO_WIN = MAX_PLAYERS - 1
HANDLED = FEINT + 1  # a rival's swap or feint under `secret_swaps`
LOG_KINDS = HANDLED + 1


def _board_layout() -> Layout:
    """The blocks that an observation and the truth both start with."""
    layout = Layout()
    layout.add("steps", LANES)
    layout.add("covered", LANES)
    layout.add("colours", LANES, CODES)
    layout.add("disks", MAX_PLAYERS, MAX_PLAYERS)
    layout.add("roll", GHOST)
    layout.add("turn", MAX_PLAYERS)
    layout.add("places", MAX_PLAYERS, PLACES_TO_WIN)
    return layout


LAYOUT = _board_layout()
STEPS, COVERED, COLOURS, DISKS, ROLL, TURN, PLACES = (b.start for b in LAYOUT.slices.values())
LOG_SEAT = LAYOUT.add("log_seat", LOG_LENGTH, MAX_PLAYERS)
LOG_KIND = LAYOUT.add("log_kind", LOG_LENGTH, LOG_KINDS)
LOG_TARGETS = LAYOUT.add("log_targets", LOG_LENGTH, LANES)
LOG_NUMBER = LAYOUT.add("log_number", LOG_LENGTH)
LOG_COLOUR = LAYOUT.add("log_colour", LOG_LENGTH, MAX_PLAYERS)
BELIEF = LAYOUT.add(RECALL_BLOCK, LANES, MAX_PLAYERS)

TRUTH_LAYOUT = _board_layout()
OWNERS = TRUTH_LAYOUT.add("owners", LANES, CODES)


# By action: the two lanes or offsets of seats that it names, which are the same for a single one.
_TARGETS = np.array(
    [pair_of(operand_of(a)) if kind_of(a) >= SWAP else [operand_of(a)] * 2 for a in range(ACTIONS)],
    np.uint8,
)


_SEATS = range(MAX_PLAYERS)
# [players, viewer, seat or colour]: `offset_from` and `is_neutral` as one table, to save branches.
_CODES = np.array(
    [
        [[(n - viewer) % players if n < players else NEUTRAL for n in _SEATS] for viewer in _SEATS]
        for players in range(MAX_PLAYERS + 1)
    ],
    np.uint8,
)
# By kind. The compiler would turn a comparison into a branch, which cannot be predicted.
_IS_COVER = (np.arange(LOG_KINDS) == COVER).astype(np.uint8)
_SHARE_PER_STEP = ((np.arange(LOG_KINDS) == MOVE) / HIGHEST_NUMBER).astype(np.float32)


@inlined
def first_entry_seen(state: StairsState, viewer: int) -> int:
    """A seat's log starts at its own last action, or after it, and has at most `players` rows."""
    skipped = as_int(state.recall[viewer] == RIVALS_ONLY)
    oldest = max(state.logged - state.players, 0)
    first = oldest
    for age in range(LOG_LENGTH, 0, -1):
        number = state.logged - age
        is_own = (number >= oldest) & (state.log_seat[number % LOG_LENGTH] == viewer)
        first = number + skipped if is_own else first
    return as_int(first)


@inlined
def kind_seen(state: StairsState, viewer: int, entry: int) -> int:
    kind = kind_of(state.log_action[entry])
    secret = not sees_through(state, viewer, state.log_seat[entry])
    return HANDLED if secret & ((kind == SWAP) | (kind == FEINT)) else kind


# Below, writing a 0 is cheaper than a branch that cannot be predicted.
@inlined
def _write_board(state: StairsState, viewer: int, x_ray: bool, out: Floats) -> None:
    codes, top = _CODES[as_index(state.players), viewer], np.float32(state.top)
    for lane in range(LANES):
        out[STEPS + lane] = np.float32(state.steps[lane]) / top
        out[COVERED + lane] = state.covered[lane]
    if is_lined_up(state):
        for lane in range(LANES):
            code = codes[as_index(state.figures[lane])]
            out[COLOURS + lane * CODES + code] = is_shown(state, lane) | x_ray
    for seat in range(state.players):
        offset = codes[seat]
        out[DISKS + offset * MAX_PLAYERS + codes[as_index(state.disks[seat])]] = 1
        if state.places[seat]:
            out[PLACES + offset * PLACES_TO_WIN + state.places[seat] - 1] = 1
    if state.roll != NO_ROLL:
        out[ROLL + as_index(state.roll - 1)] = 1
    if has_turn(state):
        out[TURN + codes[as_index(state.mover)]] = 1


@inlined
def _write_log(state: StairsState, viewer: int, out: Floats) -> None:
    codes = _CODES[as_index(state.players), viewer]
    oldest = as_index(first_entry_seen(state, viewer))
    for number in range(state.logged - oldest):
        row, entry = as_index(number), (oldest + as_index(number)) % LOG_LENGTH
        actor, action = codes[as_index(state.log_seat[entry])], as_index(state.log_action[entry])
        kind = as_index(kind_seen(state, viewer, entry))
        colour = codes[as_index(state.log_colour[entry] * _IS_COVER[kind])]
        first, second = as_index(_TARGETS[action, 0]), as_index(_TARGETS[action, 1])
        if kind == SWAP_DISKS:
            first, second = seat_after(state, actor, first), seat_after(state, actor, second)
        out[LOG_SEAT + row * MAX_PLAYERS + actor] = 1
        out[LOG_KIND + row * LOG_KINDS + kind] = 1
        out[LOG_NUMBER + row] = np.float32(state.log_roll[entry]) * _SHARE_PER_STEP[kind]
        out[LOG_COLOUR + row * MAX_PLAYERS + colour] = _IS_COVER[kind]
        out[LOG_TARGETS + row * LANES + as_index(first)] = 1
        out[LOG_TARGETS + row * LANES + as_index(second)] = 1


@compiled
def observe(state: StairsState, seat: int, out: Floats) -> None:
    seat = as_index(seat)
    _write_board(state, seat, False, out)
    _write_log(state, seat, out)
    if state.recall[seat] == PERFECT:
        for offset in range(state.players):
            colour = state.disks[seat_after(state, seat, offset)]
            for lane in range(LANES):
                out[BELIEF + lane * MAX_PLAYERS + offset] = chance_of(state, seat, lane, colour)


@compiled
def truth(state: StairsState, out: Floats) -> None:
    """The table from seat 0 with every ghost lifted, and whose figure each lane holds."""
    _write_board(state, 0, True, out)
    if is_lined_up(state):
        for lane in range(LANES):
            owner = owner_of(state, state.figures[lane])
            out[OWNERS + lane * CODES + (NEUTRAL if owner == NOBODY else owner)] = 1


@inlined
def owners_by_lane(state: StairsState, seat: int, out: Floats) -> None:
    """(LANES, CODES): whose figure each lane holds, counted from this seat."""
    for lane in range(LANES):
        owner = owner_of(state, state.figures[lane])
        out[lane, NEUTRAL if owner == NOBODY else offset_from(state, seat, owner)] = 1
