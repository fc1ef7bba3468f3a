"""The shell game in words."""

import numpy as np

from ghostgames_env.engine import (
    CHANCE,
    NOBODY,
    PERFECT,
    TERMINAL,
    X_RAY,
    Options,
    Text,
    Voice,
)
from ghostgames_env.games.shell_game.options import swap_counts
from ghostgames_env.games.shell_game.rules import (
    DRAW_LINE_UP,
    DRAW_PAIR,
    DRAW_SWAP_COUNT,
    LANES,
    LINE_UP,
    NOWHERE,
    PAIRS,
    QUESTION,
    SWAP,
    WAIT,
    ShellState,
    is_lined_up,
    line_up,
)

LETTERS = "ABCDEFGH"


def is_bare(state: ShellState) -> bool:
    """The ghosts are lifted to show the line-up, and once the player has pointed."""
    return bool(state.showing == LINE_UP or state.player == TERMINAL)


def knows_line_up(state: ShellState, viewer: int) -> bool:
    return bool(viewer == X_RAY or (viewer == 0 and state.recall[0] == PERFECT))


def caption(state: ShellState) -> str:
    """What this turn shows."""
    if state.pointed != NOWHERE:
        verdict = "Right" if state.returns[0] == 1 else "Wrong"
        lane = state.figures.tolist().index(state.asked)
        return f"{verdict}: {LETTERS[state.asked]} is in lane {lane}"
    if state.player == TERMINAL:
        return "Game over"
    if state.showing == SWAP:
        return "Lanes {} and {} were swapped".format(*PAIRS[state.pair])
    if state.showing == QUESTION:
        return f"Where is {LETTERS[state.asked]}?"
    if state.showing == LINE_UP:
        return "This is the line-up"
    return "The figures are covered" if is_lined_up(state) else "Setting up"


def _is_count(state: ShellState) -> bool:
    return bool(state.player == CHANCE and state.event == DRAW_SWAP_COUNT)


class ShellText(Text[ShellState]):
    def describe(self, state: ShellState, number: int) -> str:
        if state.player != CHANCE:
            return "seat 0 waits" if number == WAIT else f"seat 0 points at lane {number}"
        if state.event == DRAW_SWAP_COUNT:
            return f"there will be {number} swap{'s' * (number != 1)}"
        if state.event == DRAW_LINE_UP:
            figures = np.zeros(LANES, np.int8)
            line_up(figures, int(state.ghosts), number)
            return "the figures line up as " + " ".join(LETTERS[n] for n in figures[: state.ghosts])
        if state.event == DRAW_PAIR:
            return "the ghosts in lanes {} and {} are swapped".format(*PAIRS[number])
        return f"figure {LETTERS[number]} is asked for"

    def board(self, state: ShellState, seat: int | None) -> str:
        lanes = range(state.ghosts if is_lined_up(state) else 0)
        is_shown = is_bare(state) or knows_line_up(state, NOBODY if seat is None else seat)
        figures = (LETTERS[state.figures[lane]] if is_shown else "?" for lane in lanes)
        rows = ["lane    " + " ".join(map(str, lanes)), "figure  " + " ".join(figures)]
        return "\n".join([caption(state), *rows * bool(lanes)])

    def rules(self, options: Options) -> list[str]:
        ghosts, counts = options["ghosts"], swap_counts(options)
        count = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (len(counts) > 1)
        followed = Voice.listed(LETTERS[: options["follow"]], "or")
        return [
            f"Follow the figures while their ghosts change places. There are {ghosts} figures, "
            f"{Voice.listed(LETTERS[:ghosts])}, each in a lane of its own, numbered from 0. "
            "You see their line-up once, and then ghosts that all look alike cover them.",
            "Then two ghosts at a time swap lanes, and take their figures along. You are shown "
            f"only which two lanes, and can only wait. The number of swaps is {count}.",
            f"At the end you are asked where {followed} is. Point at its lane to win.",
        ]

    def perceive(self, before: ShellState, number: int, after: ShellState, seat: int) -> list[str]:
        """All is in plain view, but for the number of swaps to come."""
        return [] if _is_count(before) else [self.describe(before, number)]

    def colours(self, state: ShellState) -> list[int]:
        return [0]

    def narrate(
        self, before: ShellState, number: int, after: ShellState, viewer: int, you: int = NOBODY
    ) -> str:
        if before.player == CHANCE:
            words = self.describe(before, number)
            is_hidden = _is_count(before) and viewer != X_RAY
            return "" if is_hidden else f"{words[0].upper()}{words[1:]}."
        if number == WAIT:
            return f"{self.voice(before, you).does(0, 'wait')}."
        return f"{self.voice(before, you).does(0, 'point')} at lane {number}. {caption(after)}."

    def prompt(self, state: ShellState) -> str:
        if state.showing == QUESTION:
            return f"{caption(state)} Point at its ghost."
        return f"{caption(state)}. Go on when you are ready."

    def label(self, state: ShellState, action: int, viewer: int) -> str:
        return "Go on" if action == WAIT else f"Point at lane {action}"
