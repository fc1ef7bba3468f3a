"""What each of the observer's actions leads to, over all worlds, as a value network's features."""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, SEEN_AS
from ghostgames_agents.spooky_stairs.responder.worlds import RIVAL, Worlds, apply_at
from ghostgames_agents.spooky_stairs.solver.indexing import HERO, Space, value_of
from ghostgames_agents.spooky_stairs.solver.value_function import ValueFunction
from ghostgames_env import TERMINAL
from ghostgames_env.engine import DICE, Bools, Doubles, Floats, Ints, Structs, as_int, kernel
from ghostgames_env.games.spooky_stairs.board import FEINT, HIGHEST_NUMBER, LANES
from ghostgames_env.games.spooky_stairs.rules import apply_action

# The rival is asked what it would do with this roll, which shows where it thinks its figure is.
_PROBING_ROLL = 3
_BY_LANE = 8 + HIGHEST_NUMBER
_TURNS_COUNTED = 8
# First the open game's value, now and after that move of the rival's; then lanes and turns left.
FEATURES = 2 + LANES * _BY_LANE + _TURNS_COUNTED
_SUMS = 4 + 5 * LANES


class Outlook(NamedTuple):
    """One row for each legal action, in the order of `mask.nonzero()`."""

    ends: Doubles  # the expected return from the worlds in which it ends the game
    goes_on: Doubles  # the chance of the others
    features: Floats  # of those others


def outlook(worlds: Worlds, solved: ValueFunction, slots: Ints, mask: Bools) -> Outlook:
    pairs = np.cumsum(mask).reshape(mask.shape) - 1
    sums, public = np.zeros((mask.sum(), _SUMS)), np.zeros(mask.sum(), worlds.states.dtype)
    all_rows, all_worlds = worlds.live(slots)
    moves: dict[int, Doubles] = {}
    for action in np.flatnonzero(mask.any(axis=0)).tolist():
        rows, own = all_rows[mask[all_rows, action]], all_worlds[mask[all_rows, action]]
        after = worlds.states[slots[rows], own]
        apply_at(after, np.arange(len(rows)), np.full(len(rows), action))
        rolled, asked = (
            after.copy(),
            np.flatnonzero((after["player"] != TERMINAL) & (after["event"] == DICE)),
        )
        apply_at(rolled, asked, np.full(len(asked), _PROBING_ROLL - 1))
        if KINDS[action] == FEINT:  # which the rival cannot tell from the swap
            moves[action] = moves[SEEN_AS[action]]
        else:
            moves[action] = np.zeros((len(rows), LANES))
            if len(asked):
                policy = worlds.what_if(slots[rows[asked]], own[asked], rolled[asked])
                moves[action][asked] = policy[:, :LANES]
        chances, places = worlds.chances[slots[rows], own], pairs[rows, action]
        _add_up(
            after, rolled, chances, moves[action], places, solved.space, solved.values, public, sums
        )
    goes_on = sums[:, 1]
    return Outlook(
        sums[:, 0], goes_on, _features(public, sums[:, 2:] / goes_on[:, None].clip(1e-12))
    )


@kernel
def _add_up(
    after: Structs,
    rolled: Structs,
    chances: Doubles,
    moves: Doubles,
    places: Ints,
    space: Space,
    values: Doubles,
    public: Structs,
    sums: Doubles,
) -> None:
    """Each world's share of its action's `sums`. It spoils `after`."""
    for world in range(len(after)):
        state, chance, total = after[world], chances[world], sums[places[world]]
        if state.player == TERMINAL:
            total[0] += chance * state.returns[HERO]
            continue
        public[places[world]] = state
        total[1] += chance
        total[2] += chance * value_of(state, as_int(HERO), space, values)
        for lane in range(LANES):
            figure, moved = rolled[world].figures[lane], moves[world, lane]
            own, rivals = figure == rolled[world].disks[HERO], figure == rolled[world].disks[RIVAL]
            for index, share in enumerate(
                (1.0 * own, 1.0 * rivals, moved, own * moved, rivals * moved)
            ):
                total[4 + 5 * lane + index] += chance * share
            if moved:
                after[world] = rolled[world]
                apply_action(state, as_int(lane))
                total[3] += chance * moved * value_of(state, as_int(HERO), space, values)


def _features(states: Structs, means: Doubles) -> Floats:
    """Lanes go by their steps, so that what is learnt of one order holds for all."""
    top, chances = states["top"][:, None].clip(1), means[:, 2:].reshape(len(states), LANES, -1)
    steps = states["steps"].astype(np.float64)
    behind = (
        steps.max(axis=1, where=steps < top, initial=0, keepdims=True) - steps
    ) / HIGHEST_NUMBER
    near_the_top = (top - steps)[:, :, None] <= np.arange(1, 1 + HIGHEST_NUMBER)
    lanes = np.dstack([steps / top, np.tanh(behind), states["covered"], near_the_top, chances])
    order = np.argsort(steps + 0.5 * chances[:, :, 0] + 0.25 * chances[:, :, 1], axis=1)
    lanes = np.take_along_axis(lanes, order[:, :, None], axis=1).reshape(len(states), -1)
    left = (states["max_turns"] - states["turns"])[:, None] <= np.arange(1, 1 + _TURNS_COUNTED)
    return np.hstack([means[:, :2], lanes, left], dtype=np.float32)
