"""Bayes over the 24 line-ups. A belief is (rows, 24), by line-up of colour codes."""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import (
    NONE,
    SELF,
    Board,
    LogEntry,
    codes_in,
    select,
)
from ghostgames_agents.spooky_stairs.beliefs.joining import recalled_colours
from ghostgames_env.engine import Bools, Doubles, Floats, Ints
from ghostgames_env.games.spooky_stairs.beliefs import SWAPPED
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


def normalised(belief: Doubles) -> Doubles:
    """What it has seen may be impossible by its model; then it starts again from ignorance."""
    totals = belief.sum(axis=1, keepdims=True)
    result: Doubles = np.divide(belief, totals, out=uniform(len(belief)), where=totals > 0)
    return result


def strengths(steps: Ints | Doubles, in_play: Bools) -> Doubles:
    return np.asarray(np.exp(_ODDS_PER_STEP * steps) * in_play + 1e-12, np.float64)


def standing(strength: Doubles, colours: Ints, players: int) -> Doubles:
    """(rows, 24): a rough chance that this colour wins, from (rows, lanes) `strengths`."""
    own = np.take_along_axis(strength, LANE_OF[colours], axis=1)
    chances: Doubles = own / (strength @ HOLDS[:, :players].sum(axis=1))
    return chances


def lane_chances(belief: Doubles, colours: Ints) -> Doubles:
    """(rows, lanes): where this colour is."""
    by_colour = (belief @ HOLDS.reshape(-1, LINE_UP_COUNT).T).reshape(-1, LANES, COLOURS)
    chances: Doubles = by_colour[np.arange(len(belief)), :, colours]
    return chances


def disk_of_actor(board: Board, entry: LogEntry) -> Ints:
    disks: Ints = board.disks[np.arange(len(entry.actor)), entry.actor]
    return disks


def swapped(belief: Doubles, entry: LogEntry) -> Doubles:
    return np.take_along_axis(belief, SWAPPED[PAIR_NUMBER[entry.one, entry.other]], axis=1)


def _after_handling(
    belief: Doubles, board: Board, entry: LogEntry, model: Model, top: int
) -> Doubles:
    as_swap, as_feint = model.swap_chance * belief, (1 - model.swap_chance) * belief
    if model.purpose:
        in_play = board.steps < top
        players, rows = board.disks.shape[1], np.arange(len(belief))
        chances = standing(strengths(board.steps, in_play), disk_of_actor(board, entry), players)
        appeal = chances**model.purpose + 1e-300
        pairs = in_play[:, PAIRS].all(axis=2)
        pair_count = np.maximum(pairs.sum(axis=1, keepdims=True), 1)
        mean_swap = np.einsum("rp,rpl->rl", pairs / pair_count, appeal[:, SWAPPED])
        mean = model.swap_chance * mean_swap + (1 - model.swap_chance) * appeal + 1e-300
        chosen = appeal[rows[:, None], SWAPPED[PAIR_NUMBER[entry.one, entry.other]]]
        as_swap *= _WHIMS + (1 - _WHIMS) * chosen / mean
        as_feint *= _WHIMS + (1 - _WHIMS) * appeal / mean
    return swapped(as_swap, entry) + as_feint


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
    belief, kind, is_own = belief.copy(), entry.kind, entry.actor == SELF
    if own is not None:
        kind = np.where(is_own & ((kind == SWAP) | (kind == FEINT)), HANDLED, kind)
    rows = (kind == COVER) & (entry.colour != NONE)
    belief[rows] *= HOLDS[entry.one[rows], entry.colour[rows]]
    rows = kind == SWAP
    belief[rows] = swapped(belief[rows], select(entry, rows))
    for model, actors in ((rivals, ~is_own), (own, is_own)):
        if model is None:
            continue
        rows = actors & (kind == HANDLED)
        if rows.any():
            at = select(board, rows), select(entry, rows)
            belief[rows] = _after_handling(belief[rows], *at, model, top)
        rows = actors & (kind == MOVE)
        if model.trust is not None and rows.any():
            moved_own = HOLDS[entry.one[rows], disk_of_actor(board, entry)[rows]]
            # Doubt begins only when all figures in play are covered, so any lane in play will do.
            others = np.maximum((board.steps[rows] < top).sum(axis=1, keepdims=True) - 1, 1)
            belief[rows] *= np.where(moved_own, model.trust, (1 - model.trust) / others)
    return normalised(belief)


def looks_like(codes: Ints, players: int) -> Doubles:
    """(rows, 24): whether each line-up agrees with (rows, lanes) codes; NONE agrees with all."""
    supposed, seen = np.minimum(LINE_UPS, players), np.minimum(codes, players)[:, None, :]
    agrees: Doubles = ((supposed == seen) | (seen == NONE)).all(axis=2).astype(np.float64)
    return agrees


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
