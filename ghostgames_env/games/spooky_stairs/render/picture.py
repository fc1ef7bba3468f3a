"""The staircase as a viewer sees it, and how each action looks."""

from ghostgames_env.engine import (
    CHANCE,
    NOBODY,
    X_RAY,
    Choice,
    Move,
    Piece,
    Point,
    Scene,
    art,
    between,
    legal_list,
    seat_after,
)
from ghostgames_env.games.spooky_stairs.board import (
    COVER,
    FEINT,
    LANES,
    LOG_LENGTH,
    MOVE,
    SWAP,
    SWAP_DISKS,
    StairsState,
    is_lined_up,
    is_neutral,
    is_shown,
    kind_of,
    operand_of,
    pair_of,
)
from ghostgames_env.games.spooky_stairs.observation import HANDLED, first_entry_seen, kind_seen
from ghostgames_env.games.spooky_stairs.render import sprites, staircase

_PLACES = ("", "first", "second", "third")
_VERBS = {SWAP: "swap", FEINT: "feint", HANDLED: "handle"}
_HOP = 12
_DROP = 90
# How far two ghosts that trade places swing apart, to pass each other.
_SWING = 34
_LINK = "#A1258F"


def _kind(state: StairsState, viewer: int, entry: int) -> int:
    return kind_of(state.log_action[entry]) if viewer == X_RAY else kind_seen(state, viewer, entry)


def _place(state: StairsState, lane: int, step: int | None = None) -> Point:
    return staircase.place_of(
        lane, int(state.steps[lane] if step is None else step), int(state.top) + 1
    )


def _colour(state: StairsState, lane: int) -> int | None:
    return None if is_neutral(state, state.figures[lane]) else int(state.figures[lane])


def _figure(state: StairsState, viewer: int, lane: int) -> str:
    if is_shown(state, lane):
        return sprites.child(_colour(state, lane))
    return sprites.ghost_over(_colour(state, lane)) if viewer == X_RAY else sprites.ghost()


def _seats_of(state: StairsState, actor: int, pair: int) -> list[int]:
    return [seat_after(state, actor, offset) for offset in pair_of(pair)]


def _bend(start: Point, end: Point, share: float) -> Point:
    """On an arc to the left of the way from start to end."""
    (x, y), dx, dy = between(start, end, share), end[0] - start[0], end[1] - start[1]
    swing = _SWING * 4 * share * (1 - share) / (dx**2 + dy**2) ** 0.5
    return x + swing * dy, y - swing * dx


def _arc(start: Point, end: Point) -> list[Point]:
    return [_bend(start, end, n / 8) for n in range(8)]


def _handling_path(kind: int, own: Point, other: Point) -> list[Point]:
    if kind == SWAP:
        return _arc(other, own)
    if kind == FEINT:
        half = _arc(own, other)[:5]
        return [*half, *half[:0:-1]]
    middle = between(own, other, 0.5)
    return [own, middle, middle]


def _animated(state: StairsState, viewer: int, move: Move, pieces: dict[str, Piece]) -> list[Piece]:
    """Gives the pieces their paths. Returns those that are seen only during the move."""
    before, operand = move.before, operand_of(move.number)
    kind = _kind(state, viewer, before.logged % LOG_LENGTH)

    def travel(key: str, path: list[Point]) -> None:
        pieces[key] = pieces[key]._replace(path=path)

    if kind == MOVE:
        path = []
        for step in range(before.steps[operand], state.steps[operand]):
            here = _place(state, operand, step)
            x, y = between(here, _place(state, operand, step + 1), 0.5)
            path += [here, (x, y - _HOP)]
        travel(f"lane {operand}", path)
        travel(f"tag {operand}", path)
    elif kind == COVER:
        x, y = _place(state, operand)
        travel(f"lane {operand}", [(x, y - _DROP)] * 2)
        return [Piece(sprites.child(_colour(state, operand)), (x, y), fleeting=True)]
    elif kind == SWAP_DISKS:
        one, other = _seats_of(state, int(before.mover), operand)
        travel(f"disk {one}", _arc(art.seat_place(other), art.seat_place(one)))
        travel(f"disk {other}", _arc(art.seat_place(one), art.seat_place(other)))
    else:
        one, other = pair_of(operand)
        here, there = _place(state, one), _place(state, other)
        travel(f"lane {one}", _handling_path(kind, here, there))
        travel(f"lane {other}", _handling_path(kind, there, here))
        if kind == HANDLED:
            pieces["cloud"] = Piece(sprites.cloud(), between(here, there, 0.5), fleeting=True)
    return []


def _entry_text(state: StairsState, viewer: int, entry: int) -> str:
    kind, operand = _kind(state, viewer, entry), operand_of(state.log_action[entry])
    actor = int(state.log_seat[entry])
    if kind == MOVE:
        return f"seat {actor}: lane {operand} up {state.log_roll[entry]}"
    if kind == COVER:
        return f"seat {actor}: covers {art.LETTERS[state.log_colour[entry]]}, lane {operand}"
    if kind == SWAP_DISKS:
        return "seat {}: swaps disks {}, {}".format(
            actor, *sorted(_seats_of(state, actor, operand))
        )
    return "seat {}: {}s lanes {}, {}".format(actor, _VERBS[kind], *pair_of(operand))


def _link(state: StairsState, viewer: int, entry: int) -> list[Piece]:
    """Joins the two ghosts that were handled last, so that a still picture shows it."""
    kind = _kind(state, viewer, entry)
    if kind not in _VERBS:
        return []
    ends = [_place(state, lane) for lane in pair_of(operand_of(state.log_action[entry]))]
    dashes = {} if kind == SWAP else {"stroke_dasharray": "6 5"}
    line = art.outlined("polyline", "none", _LINK, 2.5, points=art.points(ends), **dashes)
    rings = (art.outlined("ellipse", "none", _LINK, 2.5, cx=x, cy=y, rx=21, ry=9) for x, y in ends)
    return [Piece(line + "".join(rings))]


def scene(state: StairsState, viewer: int, move: Move | None = None) -> Scene:
    pieces: dict[str, Piece] = {}
    lanes = sorted(range(LANES), key=lambda lane: _place(state, lane)[1]) * is_lined_up(state)
    for lane in lanes:
        pieces[f"lane {lane}"] = Piece(_figure(state, viewer, lane), _place(state, lane))
    for lane in lanes:
        side = staircase.free_side(lane, int(state.steps[lane]), int(state.top) + 1)
        pieces[f"tag {lane}"] = Piece(sprites.lane_tag(lane, side), _place(state, lane))
    for seat in range(state.players):
        disk = int(state.disks[seat])
        pieces[f"disk {seat}"] = Piece(
            art.token(disk, art.LETTERS[disk], 15, 15), art.seat_place(seat)
        )
    is_action = move is not None and move.before.player != CHANCE
    passing = _animated(state, viewer, move, pieces) if move and is_action else []

    seen = range(first_entry_seen(state, max(viewer, NOBODY)), state.logged)
    entries = [number % LOG_LENGTH for number in seen]
    remarks = [_PLACES[place] for place in state.places[: state.players]]
    roll = int(state.roll or (state.log_roll[entries[-1]] if entries else 0))
    # The die lies pale once its roll has been played.
    die = art.element("g", sprites.die(roll), opacity=1 if state.roll else 0.35)
    heading = art.text(
        "Last moves", (art.PANEL_LEFT, 556 - 19 * len(entries)), 12, art.SOFT_INK, "start", True
    )
    return Scene(
        staircase.backdrop(int(state.top) + 1),
        [
            *art.panel(state, viewer, remarks, [_entry_text(state, viewer, e) for e in entries]),
            *[Piece(heading)] * bool(entries),
            Piece(die, staircase.WELL),
            *(_link(state, viewer, entries[-1]) if entries else []),
            *passing,
            *(piece._replace(key=key) for key, piece in pieces.items()),
        ],
        must_be_watched=move is not None and is_action and kind_of(move.number) != MOVE,
    )


def choices(state: StairsState) -> list[Choice]:
    found = []
    for action in legal_list(state):
        kind, operand = kind_of(action), operand_of(action)
        if kind in (MOVE, COVER):
            verb = "Move" if kind == MOVE else "Cover"
            found.append(Choice(action, f"{verb} lane {operand}", [f"lane {operand}"]))
        elif kind == SWAP_DISKS:
            one, other = sorted(_seats_of(state, int(state.mover), operand))
            label = f"Swap the disks of seats {one} and {other}"
            found.append(Choice(action, label, [f"disk {one}", f"disk {other}"]))
        else:
            one, other = pair_of(operand)
            label = f"{_VERBS[kind].title()} lanes {one} and {other}"
            found.append(Choice(action, label, [f"lane {one}", f"lane {other}"]))
    return found
