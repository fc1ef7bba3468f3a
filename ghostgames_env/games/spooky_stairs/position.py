"""Positions as plain data."""

from typing import Any

import numpy as np

from ghostgames_env.engine import (
    NOBODY,
    InputError,
    Position,
    Structs,
    await_action,
    await_chance,
    checks,
)
from ghostgames_env.games.spooky_stairs.beliefs import keeps_belief, learn_line_up, looks_alike
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    COLOURS,
    COVER,
    DRAW_LINE_UP,
    FEINT,
    GHOST,
    HIGHEST_NUMBER,
    LANES,
    LINE_UP_COUNT,
    LOG_LENGTH,
    MOVE,
    NO_COLOUR,
    NO_ROLL,
    SWAP_DISKS,
    StairsState,
    in_play,
    is_lined_up,
    is_neutral,
    is_shown,
    kind_of,
    operand_of,
    owner_of,
    pair_of,
)
from ghostgames_env.games.spooky_stairs.rules import (
    await_roll,
    end_if_decided,
    legal_actions,
    must_roll_a_ghost,
)

KEYS = ("steps", "covered", "figures"), ("disks", "places", "roll", "log", "beliefs")
# Keeps the true line-up's chance far from underflow; real play never comes near it.
_LEAST_BELIEF = 1e-100


def to_position(state: StairsState) -> dict[str, Any]:
    seats = range(state.players)
    entries = [n % LOG_LENGTH for n in range(max(state.logged - state.players, 0), state.logged)]
    return {
        "steps": state.steps.tolist(),
        "covered": state.covered.astype(bool).tolist(),
        "figures": state.figures.tolist() if is_lined_up(state) else None,
        "disks": state.disks[: state.players].tolist(),
        "places": sorted((seat for seat in seats if state.places[seat]), key=state.places.item),
        "roll": _roll_as_data(state.roll),
        "log": [
            {
                "seat": int(state.log_seat[entry]),
                "roll": _roll_as_data(state.log_roll[entry]),
                "action": int(state.log_action[entry]),
                "colour": None if state.log_colour[entry] < 0 else int(state.log_colour[entry]),
            }
            for entry in entries
        ],
        "beliefs": [
            state.beliefs[seat].tolist() if _is_in_doubt(state, seat) else None for seat in seats
        ],
    }


def _roll_as_data(roll: int) -> int | str | None:
    return None if roll == NO_ROLL else "ghost" if roll == GHOST else int(roll)


def _true_line_ups(state: StairsState, lanes: list[int] | range = range(LANES)) -> Any:
    """For each line-up, whether it looks like the true one in these lanes."""
    return np.array(
        [
            all(looks_alike(k, lane, state.figures[lane], state.players) for lane in lanes)
            for k in range(LINE_UP_COUNT)
        ]
    )


def _is_in_doubt(state: StairsState, seat: int) -> bool:
    return keeps_belief(state, seat) and bool(state.beliefs[seat][~_true_line_ups(state)].any())


def from_position(states: Structs, position: Position) -> None:
    state = states[0]
    _read_pieces(state, position)
    _read_places(state, position)
    state.roll = _read_roll("roll", position.get("roll"))
    log = checks.listed("log", position.get("log", []), range(LOG_LENGTH + 1), _entry_keys)
    for index, entry in enumerate(log):
        _read_entry(state, f"log[{index}]", entry)

    if not is_lined_up(state):
        in_use = slice(state.ghosts)
        if state.steps[in_use].any() or state.covered[in_use].any() or state.roll or log:
            raise InputError("impossible position: play has begun, but 'figures' is None")
        if state.mover != NOBODY:
            await_chance(state, DRAW_LINE_UP)
        return
    _read_beliefs(state, position.get("beliefs", [None] * state.players))
    if end_if_decided(state):
        if state.roll:
            raise InputError("impossible position: the game is over, but it has a 'roll'")
    elif state.mover == NOBODY:
        if state.roll or state.places.any():
            raise InputError("impossible position: a 'roll' or a won place needs a 'mover'")
    elif state.places[state.mover]:
        raise InputError(f"impossible position: the mover, seat {state.mover}, has finished")
    elif state.roll:
        if state.roll != GHOST and must_roll_a_ghost(state):
            raise InputError("impossible position: with cover_first, a bare figure means a ghost")
        await_action(state, legal_actions(state))
    else:
        await_roll(state)


def _permutation(name: str, value: object, count: int) -> list[int]:
    colours = checks.integers(name, value, count, 0, count - 1)
    if len(set(colours)) < count:
        raise checks.refuse(name, f"the colours 0 to {count - 1}, each once", value)
    return colours


def _read_pieces(state: StairsState, position: Position) -> None:
    players = int(state.players)
    state.steps[:] = checks.integers("steps", position["steps"], LANES, 0, int(state.top))
    state.covered[:] = checks.listed("covered", position["covered"], LANES, checks.flag)
    if "disks" in position:
        state.disks[:players] = _permutation("disks", position["disks"], players)
    if position["figures"] is not None:
        state.figures[:] = _permutation("figures", position["figures"], COLOURS)
    for lane in range(state.ghosts, LANES):
        is_own_neutral = state.figures[lane] in (lane, NO_COLOUR)
        if in_play(state, lane) or not (state.covered[lane] and is_own_neutral):
            raise InputError(
                f"impossible position: with {state.ghosts} ghosts, lane {lane} must hold "
                f"figure {lane}, covered, at the top"
            )
    for lane in range(LANES):
        if is_neutral(state, state.figures[lane]) and not state.covered[lane]:
            raise InputError(
                f"impossible position: lane {lane} holds a neutral, so it must be covered"
            )


def _read_places(state: StairsState, position: Position) -> None:
    owners = (owner_of(state, state.figures[n]) for n in range(LANES) if not in_play(state, n))
    finished = sorted(owner for owner in owners if owner != NOBODY)
    most = state.players - 1 if state.play_on else 1
    if len(finished) > most:
        raise InputError(
            f"impossible position: seats {finished} are at the top, but the game ends after {most}"
        )
    if "places" not in position and len(finished) <= 1:
        order = finished
    else:
        last_seat = int(state.players) - 1
        order = checks.integers("places", position.get("places"), range(most + 1), 0, last_seat)
    if sorted(order) != finished:
        raise checks.refuse("places", f"the seats at the top, {finished}, in order", order)
    for place, seat in enumerate(order, start=1):
        state.places[seat] = place


def _read_roll(name: str, value: Any) -> int:
    if value is None:
        return NO_ROLL
    if isinstance(value, str) and value == "ghost":
        return GHOST
    if not checks.is_integer(value) or not 1 <= value <= HIGHEST_NUMBER:
        raise checks.refuse(name, f"1 to {HIGHEST_NUMBER}, 'ghost' or None", value)
    return int(value)


def _entry_keys(name: str, entry: object) -> Position:
    return checks.mapping(name, entry, ("seat", "roll", "action"), ("colour",))


def _read_entry(state: StairsState, name: str, entry: Position) -> None:
    last_seat = int(state.players) - 1
    action = checks.integer(f"{name} action", entry["action"], 0, ACTIONS - 1)
    roll, kind = _read_roll(f"{name} roll", entry["roll"]), kind_of(action)
    if (
        roll == NO_ROLL
        or (kind == MOVE) == (roll == GHOST)
        or (kind == FEINT and not state.secret_swaps)
        or (kind == SWAP_DISKS and max(pair_of(operand_of(action))) > last_seat)
    ):
        raise InputError(f"impossible position: {name} is {dict(entry)}, which is never legal")
    state.log_seat[state.logged] = checks.integer(f"{name} seat", entry["seat"], 0, last_seat)
    state.log_action[state.logged] = action
    state.log_roll[state.logged] = roll
    state.log_colour[state.logged] = (
        checks.integer(f"{name} colour", entry.get("colour"), 0, last_seat)
        if kind == COVER
        else NO_COLOUR
    )
    state.logged += 1


def _belief(name: str, value: object) -> list[float] | None:
    return None if value is None else checks.listed(name, value, LINE_UP_COUNT, checks.probability)


def _read_beliefs(state: StairsState, value: object) -> None:
    for seat, belief in enumerate(checks.listed("beliefs", value, int(state.players), _belief)):
        if not keeps_belief(state, seat):
            continue
        if belief is None:
            learn_line_up(state, seat)
            continue
        state.beliefs[seat] = belief
        probabilities = state.beliefs[seat]
        shown = [lane for lane in range(LANES) if is_shown(state, lane)]
        if (
            abs(probabilities.sum() - 1) > 1e-9
            or probabilities[_true_line_ups(state)].sum() < _LEAST_BELIEF
            or probabilities[~_true_line_ups(state, shown)].any()
        ):
            raise InputError(
                f"impossible position: beliefs[{seat}] must add up to 1, allow the true line-up "
                "and agree with the figures on show; None stands for knowing the line-up"
            )
