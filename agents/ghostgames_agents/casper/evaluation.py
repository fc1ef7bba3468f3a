"""Each seat's chance of winning from a position between spins, by a network or by plain weights."""

from collections.abc import Mapping

import numpy as np

from ghostgames_agents.casper.features import (
    AT_RISK,
    FEATURES,
    FOG_FEATURES,
    LISTING,
    STANDS,
    feature_of,
    list_features,
    side_of,
)
from ghostgames_agents.casper.search import CAPTOR_GAIN, WORTH
from ghostgames_env import TERMINAL
from ghostgames_env.games.casper.board import HOME, SIDES, START, CasperState
from ghostgames_env.simulation.jit.compiler import as_index, as_int, compiled, inlined
from ghostgames_env.simulation.jit.structs import struct_dtype
from ghostgames_env.simulation.jit.vectors import load_vector, rectified, store_vector
from ghostgames_env.utils.types import Doubles, Floats, Struct, Structs

# Fixed, so that the compiler can unroll the loops.
WIDE, NARROW = 64, 32
# Weights are (inputs, outputs). ReLU follows the first two layers, and the last scores each side.
SHAPES = {
    "wide_weight": (FEATURES, WIDE),
    "wide_bias": (WIDE,),
    "narrow_weight": (WIDE, NARROW),
    "narrow_bias": (NARROW,),
    "score_weight": (NARROW, SIDES),
    "score_bias": (SIDES,),
}
FOG_SHAPES = SHAPES | {"wide_weight": (FOG_FEATURES, WIDE)}
JUDGE = struct_dtype(
    [
        *((name, np.float32, shape) for name, shape in FOG_SHAPES.items()),
        ("is_linear", np.int32),  # then the first layer's first outputs are the scores
    ]
)
SCRATCH = struct_dtype(
    [
        *LISTING.descr,
        ("wide", np.float32, (WIDE,)),
        ("narrow", np.float32, (NARROW,)),
        ("scores", np.float32, (WIDE,)),  # by side; a linear judge writes more
    ]
)

_CACHE_LINE = 64
# For the plain judge: the lead, in squares, that multiplies a seat's odds by e.
_SQUARES_PER_LOGIT = 60
# The seat to spin next can still get out of the way.
_MOVERS_RISK = 0.3


def _new_judge() -> Structs:
    """At the start of a cache line, since a vector that lies across two takes twice as long."""
    buffer = np.zeros(JUDGE.itemsize + _CACHE_LINE, np.uint8)
    return buffer[-buffer.ctypes.data % _CACHE_LINE :][: JUDGE.itemsize].view(JUDGE)


def network_judge(weights: Mapping[str, Floats]) -> Structs:
    judge = _new_judge()
    for name in SHAPES:
        judge[name][0, : len(weights[name])] = weights[name]
    return judge


def plain_judge(players: int) -> Structs:
    """What `heuristic` thinks of progress and danger, for every seat alike."""
    judge = _new_judge()
    judge["is_linear"] = True
    for side in range(SIDES):
        scores = judge["wide_weight"][0, :, side]
        stands, at_risk = (
            slice(feature_of(plane, side, START), feature_of(plane, side, HOME) + 1)
            for plane in (STANDS, AT_RISK)
        )
        scores[stands] = WORTH
        scores[at_risk] = -(WORTH + CAPTOR_GAIN / (players - 1)) * (1 if side else _MOVERS_RISK)
        scores /= _SQUARES_PER_LOGIT
    return judge


@inlined
def _score_sides(judge: Struct, scratch: Struct) -> None:
    wide = load_vector(judge.wide_bias, WIDE)
    for listed in range(scratch.count):
        weights = judge.wide_weight[as_index(scratch.features[listed])]
        wide = wide + scratch.values[listed] * load_vector(weights, WIDE)
    if judge.is_linear:
        store_vector(scratch.scores, wide)
        return
    store_vector(scratch.wide, rectified(wide))
    narrow = load_vector(judge.narrow_bias, NARROW)
    # Four inputs at a time, so that each addition need not wait for the last.
    for unit in range(0, WIDE, 4):
        narrow = narrow + (_from_two(judge, scratch, unit) + _from_two(judge, scratch, unit + 2))
    store_vector(scratch.narrow, rectified(narrow))
    scores = load_vector(judge.score_bias, SIDES)
    for unit in range(NARROW):
        scores = scores + scratch.narrow[unit] * load_vector(judge.score_weight[unit], SIDES)
    store_vector(scratch.scores, scores)


@inlined
def _from_two(judge: Struct, scratch: Struct, unit: int) -> Floats:
    """What this wide unit and the next add to the narrow ones."""
    first: Floats = scratch.wide[unit] * load_vector(judge.narrow_weight[unit], NARROW)
    second: Floats = scratch.wide[unit + 1] * load_vector(judge.narrow_weight[unit + 1], NARROW)
    return first + second


@compiled
def evaluate(state: CasperState, judge: Struct, scratch: Struct, chances: Doubles) -> None:
    """Write `chances` by seat. A truncated game is shared equally."""
    players = state.players
    if state.player == TERMINAL:
        for seat in range(players):
            chances[seat] = (state.returns[seat] * (players - 1) + 1) / players
        return
    list_features(state, as_int(0), scratch)
    judge_listing(state, judge, scratch, chances)


@inlined
def judge_listing(state: CasperState, judge: Struct, scratch: Struct, chances: Doubles) -> None:
    """As `evaluate`, by the features that are in `scratch`."""
    _score_sides(judge, scratch)
    players, highest, total = state.players, -np.inf, 0.0
    for seat in range(players):
        highest = max(highest, scratch.scores[side_of(state, seat)])
    for seat in range(players):
        chances[seat] = np.exp(scratch.scores[side_of(state, seat)] - highest)
        total += chances[seat]
    for seat in range(players):
        chances[seat] /= total
