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
)
from ghostgames_env.games.spooky_stairs.board import (
    COVER,
    FEINT,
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
from ghostgames_env.games.spooky_stairs.narration import remembered, seats_of
from ghostgames_env.games.spooky_stairs.observation import HANDLED, first_entry_seen, kind_seen
from ghostgames_env.games.spooky_stairs.render import sprites
from ghostgames_env.games.spooky_stairs.render.staircase import WELL, Staircase, backdrop

LEGEND = (
    "The number at a figure's foot is its lane, and the numbers round the rim count the steps. "
    "The disks lie beside the players' names. Rings join the two ghosts that were handled last."
)

_PLACES = ("", "first", "second", "third")
_VERBS = {SWAP: "swap", FEINT: "feint", HANDLED: "handle"}
_GROUPS = {SWAP: "Swap two ghosts", FEINT: "Feint with two ghosts", SWAP_DISKS: "Swap two disks"}
_HOP = 12
_DROP = 90
# How far two ghosts that trade places swing apart, to pass each other.
_SWING = 34
_LINK = "#A1258F"


def _kind(state: StairsState, viewer: int, entry: int) -> int:
    return kind_of(state.log_action[entry]) if viewer == X_RAY else kind_seen(state, viewer, entry)


def _staircase(state: StairsState) -> Staircase:
    return Staircase(int(state.top) + 1, int(state.ghosts))


def _place(state: StairsState, lane: int, step: int | None = None) -> Point:
    return _staircase(state).place_of(lane, int(state.steps[lane] if step is None else step))


def _colour(state: StairsState, lane: int) -> int | None:
    return None if is_neutral(state, state.figures[lane]) else int(state.figures[lane])


def _figure(state: StairsState, viewer: int, lane: int) -> str:
    if is_shown(state, lane):
        return sprites.child(_colour(state, lane))
    is_known = viewer == X_RAY or len(remembered(state, viewer, lane)) == 1
    return sprites.ghost_over(_colour(state, lane)) if is_known else art.ghost()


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
        travel(f"lane {operand}/tag", path)
    elif kind == COVER:
        x, y = _place(state, operand)
        travel(f"lane {operand}", [(x, y - _DROP)] * 2)
        return [Piece(sprites.child(_colour(state, operand)), (x, y), fleeting=True)]
    elif kind == SWAP_DISKS:
        one, other = seats_of(state, int(before.mover), operand)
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


def _last_moves(state: StairsState, viewer: int, entries: list[int]) -> list[str]:
    """Each names its seat by the disk held then, so the swaps of disks are undone on the way."""
    disks, lines = state.disks.tolist(), []
    for entry in reversed(entries):
        kind, operand = _kind(state, viewer, entry), operand_of(state.log_action[entry])
        actor = int(state.log_seat[entry])
        if kind == MOVE:
            words = f"lane {operand} up {state.log_roll[entry]}"
        elif kind == COVER:
            words = f"covers {art.LETTERS[state.log_colour[entry]]}, lane {operand}"
        elif kind == SWAP_DISKS:
            one, other = seats_of(state, actor, operand)
            disks[one], disks[other] = disks[other], disks[one]
            words = f"swaps disks {art.LETTERS[disks[one]]}, {art.LETTERS[disks[other]]}"
        else:
            words = "{}s lanes {}, {}".format(_VERBS[kind], *pair_of(operand))
        lines.append(f"{art.COLOUR_NAMES[disks[actor]]}: {words}")
    return lines[::-1]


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
    lanes = range(state.ghosts if is_lined_up(state) else 0)
    back_to_front = sorted(lanes, key=lambda lane: _place(state, lane)[1])
    for lane in back_to_front:
        pieces[f"lane {lane}"] = Piece(_figure(state, viewer, lane), _place(state, lane))
    for lane in back_to_front:
        side = _staircase(state).free_side(lane, int(state.steps[lane]))
        pieces[f"lane {lane}/tag"] = Piece(sprites.lane_tag(lane, side), _place(state, lane))
    for seat in range(state.players):
        disk = int(state.disks[seat])
        pieces[f"disk {seat}"] = Piece(
            art.token(disk, art.LETTERS[disk], 15, 15), art.seat_place(seat)
        )
    is_action = move is not None and move.before.player != CHANCE
    passing = _animated(state, viewer, move, pieces) if move and is_action else []

    seen = range(first_entry_seen(state, max(viewer, NOBODY)), state.logged)
    entries = [number % LOG_LENGTH for number in seen]
    seats = [(int(state.disks[s]), _PLACES[state.places[s]]) for s in range(state.players)]
    roll = int(state.roll or (state.log_roll[entries[-1]] if entries else 0))
    # The die lies pale once its roll has been played.
    die = art.element("g", sprites.die(roll), opacity=1 if state.roll else 0.35)
    heading = art.text(
        "Last moves", (art.PANEL_LEFT, 556 - 19 * len(entries)), 12, art.SOFT_INK, "start", True
    )
    # Its colour would name the seat that has just got the mover's disk.
    headline = "Disks swapped" * bool(move and is_action and kind_of(move.number) == SWAP_DISKS)
    return Scene(
        backdrop(_staircase(state)),
        [
            *art.panel(state, viewer, move, seats, _last_moves(state, viewer, entries), headline),
            *[Piece(heading)] * bool(entries),
            Piece(die, WELL),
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
        if kind == SWAP_DISKS:
            clicks = [f"disk {seat}" for seat in seats_of(state, int(state.mover), operand)]
        else:
            clicks = [f"lane {n}" for n in (pair_of(operand) if kind in _VERBS else [operand])]
        found.append(Choice(action, clicks, _GROUPS.get(kind, "")))
    return found
