"""Each seat's chance of winning from a position between spins, by a network or by plain weights."""

from collections.abc import Mapping

import numpy as np

from ghostgames_agents.casper.features import (
    AT_RISK,
    FEATURES,
    LISTING,
    STANDS,
    feature_of,
    list_features,
    side_of,
)
from ghostgames_agents.casper.search import CAPTOR_GAIN, WORTH
from ghostgames_env import TERMINAL
from ghostgames_env.engine import Doubles, Floats, Struct, Structs, compiled, inlined, struct_dtype
from ghostgames_env.games.casper.board import HOME, SIDES, START, CasperState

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
JUDGE = struct_dtype(
    [
        *((name, np.float32, shape) for name, shape in SHAPES.items()),
        ("is_linear", np.int32),  # then the first layer's first outputs are the scores
    ]
)
SCRATCH = struct_dtype(
    [
        *LISTING.descr,
        ("wide", np.float32, (WIDE,)),
        ("narrow", np.float32, (NARROW,)),
        ("scores", np.float32, (SIDES,)),
    ]
)

# For the plain judge: the lead, in squares, that multiplies a seat's odds by e.
_SQUARES_PER_LOGIT = 60
# The seat to spin next can still get out of the way.
_MOVERS_RISK = 0.3


def network_judge(weights: Mapping[str, Floats]) -> Structs:
    judge = np.zeros(1, JUDGE)
    for name in SHAPES:
        judge[name] = weights[name]
    return judge


def plain_judge(players: int) -> Structs:
    """What `heuristic` thinks of progress and danger, for every seat alike."""
    judge = np.zeros(1, JUDGE)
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
def _rectified(value: np.float32) -> np.float32:
    return max(value, np.float32(0))


@inlined
def _score_sides(judge: Struct, scratch: Struct) -> None:
    for unit in range(WIDE):
        scratch.wide[unit] = judge.wide_bias[unit]
    for listed in range(scratch.count):
        feature, value = np.uint32(scratch.features[listed]), scratch.values[listed]
        for unit in range(WIDE):
            scratch.wide[unit] += value * judge.wide_weight[feature, unit]
    if judge.is_linear:
        for side in range(SIDES):
            scratch.scores[side] = scratch.wide[side]
        return
    for unit in range(NARROW):
        scratch.narrow[unit] = judge.narrow_bias[unit]
    # Four inputs at a time, since storing the sums costs more than working them out.
    for source in range(0, WIDE, 4):
        a, b = _rectified(scratch.wide[source]), _rectified(scratch.wide[source + 1])
        c, d = _rectified(scratch.wide[source + 2]), _rectified(scratch.wide[source + 3])
        rows = judge.narrow_weight[source : source + 4]
        for unit in range(NARROW):
            first_two = a * rows[0, unit] + b * rows[1, unit]
            scratch.narrow[unit] += first_two + (c * rows[2, unit] + d * rows[3, unit])
    for side in range(SIDES):
        score = judge.score_bias[side]
        for unit in range(NARROW):
            score += _rectified(scratch.narrow[unit]) * judge.score_weight[unit, side]
        scratch.scores[side] = score


@compiled
def evaluate(state: CasperState, judge: Struct, scratch: Struct, chances: Doubles) -> None:
    """Write `chances` by seat. A truncated game is shared equally."""
    players = state.players
    if state.player == TERMINAL:
        for seat in range(players):
            chances[seat] = (state.returns[seat] * (players - 1) + 1) / players
        return
    list_features(state, scratch)
    _score_sides(judge, scratch)
    highest, total = -np.inf, 0.0
    for seat in range(players):
        highest = max(highest, scratch.scores[side_of(state, seat)])
    for seat in range(players):
        chances[seat] = np.exp(scratch.scores[side_of(state, seat)] - highest)
        total += chances[seat]
    for seat in range(players):
        chances[seat] /= total
