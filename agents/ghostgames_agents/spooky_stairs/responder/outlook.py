"""What each of the observer's actions leads to, over all worlds, as a value network's features."""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, SEEN_AS
from ghostgames_agents.spooky_stairs.responder.worlds import Worlds, apply_at
from ghostgames_agents.spooky_stairs.solver.indexing import HERO, Space, value_of
from ghostgames_agents.spooky_stairs.solver.perfect_play import perfect_play
from ghostgames_env import TERMINAL, Game, load
from ghostgames_env.games.spooky_stairs.board import (
    FEINT,
    HIGHEST_NUMBER,
    LANES,
    StairsState,
    owner_of,
)
from ghostgames_env.games.spooky_stairs.rules import apply_action
from ghostgames_env.simulation.jit.compiler import as_int, compiled, kernel
from ghostgames_env.simulation.state_struct import DICE, MAX_PLAYERS
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

# What the next rival would do with this roll shows where it thinks its figure is.
_PROBING_ROLL = 3
_SUMS_BY_LANE = 2 * MAX_PLAYERS + 1
_BY_LANE = 3 + HIGHEST_NUMBER + _SUMS_BY_LANE
_TURNS_COUNTED = 8
# First the open game's value, now and after that move of the rival's; then lanes and turns left.
FEATURES = 2 + LANES * _BY_LANE + _TURNS_COUNTED
_SUMS = 4 + _SUMS_BY_LANE * LANES


class Outlook(NamedTuple):
    """One row for each legal action, in the order of `mask.nonzero()`."""

    ends: Doubles  # the expected return from the worlds in which it ends the game
    goes_on: Doubles  # the chance of the others
    features: Floats  # of those others


class OpenGame(NamedTuple):
    """The values of perfect play without secrets. With more than two players there are none."""

    space: Space
    values: Doubles

    @staticmethod
    def of(game: Game) -> "OpenGame":
        if game.players > 2:
            return OpenGame(Space(game.players, game.options["steps"], True, 1), np.zeros(0))
        solved = perfect_play(load(game.id, **game.options | {"secret_swaps": False}))
        return OpenGame(solved.space, solved.values)


@compiled
def _worth(state: StairsState, known: OpenGame) -> float:
    """The observer's return without secrets, or else a guess at it from the race."""
    if len(known.values) or state.player == TERMINAL:
        return value_of(state, as_int(HERO), known.space, known.values)
    own = total = 0.0
    for lane in range(LANES):
        owner = owner_of(state, state.figures[lane])
        if owner >= 0:
            odds = (state.top - state.steps[lane] + 1.0) ** -3
            own, total = own + odds * (owner == HERO), total + odds
    return float((own / total * state.players - 1) / (state.players - 1))


def outlook(worlds: Worlds, known: OpenGame, slots: Ints, mask: Bools) -> Outlook:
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
        probabilities, places = worlds.probabilities[slots[rows], own], pairs[rows, action]
        _add_up(after, rolled, probabilities, moves[action], places, known, public, sums)
    goes_on = sums[:, 1]
    return Outlook(
        sums[:, 0], goes_on, _features(public, sums[:, 2:] / goes_on[:, None].clip(1e-12))
    )


@kernel
def _add_up(
    after: Structs,
    rolled: Structs,
    probabilities: Doubles,
    moves: Doubles,
    places: Ints,
    known: OpenGame,
    public: Structs,
    sums: Doubles,
) -> None:
    """Each world's share of its action's `sums`. It spoils `after`."""
    for world in range(len(after)):
        state, chance, total = after[world], probabilities[world], sums[places[world]]
        if state.player == TERMINAL:
            total[0] += chance * state.returns[HERO]
            continue
        public[places[world]] = state
        total[1] += chance
        total[2] += chance * _worth(state, known)
        for lane in range(LANES):
            owner, moved = owner_of(rolled[world], rolled[world].figures[lane]), moves[world, lane]
            first = 4 + _SUMS_BY_LANE * lane
            total[first + 2 * MAX_PLAYERS] += chance * moved
            if owner >= 0:
                total[first + owner] += chance
                total[first + MAX_PLAYERS + owner] += chance * moved
            if moved:
                after[world] = rolled[world]
                apply_action(state, as_int(lane))
                total[3] += chance * moved * _worth(state, known)


def _features(states: Structs, means: Doubles) -> Floats:
    """Lanes go by their steps, so that what is learnt of one order holds for all."""
    top, probabilities = (
        states["top"][:, None].clip(1),
        means[:, 2:].reshape(len(states), LANES, -1),
    )
    steps = states["steps"].astype(np.float64)
    behind = (
        steps.max(axis=1, where=steps < top, initial=0, keepdims=True) - steps
    ) / HIGHEST_NUMBER
    near_the_top = (top - steps)[:, :, None] <= np.arange(1, 1 + HIGHEST_NUMBER)
    lanes = np.dstack(
        [steps / top, np.tanh(behind), states["covered"], near_the_top, probabilities]
    )
    order = np.argsort(
        steps + probabilities[:, :, :MAX_PLAYERS] @ 0.5 ** np.arange(1, 1 + MAX_PLAYERS), axis=1
    )
    lanes = np.take_along_axis(lanes, order[:, :, None], axis=1).reshape(len(states), -1)
    left = (states["max_turns"] - states["turns"])[:, None] <= np.arange(1, 1 + _TURNS_COUNTED)
    return np.hstack([means[:, :2], lanes, left], dtype=np.float32)
