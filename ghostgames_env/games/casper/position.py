"""Positions as plain data."""

from collections import defaultdict
from typing import Any

from ghostgames_env.engine import (
    NOBODY,
    InputError,
    Position,
    Structs,
    await_action,
    await_dice_or_truncate,
    checks,
    end_with_winner,
    has_bit,
    kernel,
)
from ghostgames_env.games.casper.board import (
    DISCS,
    ENTRY_AMOUNT,
    HIGHEST_NUMBER,
    HOME,
    MAX_SPINS_COUNTED,
    PENALTY_DOUBLES,
    SPIN_KINDS,
    START,
    TOTAL,
    CasperState,
    is_star,
    on_track,
    square_of,
)
from ghostgames_env.games.casper.plans import legal_actions
from ghostgames_env.games.casper.rules import has_won, open_spin

_PART_PLAYED = ("moves_left", "moved", "entry_due", "bonuses")
KEYS = ("discs",), ("spin", *_PART_PLAYED, "doubles", "spins_since")

# For a spin that is partly played: moves left of each kind -> how many discs may have moved.
_Stages = dict[tuple[int, ...], tuple[int, ...]]
_AFTER_TWO_NUMBERS: _Stages = {(1, 0, 0): (0,), (0, 1, 0): (0,), (0, 0, 0): (0,)}
_AFTER_DOUBLES: _Stages = {
    (3, 0, 0): (1,),
    (2, 0, 0): (2,),
    (1, 0, 0): (3, 0),
    (0, 1, 0): (1,),
    (0, 0, 0): (0,),
}


def to_position(state: CasperState) -> dict[str, Any]:
    players = state.players
    # At the finish two different numbers are both on offer without their total.
    untouched = not state.lower or state.moves_left[TOTAL] or state.moves_left[:TOTAL].all()
    return {
        "discs": state.discs[:players].tolist(),
        "spin": [int(state.lower), int(state.higher)] if state.lower else None,
        "moves_left": None if untouched else state.moves_left.tolist(),
        "moved": [disc for disc in range(DISCS) if has_bit(state.moved, disc)],
        "entry_due": bool(state.entry_due and not untouched),
        "bonuses": int(state.bonuses),
        "doubles": int(state.doubles),
        "spins_since": state.spins_since[:players, :players].tolist(),
    }


def from_position(states: Structs, position: Position) -> None:
    state = states[0]
    players = int(state.players)
    state.discs[:players] = _grid("discs", position["discs"], players, DISCS, START, HOME)
    _check_squares(state)
    if "spins_since" in position:
        state.spins_since[:players, :players] = _grid(
            "spins_since", position["spins_since"], players, players, 0, MAX_SPINS_COUNTED
        )
    untouched = _read_spin(state, position)

    winners = [seat for seat in range(players) if has_won(state, seat)]
    if len(winners) > 1 or (winners and state.lower):
        raise InputError(f"impossible position: play went on after seat {winners[0]} had won")
    if winners:
        end_with_winner(state, winners[0])
    elif state.lower:
        _resume_spin(states, untouched)
        if not state.legal:
            raise InputError(
                f"impossible position: seat {state.mover} has no legal action with spin "
                f"{position['spin']}; set 'spin' to None to start before the spin"
            )
    elif state.mover != NOBODY:
        await_dice_or_truncate(state)


@kernel
def _resume_spin(states: Structs, untouched: bool) -> None:
    state = states[0]
    await_action(state, open_spin(state) if untouched else legal_actions(state))


def _grid(name: str, value: object, rows: int, columns: int, low: int, high: int) -> Any:
    return checks.listed(
        name, value, rows, lambda name, row: checks.integers(name, row, columns, low, high)
    )


def _check_squares(state: CasperState) -> None:
    seats_by_place = defaultdict(list)
    for seat in range(state.players):
        for progress in state.discs[seat].tolist():
            if on_track(progress):
                square = square_of(int(state.sides[seat]), progress)
                seats_by_place[f"square {square}", is_star(square)].append(seat)
            elif progress not in (START, HOME):
                seats_by_place[f"progress {progress} of seat {seat}", False].append(seat)
    for (place, star), seats in seats_by_place.items():
        if len(seats) > 2:
            raise InputError(
                f"impossible position: {len(seats)} discs on {place}; a square holds at most 2"
            )
        if len(set(seats)) > 1 and not star:
            raise InputError(
                f"impossible position: discs of seats {seats} share {place}, which is no star"
            )


def _read_spin(state: CasperState, position: Position) -> bool:
    """Returns whether no move of the spin has been played."""
    if position.get("spin") is not None:
        if state.mover == NOBODY:
            raise InputError("impossible position: a 'spin' needs a 'mover'")
        numbers = checks.integers("spin", position["spin"], 2, 1, HIGHEST_NUMBER)
        state.lower, state.higher = sorted(numbers)
    doubles = int(0 < state.lower == state.higher)
    state.doubles = checks.integer(
        "doubles", position.get("doubles", doubles), doubles, PENALTY_DOUBLES - 1
    )
    moved = set(checks.integers("moved", position.get("moved", []), range(DISCS), 0, DISCS - 1))
    state.moved = sum(1 << disc for disc in moved)
    state.entry_due = checks.flag("entry_due", position.get("entry_due", False))
    waiting = (state.discs[: state.players] == START).sum(axis=1)
    state.bonuses = checks.integer(
        "bonuses (at most one for each rival disc in start)",
        position.get("bonuses", 0),
        0,
        int(waiting.sum() - waiting[state.mover % state.players]),
    )

    if position.get("moves_left") is None:
        if moved or state.entry_due or state.bonuses:
            raise InputError(
                "impossible position: 'moved', 'entry_due' and 'bonuses' need a spin that is "
                "partly played, with its 'moves_left'"
            )
        return True
    left = tuple(checks.integers("moves_left", position["moves_left"], SPIN_KINDS, 0, DISCS))
    stages = _AFTER_DOUBLES if doubles else _AFTER_TWO_NUMBERS
    second_five = doubles and state.lower == ENTRY_AMOUNT and left == (1, 0, 0) and not moved
    if not state.lower or len(moved) not in stages.get(left, ()) or state.entry_due > second_five:
        found = {key: position.get(key) for key in ("spin", *_PART_PLAYED)}
        raise InputError(f"impossible position: no spin is played like {found}")
    state.moves_left[:] = left
    return False
