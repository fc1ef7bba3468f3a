"""The board as text, and moves in words."""

from ghostgames_env.casper.board import (
    BONUS,
    DISCS,
    FULL_SIGHT,
    HOME,
    OWN_STAR,
    SIDES,
    START,
    TRACK_LENGTH,
    is_star,
    on_track,
    spin_numbers,
    square_of,
)
from ghostgames_env.casper.moves import destination
from ghostgames_env.casper.observation import sees_disc, sees_spin
from ghostgames_env.casper.plans import amount_of
from ghostgames_env.core.arrays import Record
from ghostgames_env.core.record import CHANCE, DRAW_FIRST_PLAYER, NOBODY, TERMINAL, legal_list
from ghostgames_env.core.text import headline

_LETTERS = "ABCD"
_ARM = 8
_CENTRE = _ARM + 1

# Side 0 as (column, row) from the centre, rows downwards: from its entry star up the lower
# arm, out along the right arm, round its tip and back to the next entry star.
_SIDE_CELLS = [
    *((1, row) for row in range(5, 1, -1)),
    *((column, 1) for column in range(2, _CENTRE + 1)),
    (_CENTRE, 0),
    *((column, -1) for column in range(_CENTRE, 5, -1)),
]


def _turned(cell: tuple[int, int], side: int) -> tuple[int, int]:
    column, row = cell
    for _ in range(side):
        column, row = row, -column
    return column, row


_TRACK_CELLS = [_turned(cell, side) for side in range(SIDES) for cell in _SIDE_CELLS]


def _cell(side: int, progress: int) -> tuple[int, int]:
    if on_track(progress):
        return _TRACK_CELLS[square_of(side, progress)]
    return _turned((0, _CENTRE - (progress - OWN_STAR)), side)


def _place(progress: int) -> str:
    return {START: "start", HOME: "Home"}.get(progress, str(progress))


def describe(state: Record, number: int) -> str:
    if state.player == CHANCE:
        if state.event == DRAW_FIRST_PLAYER:
            return f"seat {number} starts"
        outer, inner = spin_numbers(number)
        return f"seat {state.mover} spins {outer} and {inner}"
    kind, disc = divmod(number, DISCS)
    origin, amount = int(state.discs[state.mover, disc]), int(amount_of(state, kind))
    return (
        f"seat {state.mover} moves disc {disc} by {'a bonus of ' * (kind == BONUS)}{amount}, "
        f"from {_place(origin)} to {_place(destination(origin, amount))}"
    )


def witness(before: Record, number: int, after: Record, seat: int) -> list[str]:
    """With limited sight, a seat counts its rivals' spins, and looks only on its own turns.

    Watching a rival move by move would give away its spin.
    """
    if before.sight[seat] == FULL_SIGHT:
        return [describe(before, number)]
    lines = []
    if before.mover in (seat, NOBODY):
        lines.append(describe(before, number))
    elif before.player == CHANCE:
        lines.append(f"seat {before.mover} spins")
    if seat in (before.mover, after.mover) or after.player == TERMINAL:
        lines.append("; ".join(_discs_text(after, seat, owner) for owner in range(after.players)))
    return lines


def _discs_text(state: Record, viewer: int, owner: int) -> str:
    places = (
        _place(progress) if sees_disc(state, viewer, owner, disc) else "unseen"
        for disc, progress in enumerate(state.discs[owner].tolist())
    )
    return f"seat {owner}: {', '.join(places)}"


def to_text(state: Record, seat: int | None) -> str:
    viewer = NOBODY if seat is None else seat
    standing: dict[tuple[int, int], str] = {}
    legend = []
    for owner in range(state.players):
        for disc, progress in enumerate(state.discs[owner].tolist()):
            if progress not in (START, HOME) and sees_disc(state, viewer, owner, disc):
                cell = _cell(int(state.sides[owner]), progress)
                # A lone disc shows its number; two discs show their colours.
                other = standing.get(cell)
                standing[cell] = other[0] + _LETTERS[owner] if other else f"{_LETTERS[owner]}{disc}"
        legend.append(f"{_LETTERS[owner]} = {_discs_text(state, viewer, owner)}")
    spin = _spin_text(state) if sees_spin(state, viewer) else ""
    return "\n".join([headline(state) + spin, *_board(standing), *legend])


def _board(standing: dict[tuple[int, int], str]) -> list[str]:
    marks = {(0, 0): "H"}
    for square in range(TRACK_LENGTH):
        marks[_TRACK_CELLS[square]] = "*" if is_star(square) else "."
    for side in range(SIDES):
        marks |= {_cell(side, progress): ":" for progress in range(OWN_STAR + 1, HOME)}
    marks |= standing
    span = range(-_CENTRE, _CENTRE + 1)
    return ["".join(f"{marks.get((x, y), ''):3}" for x in span).rstrip() for y in span]


def _spin_text(state: Record) -> str:
    parts = []
    if state.lower:
        parts.append(f"spun {state.lower} and {state.higher}")
        kinds = sorted({action // DISCS for action in legal_list(state)} - {BONUS})
        if kinds:
            offers = (f"{state.moves_left[kind]} x {amount_of(state, kind)}" for kind in kinds)
            parts.append(f"can play: {', '.join(offers)}")
    if state.bonuses:
        parts.append(f"bonuses due: {state.bonuses}")
    if state.doubles:
        parts.append(f"doubles so far: {state.doubles}")
    return "".join(f"; {part}" for part in parts)
