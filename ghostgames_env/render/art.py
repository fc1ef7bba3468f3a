"""The colours, shapes and side panel that every game's picture shares."""

from collections.abc import Iterable, Sequence
from html import escape
from math import cos, pi, sin

from ghostgames_env.render.scene import HEIGHT, WIDTH, Piece, Point, name_of_viewer, placed
from ghostgames_env.simulation.state_struct import NOBODY, TERMINAL, StateStruct

# They differ in lightness too, so colour-blind eyes tell them apart; and each piece has a letter.
COLOURS = ("#0B5FA5", "#FFC933", "#C9400A", "#7FD6C2")
LETTERS = "ABCD"
LETTER_COLOURS = ("#FFFFFF", "#23213A", "#FFFFFF", "#23213A")
INK, SOFT_INK, PAPER, PANEL, WHITE = "#23213A", "#5D5A75", "#FFFFFF", "#F3F1F9", "#FFFFFF"

BOARD_WIDTH = HEIGHT
PANEL_LEFT, PANEL_MIDDLE = BOARD_WIDTH + 16, (BOARD_WIDTH + WIDTH) / 2
_ROW_HEIGHT = 42
_NAME_LENGTH = 21
_NOTE_HEIGHT = 19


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


def sheet() -> str:
    return element("rect", width=WIDTH, height=HEIGHT, fill=PAPER) + element(
        "rect", x=BOARD_WIDTH, width=WIDTH - BOARD_WIDTH, height=HEIGHT, fill=PANEL
    )


def seat_place(seat: int) -> Point:
    """Where its token lies in the panel."""
    return PANEL_LEFT + 20, 82 + _ROW_HEIGHT * seat


def _headline(state: StateStruct) -> str:
    if state.player != TERMINAL:
        return "Setting up" if state.mover == NOBODY else f"Seat {state.mover}'s turn"
    if state.truncated:
        return "Out of turns"
    winners = [seat for seat in range(state.players) if state.returns[seat] == 1]
    return f"Seat {winners[0]} wins" if winners else "Game over"


def panel(
    state: StateStruct, viewer: int, remarks: Sequence[str], notes: Sequence[str]
) -> list[Piece]:
    """Whose turn it is, a remark beside each seat, and notes at the foot. Not the seats' tokens."""
    pieces = [Piece(text(_headline(state), (PANEL_LEFT, 32), 19, anchor="start", bold=True))]
    if state.mover != NOBODY and state.player != TERMINAL:
        x, y = seat_place(int(state.mover))
        frame = outlined("rect", WHITE, x=-24, y=-20, width=200, height=40, rx=9)
        pieces.append(Piece(frame, (x, y)))
    for seat, remark in enumerate(remarks):
        label = text(f"seat {seat}", (24, -4), anchor="start", bold=True)
        label += text(remark, (168, -4), 12, SOFT_INK, "end") if remark else ""
        pieces.append(Piece(label, seat_place(seat)))
    for line, note in enumerate(notes):
        at = PANEL_LEFT, HEIGHT - 50 - _NOTE_HEIGHT * (len(notes) - 1 - line)
        pieces.append(Piece(text(note, size=12, anchor="start"), at))
    footer = text(name_of_viewer(viewer), (PANEL_LEFT, HEIGHT - 18), 12, SOFT_INK, "start")
    return [*pieces, Piece(footer)]


def name_tags(names: Sequence[str]) -> Piece:
    """Goes under the seats' numbers in the panel."""
    tags = []
    for seat, name in enumerate(names):
        shown = "".join(filter(str.isprintable, name))
        shown = shown if len(shown) <= _NAME_LENGTH else f"…{shown[1 - _NAME_LENGTH :]}"
        tags.append(placed(text(shown or " ", (24, 11), 11, SOFT_INK, "start"), seat_place(seat)))
    return Piece("".join(tags))
