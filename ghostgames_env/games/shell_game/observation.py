"""What the player sees, what a critic may see, and what there is to remember."""

import numpy as np

from ghostgames_env.engine import (
    PERFECT,
    RECALL_BLOCK,
    Floats,
    Layout,
    compiled,
    inlined,
)
from ghostgames_env.games.shell_game.rules import (
    LANES,
    LINE_UP,
    MAX_SWAPS,
    PAIRS,
    QUESTION,
    SWAP,
    ShellState,
    is_lined_up,
)

LAYOUT = Layout()
_LINE_UP = LAYOUT.add("line_up", LANES, LANES)  # [figure, lane]
_SWAPPED = LAYOUT.add("swapped", LANES)
_ASKED = LAYOUT.add("asked", LANES)
_RECALLED = LAYOUT.add(RECALL_BLOCK, LANES, LANES)

TRUTH_LAYOUT = Layout()
_TRUE_LINE_UP = TRUTH_LAYOUT.add("line_up", LANES, LANES)
_TRUE_ASKED = TRUTH_LAYOUT.add("asked", LANES)
_SWAPS_LEFT = TRUTH_LAYOUT.add("swaps_left", 1)
# So that short games show too.
_ON_A_LOG_SCALE = (np.log1p(np.arange(MAX_SWAPS + 1)) / np.log1p(MAX_SWAPS)).astype(np.float32)


@inlined
def _write_line_up(state: ShellState, out: Floats, start: int) -> None:
    for lane in range(state.ghosts if is_lined_up(state) else 0):
        out[start + LANES * state.figures[lane] + lane] = 1


@compiled
def observe(state: ShellState, seat: int, out: Floats) -> None:
    if state.showing == LINE_UP:
        _write_line_up(state, out, _LINE_UP)
    elif state.showing == SWAP:
        out[_SWAPPED + PAIRS[state.pair, 0]] = out[_SWAPPED + PAIRS[state.pair, 1]] = 1
    elif state.showing == QUESTION:
        out[_ASKED + state.asked] = 1
    if state.recall[seat] == PERFECT:
        _write_line_up(state, out, _RECALLED)


@compiled
def truth(state: ShellState, out: Floats) -> None:
    _write_line_up(state, out, _TRUE_LINE_UP)
    out[_TRUE_ASKED + state.asked] = state.showing == QUESTION
    out[_SWAPS_LEFT] = _ON_A_LOG_SCALE[state.swaps_left]


@inlined
def lanes_by_figure(state: ShellState, seat: int, out: Floats) -> None:
    """(figure, lane). The row of a figure that is not in play is all 0."""
    for lane in range(state.ghosts):
        out[state.figures[lane], lane] = 1
