"""What the networks read of a public belief: the onlooker's view, and that of each type.

Lanes go by rank, nearest to the top first, so that what is learnt of one order holds for all.
*Margins* are eight chances: of the waiter's figure in each lane, then of the mover's.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, TARGETS
from ghostgames_agents.spooky_stairs.public_belief.belief import (
    MOST_SPLIT,
    MOST_TYPES,
    PLACEMENT_COUNT,
    PLACEMENT_OF,
    PLACEMENTS,
    Belief,
    Decisions,
    add_to,
    split,
    total_of,
    type_count,
    types_in,
)
from ghostgames_env.games.spooky_stairs.board import ACTIONS, GHOST, LANES, LINE_UPS, SWAP_DISKS
from ghostgames_env.simulation.jit.compiler import as_int, compiled, inlined, kernel
from ghostgames_env.simulation.jit.local_arrays import local_zeros
from ghostgames_env.simulation.jit.vectors import load_vector, store_vector
from ghostgames_env.utils.types import Floats, Ints, Structs

_MARGINS = 2 * LANES
_NEAR, _GAPS, _TURNS = 9, 6, 8
_STAIRCASE = 20
_PUBLIC_BLOCKS = {
    "placement": PLACEMENT_COUNT,
    "waiter_knows": _MARGINS * _MARGINS,  # the second moments of its types' margins
    "mover_knows": _MARGINS * _MARGINS,
    "lanes": LANES * (2 + _NEAR),
    "gaps": (LANES - 1) * _GAPS,
    "turns": _TURNS,
}
_TYPE_BLOCKS = {
    "placement": PLACEMENT_COUNT,
    "fooled": _MARGINS * _MARGINS,  # the truth's margins times those that the rival believes
}
_WAITER, _MOVER, _LANES, _GAP, _TURN, PUBLIC_FEATURES = accumulate(_PUBLIC_BLOCKS.values())
_FOOLED, TYPE_FEATURES = accumulate(_TYPE_BLOCKS.values())

# Scratch space holds a row for each of the waiter's types, and then for each of the mover's.
_ROWS = MOST_SPLIT + MOST_TYPES
_KNOWN_SIZE, _BELIEVED_SIZE = _ROWS * PLACEMENT_COUNT, _ROWS * _MARGINS
_TRUTH_SIZE = MOST_SPLIT * MOST_TYPES * _MARGINS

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
    """By belief. Those of types are by type next."""

    public: Floats
    waiters: Floats  # after a handling that is not yet merged, twice as many
    movers: Floats
    waiter_weights: Floats  # each type's chance, on the belief's scale
    mover_weights: Floats
    orders: Ints

    @property
    def outputs(self) -> Ints:
        """By belief and action, the policy network's output that stands for it."""
        outputs: Ints = _OUTPUTS[self.orders]
        return outputs


def _blank(count: int, waiters: int, movers: int) -> Described:
    return Described(
        public=np.zeros((count, PUBLIC_FEATURES), np.float32),
        waiters=np.zeros((count, waiters, TYPE_FEATURES), np.float32),
        movers=np.zeros((count, movers, TYPE_FEATURES), np.float32),
        waiter_weights=np.zeros((count, waiters), np.float32),
        mover_weights=np.zeros((count, movers), np.float32),
        orders=np.zeros(count, np.int64),
    )


def describe(beliefs: Structs, more_waiters: int = 0) -> Described:
    described = _blank(len(beliefs), types_in(beliefs) + more_waiters, types_in(beliefs))
    _describe_all(beliefs, described)
    return described


def describe_after(
    decisions: Decisions, policies: Floats, rows: Ints, actions: Ints, waiters: int
) -> Described:
    """Each of `rows` after its action as it is seen, with this many of the new waiter's types."""
    beliefs, rolls, _ = decisions
    described = _blank(len(rows), waiters, types_in(beliefs))
    _describe_after(beliefs, policies, rolls, rows, actions, np.zeros(1, beliefs.dtype), described)
    return described


def with_rolls(public: Floats, rolls: Ints) -> Floats:
    return np.hstack([public, np.eye(GHOST, dtype=np.float32)[rolls - 1]])


@kernel
def _describe_all(beliefs: Structs, described: Described) -> None:
    for row in range(len(beliefs)):
        _describe(beliefs[row], described, row)


@kernel
def _describe_after(
    beliefs: Structs,
    policies: Floats,
    rolls: Ints,
    rows: Ints,
    actions: Ints,
    scratch: Structs,
    described: Described,
) -> None:
    for index, row in enumerate(rows):
        split(beliefs[row], policies[row], actions[index], rolls[row], scratch[0])
        _describe(scratch[0], described, index)


@compiled
def _describe(belief: Belief, described: Described, index: int) -> None:
    """Into rows of 0s."""
    types = type_count(belief)
    waiters, out = described.waiters.shape[1], described.public[index]
    known, public = local_zeros(_KNOWN_SIZE), local_zeros(PLACEMENT_COUNT)
    for waiter in range(waiters):
        for mover in range(types):
            add_to(known[waiter * PLACEMENT_COUNT :], belief.joint[waiter, mover])
            add_to(known[(waiters + mover) * PLACEMENT_COUNT :], belief.joint[waiter, mover])
        add_to(public, known[waiter * PLACEMENT_COUNT :])
    order, scale = _order_of(belief, public), np.float32(1) / total_of(public)
    described.orders[index] = order
    _put_by_rank(public, order, scale, out)
    _describe_board(belief, order, out)

    weights, believed = local_zeros(_ROWS), local_zeros(_BELIEVED_SIZE)
    for row in range(waiters + types):
        weights[row] = total_of(known[row * PLACEMENT_COUNT :])
        margins, moments = believed[row * _MARGINS :], out[_WAITER if row < waiters else _MOVER :]
        _margins(known[row * PLACEMENT_COUNT :], order, np.float32(1) / weights[row], margins)
        _add_products(margins, scale * weights[row], margins, moments)

    truth = local_zeros(_TRUTH_SIZE)
    for waiter in range(waiters):
        out, scale = described.waiters[index, waiter], np.float32(1) / weights[waiter]
        described.waiter_weights[index, waiter] = weights[waiter]
        _put_by_rank(known[waiter * PLACEMENT_COUNT :], order, scale, out)
        for mover in range(types):
            margins = truth[(waiter * types + mover) * _MARGINS :]
            _margins(belief.joint[waiter, mover], order, np.float32(1), margins)
            _add_products(margins, scale, believed[(waiters + mover) * _MARGINS :], out[_FOOLED:])
    for mover in range(types):
        out, scale = described.movers[index, mover], np.float32(1) / weights[waiters + mover]
        described.mover_weights[index, mover] = weights[waiters + mover]
        _put_by_rank(known[(waiters + mover) * PLACEMENT_COUNT :], order, scale, out)
        for waiter in range(waiters):
            margins = truth[(waiter * types + mover) * _MARGINS :]
            _add_products(margins, scale, believed[waiter * _MARGINS :], out[_FOOLED:])


@inlined
def _put_by_rank(probabilities: Floats, order: int, scale: np.float32, out: Floats) -> None:
    for place in range(PLACEMENT_COUNT):
        out[_RANKED[order, place]] = scale * probabilities[place]


@inlined
def _margins(probabilities: Floats, order: int, scale: np.float32, out: Floats) -> None:
    margins = probabilities[0] * load_vector(_IN_MARGINS[order, 0], _MARGINS)
    for place in range(1, PLACEMENT_COUNT):
        margins = margins + probabilities[place] * load_vector(_IN_MARGINS[order, place], _MARGINS)
    store_vector(out, scale * margins)


@inlined
def _add_products(left: Floats, weight: np.float32, right: Floats, out: Floats) -> None:
    """The outer product of two margins."""
    weighted = weight * load_vector(right, _MARGINS)
    for index in range(_MARGINS):
        row = out[index * _MARGINS :]
        store_vector(row, load_vector(row, _MARGINS) + left[index] * weighted)


@inlined
def _order_of(belief: Belief, public: Floats) -> int:
    """Of level ghosts, the likelier to be the waiter's comes first, then the mover's."""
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
def _describe_board(belief: Belief, order: int, out: Floats) -> None:
    for rank in range(LANES):
        lane, start = _LANE_AT[order, rank], _LANES + rank * (2 + _NEAR)
        distance = belief.distances[lane]
        out[start], out[start + 1] = distance / _STAIRCASE, belief.covered[lane]
        for steps in range(_NEAR):
            out[start + 2 + steps] = distance <= steps
        for steps in range(_GAPS if rank else 0):
            gap = distance - belief.distances[_LANE_AT[order, rank - 1]]
            out[_GAP + (rank - 1) * _GAPS + steps] = gap <= steps
    for turns in range(_TURNS):
        out[_TURN + turns] = belief.turns_left <= turns + 1
