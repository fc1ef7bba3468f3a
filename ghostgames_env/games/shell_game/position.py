"""A state as plain data. docs/shell_game.md explains the keys."""

from typing import Any

from ghostgames_env.engine import (
    CHANCE,
    InputError,
    Position,
    Structs,
    await_chance,
    checks,
)
from ghostgames_env.games.shell_game.rules import (
    DRAW_LINE_UP,
    DRAW_SWAP_COUNT,
    LINE_UP,
    NOWHERE,
    PAIRS,
    QUESTION,
    SWAP,
    WAIT,
    ShellState,
    apply_action,
    is_lined_up,
    show,
)

KEYS = ("swaps_left", "figures"), ("covered", "swapped", "asked", "pointed")
# What each key needs beside it.
_NEEDS = {
    "figures": "swaps_left",
    **dict.fromkeys(("covered", "swapped", "asked"), "figures"),
    "pointed": "asked",
}


def to_position(state: ShellState) -> dict[str, Any]:
    is_counted = state.player != CHANCE or state.event != DRAW_SWAP_COUNT
    return {
        "swaps_left": int(state.swaps_left) if is_counted else None,
        "figures": state.figures[: state.ghosts].tolist() if is_lined_up(state) else None,
        "covered": bool(is_lined_up(state) and state.player == CHANCE),
        "swapped": PAIRS[state.pair].tolist() if state.showing == SWAP else None,
        "asked": int(state.asked) if state.showing == QUESTION else None,
        "pointed": None if state.pointed == NOWHERE else int(state.pointed),
    }


def from_position(states: Structs, position: Position) -> None:
    state = states[0]
    given, last_lane = _given(position), int(state.ghosts) - 1
    # The turns to come must fit into the longest game.
    room = int(state.max_turns - state.turns) - ("figures" not in given) - ("asked" not in given)
    if "swaps_left" not in given:
        checks.integer("turns", state.turns, 0, 0)
        await_chance(state, DRAW_SWAP_COUNT)
        return
    most = 0 if "asked" in given else min(room, int(state.max_turns) - 2)
    state.swaps_left = checks.integer("swaps_left", given["swaps_left"], 0, most)
    if "figures" not in given:
        await_chance(state, DRAW_LINE_UP)
        return
    state.figures[: state.ghosts] = _different("figures", given, last_lane + 1, last_lane)
    show(state, LINE_UP)
    if "covered" in given:
        apply_action(state, WAIT)
    if "swapped" in given:
        state.pair = PAIRS.tolist().index(sorted(_different("swapped", given, 2, last_lane)))
        show(state, SWAP)
    if "asked" in given:
        state.asked = checks.integer("asked", given["asked"], 0, last_lane)
        show(state, QUESTION)
    if "pointed" in given:
        apply_action(state, checks.integer("pointed", given["pointed"], 0, last_lane))


def _given(position: Position) -> dict[str, Any]:
    """The keys that say something, if they can hold together."""
    given = {key: value for key, value in position.items() if value is not None}
    if not checks.flag("covered", given.get("covered", False)):
        given.pop("covered", None)
    for key, needed in _NEEDS.items():
        if key in given and needed not in given:
            raise InputError(f"a position with {key!r} needs {needed!r} too")
    if len(given.keys() & {"covered", "swapped", "asked"}) > 1:
        raise InputError("a position has at most one of 'covered', 'swapped' and 'asked'")
    return given


def _different(key: str, given: Position, count: int, highest: int) -> list[int]:
    numbers = checks.integers(key, given[key], count, 0, highest)
    if len(set(numbers)) < count:
        raise checks.refuse(key, f"{count} different numbers", given[key])
    return numbers
