"""What an agent infers of the 24 line-ups, by a model of its rivals. A belief is (rows, 24)."""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import (
    NONE,
    SELF,
    Board,
    LogEntry,
    codes_in,
)
from ghostgames_agents.spooky_stairs.beliefs.joining import recalled_colours
from ghostgames_env.games.spooky_stairs.beliefs import (
    SWAPPED,
    normalise,
    see_colour,
    watch_handling,
)
from ghostgames_env.games.spooky_stairs.board import (
    COLOURS,
    COVER,
    FEINT,
    LANES,
    LINE_UP_COUNT,
    LINE_UPS,
    MOVE,
    PAIRS,
    SWAP,
)
from ghostgames_env.games.spooky_stairs.observation import HANDLED
from ghostgames_env.simulation.jit.compiler import as_int, compiled, kernel
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

# [colour, line-up]: its lane. [lane, colour, line-up]: whether it is there.
LANE_OF = np.argsort(LINE_UPS, axis=1).T
HOLDS = LINE_UPS.T[:, None, :] == np.arange(COLOURS)[None, :, None]
PAIR_NUMBER = np.zeros((LANES, LANES), np.int64)
PAIR_NUMBER[PAIRS[:, 0], PAIRS[:, 1]] = PAIR_NUMBER[PAIRS[:, 1], PAIRS[:, 0]] = range(len(PAIRS))

# A rule of thumb for a race: each step ahead multiplies the odds by e to this power.
_ODDS_PER_STEP = 0.25
# Even a purposeful rival is allowed this share of handlings at random.
_WHIMS = 0.1


class Model(NamedTuple):
    """How an observer takes a player to behave."""

    swap_chance: float  # that a handling is a swap, other things being equal
    trust: float | None = None  # that a move is of its own figure; None: moves tell nothing
    purpose: float = 0.0  # how strongly it prefers handlings that improve its standing


COIN_TOSS = Model(swap_chance=0.5)
# Not quite 1, so that a figure shown at the top can still set it right.
CREDULOUS = Model(swap_chance=1 - 1e-6)
READER = Model(swap_chance=0.7, trust=0.8, purpose=4.0)
OBSERVERS = {"reader": READER, "credulous": CREDULOUS, "coin_toss": COIN_TOSS}
# Below this chance of being its own, a mover has good reason to think that a ghost is not.
UNLIKELY = 0.1


def uniform(rows: int) -> Doubles:
    return np.full((rows, LINE_UP_COUNT), 1 / LINE_UP_COUNT)


@kernel
def _normalise_all(beliefs: Doubles) -> None:
    for row in range(len(beliefs)):
        normalise(beliefs[row])


def normalised(belief: Doubles) -> Doubles:
    _normalise_all(belief := np.array(belief, order="C"))
    return belief


def strengths(steps: Ints | Doubles, in_play: Bools) -> Doubles:
    return np.asarray(np.exp(_ODDS_PER_STEP * steps) * in_play + 1e-12, np.float64)


def standing(strength: Doubles, colours: Ints, players: int) -> Doubles:
    """(rows, 24): a rough chance that this colour wins, from (rows, lanes) `strengths`."""
    own = np.take_along_axis(strength, LANE_OF[colours], axis=1)
    probabilities: Doubles = own / (strength @ HOLDS[:, :players].sum(axis=1))
    return probabilities


def colour_probabilities(belief: Doubles) -> Doubles:
    """(rows, lanes, colours)."""
    probabilities: Doubles = belief @ HOLDS.reshape(-1, LINE_UP_COUNT).T
    return probabilities.reshape(-1, LANES, COLOURS)


def lane_probabilities(belief: Doubles, colours: Ints) -> Doubles:
    """(rows, lanes): where this colour is."""
    probabilities: Doubles = colour_probabilities(belief)[np.arange(len(belief)), :, colours]
    return probabilities


def disk_of_actor(board: Board, entry: LogEntry) -> Ints:
    disks: Ints = board.disks[np.arange(len(entry.actor)), entry.actor]
    return disks


def swapped(belief: Doubles, entry: LogEntry) -> Doubles:
    return np.take_along_axis(belief, SWAPPED[PAIR_NUMBER[entry.one, entry.other]], axis=1)


def updated(
    belief: Doubles,
    board: Board,
    entry: LogEntry,
    top: int,
    rivals: Model,
    own: Model | None = None,
) -> Doubles:
    """The belief after an entry at `board`.

    With a model for the observer's `own` actions too, it is the belief of one who watches it.
    """
    belief, models = belief.copy(), np.array([own or (None,) * 3, rivals], np.float64)
    _update_all(belief, *board, np.column_stack(entry), top, models, np.empty((2, LINE_UP_COUNT)))
    return belief


@kernel
def _update_all(
    beliefs: Doubles,
    steps: Ints,
    disks: Ints,
    entries: Ints,
    top: int,
    models: Doubles,
    scratch: Doubles,
) -> None:
    """`models`: the observer's own and its rivals', with NaN for None."""
    for row in range(len(beliefs)):
        belief, (actor, kind, one, other, _, colour) = beliefs[row], entries[row]
        swap_chance, trust, purpose = models[as_int(actor != SELF)]
        is_watched, pair = not np.isnan(swap_chance), PAIR_NUMBER[one, other]
        if is_watched and actor == SELF and (kind == SWAP) | (kind == FEINT):
            kind = HANDLED
        if kind == COVER and colour != NONE:
            see_colour(belief, one, colour, disks.shape[1])
        elif kind == SWAP:
            watch_handling(belief, pair, 1.0)
        elif kind == HANDLED and is_watched:
            if purpose:
                _find_appeals(steps[row], top, disks[row], actor, purpose, scratch[0])
                _watch_a_purposeful_handling(belief, pair, swap_chance, steps[row], top, scratch)
            else:
                watch_handling(belief, pair, swap_chance)
        elif kind == MOVE and not np.isnan(trust):
            # Doubt begins only when all figures in play are covered, so any lane in play will do.
            others = -1
            for lane in range(LANES):
                others += steps[row, lane] < top
            for line_up in range(LINE_UP_COUNT):
                is_own = LINE_UPS[line_up, one] == disks[row, actor]
                belief[line_up] *= trust if is_own else (1 - trust) / max(others, 1)
        normalise(belief)


@compiled
def _find_appeals(
    steps: Ints, top: int, disks: Ints, actor: int, purpose: float, appeals: Doubles
) -> None:
    """By line-up, the actor's `standing` to the power of `purpose`."""
    for lane in range(LANES):
        appeals[lane] = np.exp(_ODDS_PER_STEP * steps[lane]) * (steps[lane] < top) + 1e-12
    by_lane = appeals[0], appeals[1], appeals[2], appeals[3]
    for line_up in range(LINE_UP_COUNT):
        total = 0.0
        for colour in range(len(disks)):
            total += by_lane[LANE_OF[colour, line_up]]
        appeals[line_up] = (by_lane[LANE_OF[disks[actor], line_up]] / total) ** purpose + 1e-300


@compiled
def _watch_a_purposeful_handling(
    belief: Doubles, pair: int, swap_chance: float, steps: Ints, top: int, scratch: Doubles
) -> None:
    """It chose by the appeal of the line-up that results, against the mean over its choices."""
    appeals, purposeful = scratch[0], scratch[1]
    for line_up in range(LINE_UP_COUNT):
        total, pairs = 0.0, 0
        for each in range(len(PAIRS)):
            if steps[PAIRS[each, 0]] < top and steps[PAIRS[each, 1]] < top:
                total, pairs = total + appeals[SWAPPED[each, line_up]], pairs + 1
        mean = swap_chance * total / max(pairs, 1) + (1 - swap_chance) * appeals[line_up] + 1e-300
        purposeful[line_up] = belief[line_up] / mean
    watch_handling(belief, pair, swap_chance)
    watch_handling(purposeful, pair, swap_chance)
    for line_up in range(LINE_UP_COUNT):
        chosen = appeals[line_up] * purposeful[line_up]
        belief[line_up] = _WHIMS * belief[line_up] + (1 - _WHIMS) * chosen


def looks_like(codes: Ints, players: int) -> Doubles:
    """(rows, 24): whether each line-up agrees with (rows, lanes) codes; NONE agrees with all."""
    agrees = np.ones((len(codes), LINE_UP_COUNT))
    _see_all(agrees, np.ascontiguousarray(codes, np.int64), players)
    return agrees


@kernel
def _see_all(beliefs: Doubles, codes: Ints, players: int) -> None:
    for row in range(len(beliefs)):
        for lane in range(LANES):
            if codes[row, lane] != NONE:
                see_colour(beliefs[row], lane, codes[row, lane], players)


def shown_line_ups(observation: Floats, players: int, first: Bools) -> Doubles:
    """At a seat's `first` turn, a belief block counts too: the game may start from a position."""
    possible = looks_like(codes_in(observation, "colours"), players)
    if (recalled := recalled_colours(observation[first])).any():
        is_ruled_out = (recalled == 0) & recalled.any(axis=1, keepdims=True)
        possible[first] *= ~is_ruled_out[:, range(LANES), LINE_UPS].any(axis=2)
    return possible


def given(belief: Doubles, possible: Doubles) -> Doubles:
    belief = belief * possible
    return normalised(np.where(belief.any(axis=1, keepdims=True), belief, possible))
