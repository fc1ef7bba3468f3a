"""All that a seat knows of a game, and the histories that it cannot tell from the true one."""

from collections.abc import Callable, Sequence
from math import factorial
from typing import NamedTuple

import numpy as np

from ghostgames_env.engine import CHANCE, MAX_PLAYERS, NOBODY, Bools, Doubles, Floats, Layout
from ghostgames_env.games.spooky_stairs.beliefs import SWAPPED
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    COVER,
    FEINT,
    FIRST_ACTION,
    GHOST,
    HIGHEST_NUMBER,
    LANES,
    LINE_UPS,
    MOVE,
    PAIR_COUNT,
    PAIRS,
    SWAP,
    SWAP_DISKS,
    StairsState,
    in_play,
    line_up_drawn,
)
from ghostgames_env.games.spooky_stairs.observation import CODES, HANDLED, LAYOUT, NEUTRAL

_UNSEEN = -1
_PAIRS = [tuple(pair) for pair in PAIRS.tolist()]
# Actions as a seat sees them: a rival's secret swap or feint is numbered after the true ones.
_FIRST = (*FIRST_ACTION, ACTIONS)
_SWAPS, _FEINTS, _HANDLINGS = (
    range(_FIRST[kind], _FIRST[kind] + PAIR_COUNT) for kind in (SWAP, FEINT, HANDLED)
)


class Knowledge(NamedTuple):
    """Colours are by lane, with NEUTRAL for every neutral."""

    seat: int
    first_player: int  # or NOBODY
    line_up: tuple[int, ...]  # empty until it is drawn
    turns: tuple[int, ...]  # the die's outcomes and the actions as it saw them, alternately
    at_top: tuple[int, ...]  # _UNSEEN for a lane in play


class StairsInformationSets:
    def __init__(self, blank: StairsState) -> None:
        self._players, self._first_player = int(blank.players), int(blank.mover)
        self._secret_swaps = bool(blank.secret_swaps)
        self._drawn = [line_up_drawn(blank, outcome) for outcome in range(factorial(blank.ghosts))]
        self._looks = np.where(self._players > LINE_UPS, LINE_UPS, NEUTRAL)  # [line-up, lane]
        self.layout = Layout()
        self.layout.add("seat", MAX_PLAYERS)
        self.layout.add("first_player", MAX_PLAYERS)
        self.layout.add("line_up", LANES, CODES)
        self.layout.add("rolls", int(blank.max_turns), GHOST)
        self.layout.add("actions", int(blank.max_turns), _HANDLINGS.stop)

    def known(self, history: Sequence[tuple[int, int]], state: StairsState, seat: int) -> Knowledge:
        numbers = [
            self._as_seen(number, player not in (seat, CHANCE)) for player, number in history
        ]
        is_drawn = self._first_player == NOBODY and numbers
        first_player = numbers.pop(0) if is_drawn else self._first_player
        if not numbers:
            return Knowledge(seat, first_player, (), (), (_UNSEEN,) * LANES)
        line_up = self._looks[self._drawn[numbers.pop(0)]].tolist()
        at_top = (
            _UNSEEN if in_play(state, lane) else colour if colour < self._players else NEUTRAL
            for lane, colour in enumerate(state.figures.tolist())
        )
        return Knowledge(seat, first_player, tuple(line_up), tuple(numbers), tuple(at_top))

    def _as_seen(self, number: int, is_a_rivals: bool) -> int:
        if is_a_rivals and self._secret_swaps:
            for actions in (_SWAPS, _FEINTS):
                if number in actions:
                    return _HANDLINGS[actions.index(number)]
        return number

    def observed(
        self, before: Knowledge | None, action: int, observation: Floats, seat: int
    ) -> Knowledge:
        log = _log_in(observation)
        if before is None:
            before, turns = self._at_the_start(observation, log, seat), []
        else:
            turns = list(before.turns)
            if not log or log[0].actor != 0:  # recall="rivals_only" has left it out
                turns.append(action)
        for entry in log:
            if len(turns) % 2 == 0:  # the roll for its own action is there already
                turns.append((entry.number if entry.kind == MOVE else GHOST) - 1)
            turns.append(self._as_seen(self._action_of(entry), entry.actor != 0))
        turns.append(int(_block(observation, "roll").argmax()))
        shown = self._colours_shown(observation, before.seat)
        at_top = np.where(_block(observation, "steps") == 1, shown, _UNSEEN)
        return before._replace(turns=tuple(turns), at_top=tuple(at_top.tolist()))

    def _at_the_start(self, observation: Floats, log: list["_Entry"], seat: int) -> Knowledge:
        """No swap can come before a seat's first turn, so it has seen each colour in its lane."""
        offset = log[0].actor if log else 0
        if self._first_player != NOBODY:
            seat = (self._first_player - offset) % self._players
        line_up = self._colours_shown(observation, seat)
        for entry in log:
            if entry.kind == COVER:
                line_up[entry.targets[0]] = (entry.code + seat) % self._players
        return Knowledge(seat, (seat + offset) % self._players, tuple(line_up), (), ())

    def _colours_shown(self, observation: Floats, seat: int) -> list[int]:
        """A ghost counts as NEUTRAL."""
        codes = _block(observation, "colours")[:, :NEUTRAL].tolist()
        return [(row.index(1) + seat) % self._players if 1 in row else NEUTRAL for row in codes]

    def _action_of(self, entry: "_Entry") -> int:
        targets = entry.targets
        if entry.kind == SWAP_DISKS:
            targets = tuple(sorted((target - entry.actor) % self._players for target in targets))
        return _FIRST[entry.kind] + (targets[0] if entry.kind < SWAP else _PAIRS.index(targets))

    def write(self, knowledge: Knowledge, out: Floats) -> None:
        ones = {
            "seat": [knowledge.seat],
            "first_player": [knowledge.first_player] * (knowledge.first_player != NOBODY),
            "line_up": knowledge.line_up,
            "rolls": knowledge.turns[::2],
            "actions": knowledge.turns[1::2],
        }
        for name, columns in ones.items():
            start, width = self.layout.slices[name].start, self.layout.shapes[name][-1]
            out[[start + row * width + column for row, column in enumerate(columns)]] = 1

    def draw_history(self, knowledge: Knowledge, uniform: Callable[[], float]) -> list[int]:
        is_drawn = self._first_player == NOBODY != knowledge.first_player
        history = [knowledge.first_player] * is_drawn
        if not knowledge.line_up:
            return history
        # Backwards: for each line-up, the chance that it leads to the figures shown at the top.
        fits = [self._agreeing(knowledge.at_top).astype(np.float64)]
        for number in reversed(knowledge.turns):
            if number in _SWAPS:
                fits.append(fits[-1][SWAPPED[_SWAPS.index(number)]])
            elif number in _HANDLINGS:
                fits.append((fits[-1] + fits[-1][SWAPPED[_HANDLINGS.index(number)]]) / 2)
        outcome = _draw((fits.pop() * self._agreeing(knowledge.line_up))[self._drawn], uniform)
        history.append(outcome)
        line_up = self._drawn[outcome]
        for number in knowledge.turns:
            if number in _SWAPS or number in _HANDLINGS:
                fit = fits.pop()
            if number in _HANDLINGS:
                pair = _HANDLINGS.index(number)
                swaps = _draw(fit[[line_up, SWAPPED[pair, line_up]]], uniform)
                number = (_SWAPS if swaps else _FEINTS)[pair]
            if number in _SWAPS:
                line_up = SWAPPED[_SWAPS.index(number), line_up]
            history.append(number)
        return history

    def _agreeing(self, colours: Sequence[int]) -> Bools:
        """For each line-up, whether it looks like this."""
        agrees: Bools = np.all((self._looks == colours) | np.equal(colours, _UNSEEN), axis=1)
        return agrees


def _draw(weights: Doubles, uniform: Callable[[], float]) -> int:
    totals = weights.cumsum()
    # The second bound is for a sampler that gives exactly 1.
    return int(min(totals.searchsorted(uniform() * totals[-1], "right"), totals.argmax()))


class _Entry(NamedTuple):
    """An action in an observation's log. Seats and codes count from the observer."""

    actor: int
    kind: int
    targets: tuple[int, ...]
    number: int
    code: int


def _block(observation: Floats, name: str) -> Floats:
    return observation[LAYOUT.slices[name]].reshape(LAYOUT.shapes[name])


def _log_in(observation: Floats) -> list[_Entry]:
    names = "log_seat", "log_kind", "log_targets", "log_number", "log_colour"
    rows = zip(*(_block(observation, name).tolist() for name in names), strict=True)
    return [
        _Entry(
            seats.index(1),
            kinds.index(1),
            tuple(index for index, is_named in enumerate(targets) if is_named),
            round(share * HIGHEST_NUMBER),
            codes.index(max(codes)),
        )
        for seats, kinds, targets, share, codes in rows
        if 1 in kinds
    ]
