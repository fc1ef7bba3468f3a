"""Where each square lies on the cross, as (column, row) from the centre, rows downwards."""

from ghostgames_env.games.casper.board import OWN_STAR, SIDES, on_track, square_of

ARM = 8
TIP = ARM + 1

Cell = tuple[int, int]

# Side 0: from its entry star up the lower arm, out along the right arm, round its tip and back
# to the next entry star.
_SIDE_CELLS = [
    *((1, row) for row in range(5, 1, -1)),
    *((column, 1) for column in range(2, TIP + 1)),
    (TIP, 0),
    *((column, -1) for column in range(TIP, 5, -1)),
]


def turned(cell: Cell, side: int) -> Cell:
    """From side 0 to this side."""
    column, row = cell
    for _ in range(side):
        column, row = row, -column
    return column, row


TRACK_CELLS = [turned(cell, side) for side in range(SIDES) for cell in _SIDE_CELLS]


def cell_of(side: int, progress: int) -> Cell:
    """For a disc on the track or its home path."""
    if on_track(progress):
        return TRACK_CELLS[square_of(side, progress)]
    return turned((0, TIP - (progress - OWN_STAR)), side)
