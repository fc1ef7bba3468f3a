"""The board as a viewer sees it, and how each move looks."""

from collections import defaultdict
from copy import copy

from ghostgames_env.engine import (
    CHANCE,
    DICE,
    NOBODY,
    X_RAY,
    Choice,
    Move,
    Piece,
    Point,
    Scene,
    art,
    legal_list,
)
from ghostgames_env.games.casper.board import (
    DISCS,
    FULL_SIGHT,
    HOME,
    START,
    TRACK_LENGTH,
    CasperState,
    is_star,
    on_track,
    spin_numbers,
    square_of,
)
from ghostgames_env.games.casper.cells import TRACK_CELLS, Cell, cell_of
from ghostgames_env.games.casper.moves import destination
from ghostgames_env.games.casper.narration import Disc, disc_name, discs_at
from ghostgames_env.games.casper.observation import sees_disc, sees_spin
from ghostgames_env.games.casper.plans import amount_of
from ghostgames_env.games.casper.render import cross
from ghostgames_env.games.casper.text import spin_notes

LEGEND = (
    "Each disc has its player's letter and a number, such as A0. A start is the big circle of its "
    "colour, and the arrow there points at its entry star. A blockade stands on a black square. "
    "With limited sight, a rival's lone disc would go unseen on the grey squares."
)

_SPINNER = art.PANEL_MIDDLE, 340
_MARK = "#A1258F"


def _without_limits(state: CasperState) -> CasperState:
    unlimited = copy(state)
    unlimited.sight[:] = FULL_SIGHT
    return unlimited


def _lay_out(state: CasperState, viewer: int) -> tuple[dict[Disc, Point], list[Cell]]:
    """The places of the discs in sight, and the blockades."""
    places: dict[Disc, Point] = {}
    standing = defaultdict(list)
    for seat in range(state.players):
        side = int(state.sides[seat])
        for disc, progress in enumerate(state.discs[seat].tolist()):
            if progress in (START, HOME):
                places[seat, disc] = cross.place_of(side, disc, progress)
            elif sees_disc(state, viewer, seat, disc):
                standing[cell_of(side, progress)].append((seat, disc))
    for cell, discs in standing.items():
        for order, disc_ in enumerate(discs):
            places[disc_] = cross.middle_of(cell, order - (len(discs) - 1) / 2)
    pairs = {cell: discs for cell, discs in standing.items() if len(discs) == 2}
    return places, [cell for cell, (one, other) in pairs.items() if one[0] == other[0]]


def _fog(state: CasperState, viewer: int) -> str:
    """Over the squares where a lone rival disc would go unseen."""
    sight = int(state.sight[max(viewer, 0)])
    if sight == FULL_SIGHT:
        return ""
    own = [] if viewer == NOBODY else filter(on_track, state.discs[viewer].tolist())
    lit = {
        (square_of(int(state.sides[viewer]), progress) + gap) % TRACK_LENGTH
        for progress in own
        for gap in range(-sight, sight + 1)
    }
    dark = (c for number, c in enumerate(TRACK_CELLS) if number not in lit and not is_star(number))
    return art.element("g", "".join(cross.square(cell, art.INK) for cell in dark), opacity=0.25)


def _paths(state: CasperState, viewer: int, move: Move) -> dict[Disc, list[Point]]:
    """The mover goes square by square, and the captured leave once it has arrived."""
    before, paths = move.before, {}
    for (seat, disc), place in _lay_out(before, viewer)[0].items():
        origin, target = int(before.discs[seat, disc]), int(state.discs[seat, disc])
        if target > origin:
            side = int(state.sides[seat])
            squares = (cross.place_of(side, disc, p) for p in range(origin + 1, target))
            paths[seat, disc] = [place, *squares]
        elif target < origin:
            paths[seat, disc] = [place] * 3
    return paths


def _spin(state: CasperState, viewer: int, move: Move | None) -> tuple[int, int] | None:
    """A spin that is over still shows beside its last move, or if it allowed none."""
    if state.lower and sees_spin(state, viewer):
        return int(state.higher), int(state.lower)
    if move is None or not sees_spin(move.before, viewer):
        return None
    if move.before.player != CHANCE:
        return int(move.before.higher), int(move.before.lower)
    lower, higher = sorted(spin_numbers(move.number))
    return (higher, lower) if move.before.event == DICE else None


def scene(state: CasperState, viewer: int, move: Move | None = None) -> Scene:
    shown_as = viewer
    if viewer == X_RAY:
        state, viewer = _without_limits(state), NOBODY
        move = move and Move(_without_limits(move.before), move.number)
    places, blockades = _lay_out(state, viewer)
    paths = _paths(state, viewer, move) if move and sees_spin(move.before, viewer) else {}
    seats, remarks = range(state.players), []
    for seat in seats:
        unseen = sum((seat, disc) not in places for disc in range(DISCS))
        home = int((state.discs[seat] == HOME).sum())
        remarks.append((seat, f"{unseen} unseen" if unseen else f"{home} Home" if home else ""))
    discs = (
        Piece(
            art.token(seat, disc_name(seat, disc), cross.DISC_RADIUS, 13),
            places[seat, disc],
            f"disc {seat} {disc}",
            paths.get((seat, disc), ()),
        )
        for seat, disc in sorted(places, key=lambda disc: (disc in paths, disc))
    )
    return Scene(
        cross.backdrop(tuple(state.sides[: state.players].tolist())),
        [
            *art.panel(
                state,
                shown_as,
                move,
                remarks,
                spin_notes(state) if sees_spin(state, viewer) else [],
            ),
            *(
                Piece(art.token(seat, art.LETTERS[seat], 15, 15), art.seat_place(seat))
                for seat in seats
            ),
            Piece(cross.spinner(_spin(state, viewer, move)), _SPINNER),
            Piece(_fog(state, viewer)),
            *(Piece(cross.square(cell, art.INK, art.INK, 4, rx=3)) for cell in blockades),
            *discs,
        ],
    )


def _target_ring(amount: int, is_taken: bool) -> str:
    """It goes round a disc that stands there."""
    if is_taken:
        return art.outlined("circle", art.WHITE, _MARK, 4, r=cross.DISC_RADIUS + 4, fill_opacity=0)
    ring = art.outlined("circle", art.WHITE, _MARK, 3, r=cross.DISC_RADIUS)
    return ring + art.text(amount, size=13, fill=_MARK, bold=True)


def choices(state: CasperState) -> list[Choice]:
    seat, found = int(state.mover), []
    for action in legal_list(state):
        kind, disc = divmod(action, DISCS)
        origin, amount = int(state.discs[seat, disc]), int(amount_of(state, kind))
        target = destination(origin, amount)
        ring = _target_ring(amount, bool(discs_at(state, target, seat)))
        mark = Piece(ring, cross.place_of(int(state.sides[seat]), disc, target), f"to {action}")
        group = "Enter a disc" if origin == START else f"Move {disc_name(seat, disc)}"
        found.append(Choice(action, [f"disc {seat} {disc}", mark.key], group, mark))
    return found
