"""The ghosts in a row."""

from math import pi, sin

from ghostgames_env.engine import (
    CHANCE,
    Choice,
    Move,
    Piece,
    Point,
    Scene,
    art,
    between,
    legal_list,
    placed,
)
from ghostgames_env.games.shell_game.rules import (
    NOWHERE,
    PAIRS,
    SWAP,
    WAIT,
    ShellState,
    is_lined_up,
)
from ghostgames_env.games.shell_game.text import LETTERS, caption, is_bare, knows_line_up

LEGEND = "The number below a ghost is its lane. An arch joins the two lanes that were just swapped."

_COLOURS = (*art.COLOURS, "#6B3FA0", "#F5A9C8", "#2E6B34", "#C9C7D1")
_FLOOR = 370
_WIDEST_LANE = 130
_LINK = "#A1258F"


def _width(state: ShellState) -> float:
    return min((art.BOARD_WIDTH - 32) / int(state.ghosts), _WIDEST_LANE)


def _place(state: ShellState, lane: int, below: float = 0) -> Point:
    offset = int(lane) - (int(state.ghosts) - 1) / 2
    return art.BOARD_WIDTH / 2 + offset * _width(state), _FLOOR + below


def _arch(start: Point, end: Point, height: float) -> list[Point]:
    line = ((between(start, end, n / 16), sin(pi * n / 16)) for n in range(17))
    return [(x, y - height * rise) for (x, y), rise in line]


def _figure(state: ShellState, viewer: int, lane: int) -> str:
    figure = int(state.figures[lane])
    letter = art.text(LETTERS[figure], size=14, fill=art.LETTER_COLOURS[figure % 2], bold=True)
    drawn = placed(art.outlined("circle", _COLOURS[figure], r=11) + letter, (0, -15))
    if not is_bare(state):
        drawn = art.veil() + drawn if knows_line_up(state, viewer) else art.ghost()
    return placed(drawn, (0, 0), _width(state) / 38)


def scene(state: ShellState, viewer: int, move: Move | None = None) -> Scene:
    lanes = range(state.ghosts if is_lined_up(state) else 0)
    ghosts = [Piece(_figure(state, viewer, n), _place(state, n), f"lane {n}") for n in lanes]
    marks = art.text(caption(state), (art.BOARD_WIDTH / 2, 110), 28, bold=True)
    is_swapping = state.showing == SWAP and move is not None and move.before.player == CHANCE
    if state.showing == SWAP:
        one, other = PAIRS[state.pair].tolist()
        link = _arch(_place(state, one, 62), _place(state, other, 62), -50)
        marks += art.outlined("polyline", "none", _LINK, 4, points=art.points(link))
        for lane, start, height in ((one, other, 90), (other, one, -45)) if is_swapping else ():
            path = _arch(_place(state, start), _place(state, lane), height)[:-1]
            ghosts[lane] = ghosts[lane]._replace(path=path)
    if state.pointed != NOWHERE:
        marks += art.arrow([_place(state, state.pointed, y) for y in (120, 66)], _LINK)
    player = Piece(art.token(0, "", 15, 15), art.seat_place(0))
    pieces = [*art.panel(state, viewer, move, [(0, "")], []), player, Piece(marks), *ghosts]
    return Scene(_backdrop(state), pieces, must_be_watched=bool(is_swapping))


def _backdrop(state: ShellState) -> str:
    floor = art.element("rect", y=_FLOOR - 12, width=art.BOARD_WIDTH, height=76, fill="#DEDAEE")
    numbers = (art.text(n, _place(state, n, 40), 22, bold=True) for n in range(state.ghosts))
    return art.sheet() + floor + "".join(numbers)


def choices(state: ShellState) -> list[Choice]:
    return [Choice(action, [f"lane {action}"] * (action != WAIT)) for action in legal_list(state)]
