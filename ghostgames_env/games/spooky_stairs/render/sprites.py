"""The child, the die and the cloud. Figures stand on the origin."""

from ghostgames_env.engine import art, placed
from ghostgames_env.games.spooky_stairs.board import GHOST, NO_ROLL

_NEUTRAL = "#B9B7C4"
_SKINS = ("#F6D3B3", "#8D5A3B", "#E8B58A", "#C68A5E", "#DDDBE4")
_HAIR = "#3B2F2F"
_PIPS = {1: [(0, 0)], 2: [(1, -1), (-1, 1)], 3: [(1, -1), (0, 0), (-1, 1)]}
_PIPS[4] = [*_PIPS[2], (1, 1), (-1, -1)]


def child(colour: int | None) -> str:
    """None is a neutral."""
    if colour is None:
        gown, skin, letter = _NEUTRAL, _SKINS[-1], art.text("n", (0, -10), 13, bold=True)
    else:
        gown, skin = art.COLOURS[colour], _SKINS[colour]
        letter = art.text(art.LETTERS[colour], (0, -8.5), 13, art.LETTER_COLOURS[colour], bold=True)
    return (
        art.outlined("path", gown, d="M-13 0Q-12-17-5-23H5Q12-17 13 0Q0 4-13 0Z")
        + art.outlined("circle", skin, cy=-29, r=8.5)
        + art.element("path", d="M-8.5-29a8.5 8.5 0 0 1 17 0q-5-1-7-5q-4 4-10 5Z", fill=_HAIR)
        + art.eyes(-27, 3.2, 1.1, 1.3)
        + letter
    )


def ghost_over(colour: int | None) -> str:
    """For the x-ray, and for a seat that knows."""
    return art.veil() + placed(child(colour), (0, -3), 0.92)


def cloud() -> str:
    puffs = [(-30, -18, 24), (30, -18, 24), (-14, -38, 25), (16, -36, 24), (0, -12, 27)]
    rims, fills = (
        "".join(art.element("circle", cx=x, cy=y, r=r + grow, fill=fill) for x, y, r in puffs)
        for grow, fill in ((1.5, art.INK), (0, "#8B86AD"))
    )
    return rims + fills + art.text("?", (0, -24), 30, art.WHITE, bold=True)


def lane_tag(lane: int, side: int) -> str:
    """Beside a figure's feet. It stays in its lane when two ghosts trade places."""
    tag = art.element("circle", r=9, fill=art.SOFT_INK) + art.text(
        lane, size=14, fill=art.WHITE, bold=True
    )
    return placed(tag, (17 * side, 2))


def die(roll: int) -> str:
    """Centred on the origin."""
    face = art.outlined("rect", art.WHITE, weight=2, x=-34, y=-34, width=68, height=68, rx=13)
    if roll == GHOST:
        return face + placed(art.ghost(), (0, 24), 1.12)
    pips = [] if roll == NO_ROLL else _PIPS[roll]
    return face + "".join(
        art.element("circle", cx=16 * x, cy=16 * y, r=6.5, fill=art.INK) for x, y in pips
    )
