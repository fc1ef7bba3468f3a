"""What the networks read of a public belief, for one type of the mover's.

Lanes go by rank, nearest to the top first, so that what is learnt of one order holds for all.
*Margins* are eight chances: of the mover's figure in each lane, then of the other player's.
"""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, TARGETS
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    BELIEF,
    PLACEMENT_COUNT,
    PLACEMENT_OF,
    PLACEMENTS,
    REAL,
    TYPES,
    Belief,
    add_to,
    split,
    total_of,
    weight_of,
)
from ghostgames_env.engine import (
    Bools,
    Floats,
    Ints,
    Structs,
    as_int,
    compiled,
    copy_into,
    inlined,
    kernel,
    load_vector,
    local_zeros,
    store_vector,
)
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    GHOST,
    LANES,
    LINE_UPS,
    MOVE,
    NO_ROLL,
    SWAP_DISKS,
    kind_of,
    operand_of,
)

_MARGINS = 2 * LANES
_MARGINS_BY_TYPE = TYPES * _MARGINS
_NEAR, _GAPS, _TURNS = 9, 6, 8
_STAIRCASE = 20
_BLOCKS = {
    # The type's own.
    "placement": PLACEMENT_COUNT,
    "fooled": _MARGINS * _MARGINS,  # the truth's margins times those that the other believes
    "sure": _MARGINS,  # the squares of the latter
    # The onlooker's.
    "public": PLACEMENT_COUNT,
    "mover_sure": _MARGINS,
    "other_sure": _MARGINS,
    "lanes": LANES * (2 + _NEAR),
    "gaps": (LANES - 1) * _GAPS,
    "roll": GHOST,
    "turns": _TURNS,
}
_STARTS = np.cumsum([0, *_BLOCKS.values()]).tolist()
_, _FOOLED, _SURE, _PUBLIC, _MOVER_SURE, _OTHER_SURE, _LANES, _GAP, _ROLL, _TURN, FEATURES = _STARTS

# An *order* is a row of LINE_UPS, read as each lane's rank. These are by order.
_ORDER_OF = np.zeros((LANES,) * LANES, np.int64)
_ORDER_OF[tuple(LINE_UPS.T)] = range(len(LINE_UPS))
_RANKED = PLACEMENT_OF[LINE_UPS[:, PLACEMENTS[:, 0]], LINE_UPS[:, PLACEMENTS[:, 1]]]
_IN_MARGINS = np.eye(LANES, dtype=np.float32)[LINE_UPS[:, PLACEMENTS]].reshape(
    -1, PLACEMENT_COUNT, _MARGINS
)
_LANE_AT = LINE_UPS.argsort(axis=1)


def _ranked_action(ranks: Ints, action: int) -> int:
    lanes = TARGETS[action] if KINDS[action] == SWAP_DISKS else np.sort(ranks[TARGETS[action]])
    return int(((KINDS[action] == KINDS) & (lanes == TARGETS).all(axis=1)).argmax())


_OUTPUTS = np.array([[_ranked_action(r, action) for action in range(ACTIONS)] for r in LINE_UPS])


class Described(NamedTuple):
    """One row for each of the mover's types, belief after belief."""

    features: Floats
    outputs: Ints  # by action, the network's output that stands for it


class Outlook(NamedTuple):
    """For the real type. One row for each legal action, in the order of `legal.nonzero()`."""

    ends: Floats  # the expected return from the placements in which it ends the game
    goes_on: Floats  # the chance of the others
    features: Floats  # of those others


def describe_types(beliefs: Structs, rolls: Ints) -> Described:
    counts = beliefs["movers_types"]
    features, orders = np.zeros((counts.sum(), FEATURES), np.float32), np.zeros_like(rolls)
    _describe_types(beliefs, rolls, features, orders)
    return Described(features, _OUTPUTS[orders.repeat(counts)])


def look_ahead(beliefs: Structs, policies: Floats, legal: Bools, rolls: Ints) -> Outlook:
    ends, goes_on = np.zeros((2, legal.sum()), np.float32)
    outlook = Outlook(ends, goes_on, np.zeros((len(ends), FEATURES), np.float32))
    rows, actions = legal.nonzero()
    _look_ahead(beliefs, policies, rows, actions, rolls, np.zeros(1, BELIEF), outlook)
    return outlook


@kernel
def _describe_types(beliefs: Structs, rolls: Ints, features: Floats, orders: Ints) -> None:
    start = 0
    for row in range(len(beliefs)):
        stop = start + beliefs[row].movers_types
        orders[row] = _describe(beliefs[row], rolls[row], features[start:stop])
        start = stop


@kernel
def _look_ahead(
    beliefs: Structs,
    policies: Floats,
    rows: Ints,
    actions: Ints,
    rolls: Ints,
    scratch: Structs,
    outlook: Outlook,
) -> None:
    after = scratch[0]
    for index in range(len(rows)):
        row, action = rows[index], actions[index]
        before, lane = beliefs[row], operand_of(action)
        split(before, policies[row], action, rolls[row], after)
        _describe(after, as_int(NO_ROLL), outlook.features[index : index + 1])
        total = weight_of(before, as_int(REAL))
        if after.turns_left:
            outlook.goes_on[index] = weight_of(after, as_int(REAL)) / total
        if kind_of(action) == MOVE and not after.distances[lane]:
            for place in range(PLACEMENT_COUNT):
                won = (PLACEMENTS[place, 0] == lane) * 1 - (PLACEMENTS[place, 1] == lane) * 1
                for other in range(1, before.others_types):
                    outlook.ends[index] += won * before.chances[REAL, other, place] / total


@compiled
def _describe(belief: Belief, roll: int, out: Floats) -> int:
    """Its first `len(out)` types, into rows of 0s. Returns the order."""
    public, shared, chances = local_zeros(PLACEMENT_COUNT), out[0], belief.chances
    for own in range(1, belief.movers_types):
        for other in range(1, belief.others_types):
            add_to(public, chances[own, other])
    order, scale = _order_of(belief, public), np.float32(1) / total_of(public)
    for place in range(PLACEMENT_COUNT):
        shared[_PUBLIC + _RANKED[order, place]] = scale * public[place]
    _describe_board(belief, order, roll, shared)

    believed, margins = local_zeros(_MARGINS_BY_TYPE), local_zeros(_MARGINS)
    for other in range(1, belief.others_types):
        known = local_zeros(PLACEMENT_COUNT)
        for own in range(1, belief.movers_types):
            add_to(known, chances[own, other])
        weight = total_of(known)
        _margins(known, order, np.float32(1) / weight, believed[other * _MARGINS :])
        _add_squares(believed[other * _MARGINS :], scale * weight, shared[_OTHER_SURE:])
    for own in range(1, belief.movers_types):
        known = local_zeros(PLACEMENT_COUNT)
        for other in range(1, belief.others_types):
            add_to(known, chances[own, other])
        weight = total_of(known)
        _margins(known, order, np.float32(1) / weight, margins)
        _add_squares(margins, scale * weight, shared[_MOVER_SURE:])

    for own in range(len(out)):
        if own:
            copy_into(out[own, _PUBLIC:], shared[_PUBLIC:], FEATURES - _PUBLIC)
        _describe_type(belief, own, order, believed, out[own])
    return order


@inlined
def _describe_type(belief: Belief, own: int, order: int, believed: Floats, out: Floats) -> None:
    scale = np.float32(1) / weight_of(belief, own)
    known, margins = local_zeros(PLACEMENT_COUNT), local_zeros(_MARGINS)
    for other in range(1, belief.others_types):
        chances, others = belief.chances[own, other], believed[other * _MARGINS :]
        add_to(known, chances)
        _add_squares(others, scale * total_of(chances), out[_SURE:])
        _margins(chances, order, scale, margins)
        for index in range(_MARGINS):
            fooled = out[_FOOLED + index * _MARGINS :]
            product = margins[index] * load_vector(others, _MARGINS)
            store_vector(fooled, load_vector(fooled, _MARGINS) + product)
    for place in range(PLACEMENT_COUNT):
        out[_RANKED[order, place]] = scale * known[place]


@inlined
def _margins(chances: Floats, order: int, scale: np.float32, out: Floats) -> None:
    margins = chances[0] * load_vector(_IN_MARGINS[order, 0], _MARGINS)
    for place in range(1, PLACEMENT_COUNT):
        margins = margins + chances[place] * load_vector(_IN_MARGINS[order, place], _MARGINS)
    store_vector(out, scale * margins)


@inlined
def _add_squares(margins: Floats, weight: np.float32, out: Floats) -> None:
    for index in range(_MARGINS):
        out[index] += weight * margins[index] * margins[index]


@inlined
def _order_of(belief: Belief, public: Floats) -> int:
    """Of level ghosts, the likelier to be the mover's comes first, then the other player's."""
    keys, scale = local_zeros(LANES), np.float32(1) / total_of(public)
    for place in range(PLACEMENT_COUNT):
        keys[PLACEMENTS[place, 0]] -= 0.5 * scale * public[place]
        keys[PLACEMENTS[place, 1]] -= 0.25 * scale * public[place]
    for lane in range(LANES):
        keys[lane] += belief.distances[lane]
    return as_int(_ORDER_OF[_rank(keys, 0), _rank(keys, 1), _rank(keys, 2), _rank(keys, 3)])


@inlined
def _rank(keys: Floats, lane: int) -> int:
    rank = 0
    for other in range(LANES):
        rank += (keys[other], other) < (keys[lane], lane)
    return rank


@inlined
def _describe_board(belief: Belief, order: int, roll: int, out: Floats) -> None:
    for rank in range(LANES):
        lane, start = _LANE_AT[order, rank], _LANES + rank * (2 + _NEAR)
        distance = belief.distances[lane]
        out[start], out[start + 1] = distance / _STAIRCASE, belief.covered[lane]
        for steps in range(_NEAR):
            out[start + 2 + steps] = distance <= steps
        for steps in range(_GAPS if rank else 0):
            gap = distance - belief.distances[_LANE_AT[order, rank - 1]]
            out[_GAP + (rank - 1) * _GAPS + steps] = gap <= steps
    if roll != NO_ROLL:
        out[_ROLL + roll - 1] = 1
    for turns in range(_TURNS):
        out[_TURN + turns] = belief.turns_left <= turns + 1
