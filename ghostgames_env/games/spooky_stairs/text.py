"""The staircase as text, and actions in words."""

from ghostgames_env.engine import (
    CHANCE,
    DRAW_FIRST_PLAYER,
    NOBODY,
    Options,
    Text,
    headline,
    seat_after,
)
from ghostgames_env.games.spooky_stairs import narration
from ghostgames_env.games.spooky_stairs.board import (
    COVER,
    FEINT,
    GHOST,
    LINE_UPS,
    LOG_LENGTH,
    MOVE,
    SWAP,
    SWAP_DISKS,
    StairsState,
    in_play,
    is_roll,
    is_shown,
    kind_of,
    line_up_drawn,
    operand_of,
    pair_of,
)
from ghostgames_env.games.spooky_stairs.how_to_play import how_to_play
from ghostgames_env.games.spooky_stairs.narration import letter_of
from ghostgames_env.games.spooky_stairs.observation import HANDLED, first_entry_seen, kind_seen

_VERBS = {SWAP: "swaps", FEINT: "feints with", HANDLED: "handles"}


class StairsText(Text[StairsState]):
    def describe(self, state: StairsState, number: int) -> str:
        if state.player != CHANCE:
            kind, operand = kind_of(number), operand_of(number)
            colour = state.figures[operand] if kind == COVER else 0
            return _action_text(state, state.mover, kind, operand, state.roll, colour)
        if is_roll(state.event):
            return f"seat {state.mover} rolls {_roll_text(number + 1)}"
        if state.event == DRAW_FIRST_PLAYER:
            return f"seat {number} starts"
        colours = LINE_UPS[line_up_drawn(state, number), : state.ghosts]
        return "the figures line up as " + " ".join(letter_of(state, colour) for colour in colours)

    def board(self, state: StairsState, seat: int | None) -> str:
        viewer = NOBODY if seat is None else seat
        lines = [headline(state) + (f"; rolled {_roll_text(state.roll)}" if state.roll else "")]
        for lane in range(state.ghosts):
            stairs = ["."] * int(state.top) + ["^"]
            stairs[state.steps[lane]] = (
                letter_of(state, state.figures[lane]) if is_shown(state, lane) else "?"
            )
            notes = "" if seat is None else _lane_notes(state, seat, lane)
            lines.append(f"lane {lane}  {' '.join(stairs)}  step {state.steps[lane]}{notes}")
        lines.append("disks: " + ", ".join(_seat_text(state, s) for s in range(state.players)))
        for number in range(first_entry_seen(state, viewer), state.logged):
            lines.append("- " + _entry_text(state, viewer, number % LOG_LENGTH))
        return "\n".join(lines)

    def rules(self, options: Options) -> list[str]:
        return how_to_play(options)

    def perceive(
        self, before: StairsState, number: int, after: StairsState, seat: int
    ) -> list[str]:
        """Every step is in plain view, but for the choice between a secret swap and a feint."""
        if before.player == CHANCE:
            return [self.describe(before, number)]
        lines = [_entry_text(after, seat, before.logged % LOG_LENGTH)]
        lane = operand_of(number)
        if kind_of(number) == MOVE and not in_play(after, lane):
            lines.append(f"{letter_of(after, after.figures[lane])} is at the top")
        return lines

    def colours(self, state: StairsState) -> list[int]:
        return list(state.disks[: state.players].tolist())

    def narrate(
        self, before: StairsState, number: int, after: StairsState, viewer: int, you: int = NOBODY
    ) -> str:
        return narration.narrate(before, number, after, viewer, self.voice(before, you))

    def prompt(self, state: StairsState) -> str:
        return narration.prompt(state)

    def label(self, state: StairsState, action: int, viewer: int) -> str:
        return narration.label(state, action, viewer)


def _lane_notes(state: StairsState, viewer: int, lane: int) -> str:
    """What a seat's observation holds of a lane, beyond what the spectators are shown."""
    if is_shown(state, lane):
        return "  (arrived covered)" * bool(state.covered[lane])
    probabilities = narration.remembered(state, viewer, lane).items()
    held = ", ".join(f"{letter} {100 * chance:.4g}%" for letter, chance in probabilities)
    return f"  holds {held}" * bool(held)


def _roll_text(roll: int) -> str:
    return "a ghost" if roll == GHOST else str(roll)


def _action_text(
    state: StairsState, seat: int, kind: int, operand: int, roll: int, colour: int
) -> str:
    if kind == MOVE:
        return f"seat {seat} moves lane {operand} up by {roll}"
    if kind == COVER:
        return f"seat {seat} covers {letter_of(state, colour)} in lane {operand}"
    one, other = pair_of(operand)
    if kind == SWAP_DISKS:
        one, other = sorted([seat_after(state, seat, one), seat_after(state, seat, other)])
        return f"seat {seat} swaps the disks of seats {one} and {other}"
    return f"seat {seat} {_VERBS[kind]} the ghosts in lanes {one} and {other}"


def _entry_text(state: StairsState, viewer: int, entry: int) -> str:
    what = kind_seen(state, viewer, entry), operand_of(state.log_action[entry])
    details = state.log_roll[entry], state.log_colour[entry]
    return _action_text(state, state.log_seat[entry], *what, *details)


def _seat_text(state: StairsState, seat: int) -> str:
    place = f" (place {state.places[seat]})" if state.places[seat] else ""
    return f"seat {seat} has {letter_of(state, state.disks[seat])}{place}"
