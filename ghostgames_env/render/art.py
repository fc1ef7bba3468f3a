"""The colours, shapes and side panel that every game's picture shares."""

from collections.abc import Iterable, Sequence
from html import escape
from math import atan2, cos, pi, sin

from ghostgames_env.render.scene import HEIGHT, WIDTH, Move, Piece, Point, name_of_viewer, placed
from ghostgames_env.simulation.state_struct import NOBODY, TERMINAL, StateStruct

# They differ in lightness too, so colour-blind eyes tell them apart; and each piece has a letter.
COLOURS = ("#0B5FA5", "#FFC933", "#C9400A", "#7FD6C2")
COLOUR_NAMES = ("Blue", "Yellow", "Red", "Mint")
LETTERS = "ABCD"
LETTER_COLOURS = ("#FFFFFF", "#23213A", "#FFFFFF", "#23213A")
INK, SOFT_INK, PAPER, PANEL, WHITE = "#23213A", "#5D5A75", "#FFFFFF", "#F3F1F9", "#FFFFFF"

BOARD_WIDTH = HEIGHT
PANEL_LEFT, PANEL_MIDDLE = BOARD_WIDTH + 16, (BOARD_WIDTH + WIDTH) / 2
_ROW_HEIGHT = 42
NAME_LENGTH = 21
_NOTE_HEIGHT = 19
_GHOST = "M-16 1V-26a16 18 0 0 1 32 0V1q-4-6-8 0t-8 0t-8 0t-8 0Z"


def element(tag: str, content: str = "", **attributes: object) -> str:
    shown = {k: f"{v:.4g}" if isinstance(v, float) else v for k, v in attributes.items()}
    listed = "".join(f' {name.replace("_", "-")}="{value}"' for name, value in shown.items())
    return f"<{tag}{listed}>{content}</{tag}>" if content else f"<{tag}{listed}/>"


def outlined(tag: str, fill: str, stroke: str = INK, weight: float = 1.4, **more: object) -> str:
    style = {"fill": fill, "stroke": stroke, "stroke_width": weight, "stroke_linejoin": "round"}
    return element(tag, "", **style, **more)


def points(corners: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)


def text(
    words: object,
    at: Point = (0, 0),
    size: float = 13,
    fill: str = INK,
    anchor: str = "middle",
    bold: bool = False,
) -> str:
    """`at` is level with the middle of its capitals."""
    style = {"font_size": size, "fill": fill, "text_anchor": anchor}
    weight = {"font_weight": "bold"} if bold else {}
    return element("text", escape(str(words)), x=at[0], y=at[1] + 0.36 * size, **style, **weight)


def polar(radius: float, angle: float) -> Point:
    return radius * cos(angle), radius * sin(angle)


def star(radius: float, fill: str) -> str:
    tips = (polar(radius * (0.45 if n % 2 else 1), pi * (n / 5 - 0.5)) for n in range(10))
    return element("polygon", points=points(tips), fill=fill)


def tint(colour: str, strength: float) -> str:
    """Between white, at 0, and the colour, at 1."""
    channels = (255 - strength * (255 - channel) for channel in bytes.fromhex(colour[1:]))
    return "#" + bytes(map(round, channels)).hex()


def token(colour: int, label: str, radius: float, size: float) -> str:
    letters = text(label, size=size, fill=LETTER_COLOURS[colour], bold=True)
    return outlined("circle", COLOURS[colour], r=radius) + letters


def eyes(y: float, apart: float, rx: float, ry: float) -> str:
    return "".join(element("ellipse", cx=x, cy=y, rx=rx, ry=ry, fill=INK) for x in (-apart, apart))


def ghost() -> str:
    """It stands on the origin."""
    mouth = element("ellipse", cy=-17, rx=2.4, ry=3.2, fill=INK)
    return outlined("path", WHITE, d=_GHOST) + eyes(-27, 5.5, 2.6, 3.8) + mouth


def veil() -> str:
    """A ghost that the viewer sees through."""
    return outlined("path", WHITE, d=_GHOST, stroke_dasharray="4 2.5", fill_opacity=0.75)


def arrow(way: Sequence[Point], colour: str) -> str:
    """Through these points, of which the last two differ. A white rim sets it off from a board."""
    (from_x, from_y), (x, y) = way[-2:]
    back = atan2(from_y - y, from_x - x)
    left, right = ((x + dx, y + dy) for dx, dy in (polar(15, back + a) for a in (-0.55, 0.55)))
    line = points([*way, left, (x, y), right])
    return "".join(
        outlined("polyline", "none", stroke, weight, points=line, stroke_linecap="round")
        for stroke, weight in ((WHITE, 7), (colour, 4))
    )


def sheet() -> str:
    return element("rect", width=WIDTH, height=HEIGHT, fill=PAPER) + element(
        "rect", x=BOARD_WIDTH, width=WIDTH - BOARD_WIDTH, height=HEIGHT, fill=PANEL
    )


def seat_place(seat: int) -> Point:
    """Where its token lies in the panel."""
    return PANEL_LEFT + 20, 82 + _ROW_HEIGHT * seat


def mover_shown(state: StateStruct, move: Move | None) -> int:
    """The seat that a picture is about: the one that has just moved, or else the one to move."""
    if move and move.before.mover != NOBODY:
        return int(move.before.mover)
    return int(state.mover) if state.player != TERMINAL else NOBODY


def _headline(state: StateStruct, mover: int, names: Sequence[str]) -> str:
    if state.player != TERMINAL:
        return "Setting up" if mover == NOBODY else f"{names[mover]}'s turn"
    if state.truncated:
        return "Out of turns"
    winners = [seat for seat in range(state.players) if state.returns[seat] == 1]
    return f"{names[winners[0]]} wins" if winners else "Game over"


def panel(
    state: StateStruct,
    viewer: int,
    move: Move | None,
    seats: Sequence[tuple[int, str]],
    notes: Sequence[str],
    headline: str = "",
) -> list[Piece]:
    """Whose turn it is, each seat's (colour, remark), and notes at the foot. Not the tokens."""
    mover, names = mover_shown(state, move), [COLOUR_NAMES[colour] for colour, _ in seats]
    headline = headline or _headline(state, mover, names)
    pieces = [Piece(text(headline, (PANEL_LEFT, 32), 19, anchor="start", bold=True), key="turn")]
    if mover != NOBODY:
        frame = outlined("rect", WHITE, x=-24, y=-20, width=206, height=40, rx=9)
        pieces.append(Piece(frame, seat_place(mover), "turn/frame"))
    for seat, (_, remark) in enumerate(seats):
        label = text(names[seat], (24, -6), anchor="start", bold=True)
        label += text(f"seat {seat}", (78, -5), 11, SOFT_INK, "start")
        label += text(remark, (176, -5), 12, INK, "end") if remark else ""
        pieces.append(Piece(label, seat_place(seat)))
    for line, note in enumerate(notes):
        at = PANEL_LEFT, HEIGHT - 50 - _NOTE_HEIGHT * (len(notes) - 1 - line)
        pieces.append(Piece(text(note, size=12, anchor="start"), at))
    footer = text(name_of_viewer(viewer), (PANEL_LEFT, HEIGHT - 18), 12, SOFT_INK, "start")
    return [*pieces, Piece(footer)]


def name_tags(names: Sequence[str]) -> Piece:
    """Goes under the seats' colours in the panel, which has room for NAME_LENGTH letters."""
    tags = []
    for seat, name in enumerate(names):
        tags.append(placed(text(name or " ", (24, 10), 11, SOFT_INK, "start"), seat_place(seat)))
    return Piece("".join(tags))
