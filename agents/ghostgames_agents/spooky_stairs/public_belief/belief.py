"""The public belief state, and how an action changes it by Bayes' rule.

The *mover* is the player who rolls next, and the other is the *waiter*. A *placement* is the lane
of the waiter's figure and the lane of the mover's. A player's *type* is what it remembers of its
own choices to swap or to feint. Each handling doubles the types, so those that know much the same
are merged, and the player forgets which of them it was.
"""

from functools import cache
from itertools import permutations
from typing import Annotated, Any, NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import (
    KINDS,
    SEEN_AS,
    SWAP_TO_FEINT,
    TARGETS,
    block,
    board_seen,
    first_line_up,
    log_entries,
)
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    COVER,
    FEINT,
    FIRST_ACTION,
    GHOST,
    LANES,
    MOVE,
    SWAP,
    SWAP_DISKS,
)
from ghostgames_env.simulation.jit.compiler import compiled, inlined, kernel
from ghostgames_env.simulation.jit.local_arrays import local_zeros
from ghostgames_env.simulation.jit.structs import Flags, Float32s, Int8s, Int32, Int64, struct_dtype
from ghostgames_env.simulation.jit.vectors import load_vector, store_vector
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

PLACEMENTS = np.array(list(permutations(range(LANES), 2)))
PLACEMENT_COUNT = len(PLACEMENTS)
PLACEMENT_OF = np.zeros((LANES, LANES), np.int64)
PLACEMENT_OF[tuple(PLACEMENTS.T)] = range(PLACEMENT_COUNT)
TYPES, MOST_TYPES = 8, 12  # the networks read any number
MOST_SPLIT = 2 * MOST_TYPES
# Nothing is ever ruled out, so the belief outlasts any surprise.
_LEAST_PROBABILITY = np.float32(1e-9)
_PAIRS_OF_TYPES = MOST_SPLIT**2
_HASH_FACTOR = 6364136223846793005


def _origins(action: int) -> Ints:
    """The placement before the action, for each one after it, when the players have new roles."""
    lanes, (one, other) = np.arange(LANES), TARGETS[action]
    if KINDS[action] == SWAP:
        lanes[[one, other]] = other, one
    before = PLACEMENTS if KINDS[action] == SWAP_DISKS else lanes[PLACEMENTS[:, ::-1]]
    origins: Ints = PLACEMENT_OF[tuple(before.T)]
    return origins


ORIGINS = np.array([_origins(action) for action in range(ACTIONS)])


class Belief:
    digest: Int64  # a hash of all that it was computed from
    distances: Annotated[Int8s, LANES]  # to the top
    covered: Annotated[Flags, LANES]
    turns_left: Int32
    # By the waiter's type, the mover's type and the placement. Between turns, half is out of use.
    joint: Annotated[Float32s, 2 * TYPES, TYPES, PLACEMENT_COUNT]


@cache
def belief_dtype(types: int) -> np.dtype[Any]:
    usual = struct_dtype(Belief)
    joint = "joint", np.float32, (2 * types, types, PLACEMENT_COUNT)
    return struct_dtype(
        [joint if name == "joint" else (name, usual[name]) for name in usual.names or ()]
    )


@inlined
def type_count(belief: Belief) -> int:
    return int(belief.joint.shape[1])


def types_in(beliefs: Structs) -> int:
    return int(beliefs["joint"].shape[2])


class Decisions(NamedTuple):
    beliefs: Structs
    rolls: Ints
    legal: Bools


def hashed(digests: Ints, *columns: Ints) -> Ints:
    """New digests, which also cover each row of `columns`."""
    for column in columns:
        digests = digests * _HASH_FACTOR + column
    return digests


def nearest_to_the_top(beliefs: Structs) -> Ints:
    """The least distance of a piece in play."""
    distances = beliefs["distances"]
    nearest: Ints = distances.min(axis=1, where=distances > 0, initial=127)
    return nearest


def first_beliefs(game: Game, observation: Floats, max_turns: int, types: int = TYPES) -> Structs:
    """At a seat's first turn, when all know where the figures are, and all types are alike."""
    beliefs, log = (
        np.zeros(len(observation), belief_dtype(types)),
        log_entries(observation, players=2),
    )
    top, lanes = game.options["steps"] - 1, first_line_up(observation, log).argsort(axis=1)
    board = board_seen(observation, 2, top)
    beliefs["distances"], beliefs["covered"] = top - board.steps, block(observation, "covered")
    beliefs["turns_left"] = max_turns - block(observation, "log_kind").sum(axis=(1, 2))
    placements = PLACEMENT_OF[tuple(np.take_along_axis(lanes, board.disks[:, ::-1], axis=1).T)]
    known = np.eye(PLACEMENT_COUNT)[placements, None, None] / types**2
    beliefs["joint"][:, :types] = known.clip(_LEAST_PROBABILITY)
    seen = *beliefs["distances"].T, *beliefs["covered"].T, beliefs["turns_left"]
    beliefs["digest"] = hashed(1 + placements, *seen)
    return beliefs


def decisions_at(game: Game, beliefs: Structs, rolls: Ints) -> Decisions:
    in_play, covered = beliefs["distances"] > 0, beliefs["covered"] > 0
    # Nothing has been handled while a figure is bare, so then every type knows the placement.
    own = PLACEMENTS[beliefs["joint"][:, 0, 0].argmax(axis=1), 1, None]
    movable = np.where(np.take_along_axis(covered, own, axis=1), covered, own == np.arange(LANES))
    handlings = [SWAP, FEINT] if game.options["secret_swaps"] else [SWAP]
    with_a_ghost = np.where(
        covered.all(axis=1, keepdims=True),
        np.isin(KINDS, handlings),
        (KINDS == COVER) & ~covered[:, TARGETS[:, 0]],
    )
    with_a_number = (KINDS == MOVE) & movable[:, TARGETS[:, 0]]
    legal = np.where(rolls[:, None] == GHOST, with_a_ghost, with_a_number)
    legal &= in_play[:, TARGETS[:, 0]] & in_play[:, TARGETS[:, 1]]
    if game.options["disk_swap"]:
        legal[:, FIRST_ACTION[SWAP_DISKS]] = (rolls == GHOST) & covered.all(axis=1)
    legal[~legal.any(axis=1), 0] = True  # a belief that has missed turns may allow nothing
    return Decisions(beliefs, rolls, legal)


@compiled
def split(before: Belief, policy: Floats, action: int, roll: int, after: Belief) -> int:
    """The belief after an action as it is seen, if the game goes on. It is not scaled.

    `policy` is by the mover's type and action. Returns how many types the new waiter has: after a
    handling, first those that swapped and then those that feinted.
    """
    types = type_count(before)
    kind, lane = KINDS[action], TARGETS[action, 0]
    for each in range(LANES):
        steps = roll if kind == MOVE and each == lane else 0
        after.distances[each] = max(before.distances[each] - steps, 0)
        after.covered[each] = before.covered[each] or (kind == COVER and each == lane)
    after.turns_left = before.turns_left - 1
    kept = local_zeros(PLACEMENT_COUNT)
    for place in range(PLACEMENT_COUNT):
        one, other = PLACEMENTS[place, 0], PLACEMENTS[place, 1]
        kept[place] = after.distances[one] > 0 and after.distances[other] > 0
    count = 2 * types if kind == SWAP else types
    for new in range(count):
        own, way = new % types, action + new // types * SWAP_TO_FEINT
        for place in range(PLACEMENT_COUNT):
            origin, weight = ORIGINS[way, place], policy[own, way] * kept[place]
            for other in range(types):
                after.joint[new, other, place] = weight * before.joint[other, own, origin]
    return count


@inlined
def add_to(total: Floats, probabilities: Floats) -> None:
    store_vector(
        total, load_vector(total, PLACEMENT_COUNT) + load_vector(probabilities, PLACEMENT_COUNT)
    )


@inlined
def total_of(probabilities: Floats) -> np.float32:
    """Never 0, so that it can be divided by."""
    total = np.float32(1e-30)
    for place in range(PLACEMENT_COUNT):
        total += probabilities[place]
    return total


@inlined
def _weight_of(belief: Belief, waiter: int) -> np.float32:
    total = local_zeros(PLACEMENT_COUNT)
    for mover in range(type_count(belief)):
        add_to(total, belief.joint[waiter, mover])
    return total_of(total)


@compiled
def _merge(belief: Belief, heirs: Ints) -> None:
    """Ward's method, on what the waiter's types know of the mover's type and the placement.

    `heirs` receives the type that each has become.
    """
    types = type_count(belief)
    probabilities = belief.joint
    weights, costs = local_zeros(MOST_SPLIT), local_zeros(_PAIRS_OF_TYPES)
    for one in range(2 * types):
        weights[one], heirs[one] = _weight_of(belief, one), one
        for two in range(one):
            costs[one * MOST_SPLIT + two] = _cost_of_merging(belief, one, two, weights)
    for last in range(2 * types - 1, types - 1, -1):
        least, gone, kept = np.float32(np.inf), 1, 0
        for one in range(last + 1):
            for two in range(one):
                if costs[one * MOST_SPLIT + two] < least:
                    least, gone, kept = costs[one * MOST_SPLIT + two], one, two
        for mover in range(types):
            add_to(probabilities[kept, mover], probabilities[gone, mover])
            store_vector(
                probabilities[gone, mover], load_vector(probabilities[last, mover], PLACEMENT_COUNT)
            )
        weights[kept] += weights[gone]
        weights[gone] = weights[last]
        for new in range(2 * types):
            if heirs[new] == gone:
                heirs[new] = kept
            elif heirs[new] == last:
                heirs[new] = gone
        for one in range(last):
            for two in range(one):
                if one in (gone, kept) or two in (gone, kept):
                    costs[one * MOST_SPLIT + two] = _cost_of_merging(belief, one, two, weights)


@inlined
def _cost_of_merging(belief: Belief, one: int, two: int, weights: Floats) -> np.float32:
    gaps = local_zeros(PLACEMENT_COUNT)
    scales = np.float32(1) / weights[one], np.float32(1) / weights[two]
    for mover in range(type_count(belief)):
        for place in range(PLACEMENT_COUNT):
            gap = (
                scales[0] * belief.joint[one, mover, place]
                - scales[1] * belief.joint[two, mover, place]
            )
            gaps[place] += abs(gap)
    gap = total_of(gaps)
    cost: np.float32 = gap * gap / (scales[0] + scales[1])
    return cost


@kernel
def _advance(
    beliefs: Structs, policies: Floats, actions: Ints, rolls: Ints, scratch: Structs, heirs: Ints
) -> None:
    types = type_count(scratch[0])
    after = scratch[0]
    for row in range(len(beliefs)):
        belief = beliefs[row]
        if split(belief, policies[row], actions[row], rolls[row], after) > types:
            _merge(after, heirs[row])
        for lane in range(LANES):
            belief.distances[lane], belief.covered[lane] = (
                after.distances[lane],
                after.covered[lane],
            )
        belief.turns_left, total = after.turns_left, np.float32(0)
        for waiter in range(types):
            total += _weight_of(after, waiter)
        for waiter in range(types):
            for mover in range(types):
                for place in range(PLACEMENT_COUNT):
                    chance = after.joint[waiter, mover, place] / total
                    belief.joint[waiter, mover, place] = max(chance, _LEAST_PROBABILITY)


def advance(beliefs: Structs, policies: Floats, actions: Ints, rolls: Ints) -> Ints:
    """In place, to the other player's turn. `policies` are by belief, type and action.

    Returns what has become of the mover's types: (beliefs, whether it feinted, types).
    """
    types = types_in(beliefs)
    heirs = np.tile(np.arange(types), (len(beliefs), 2))
    _advance(beliefs, policies, SEEN_AS[actions], rolls, np.zeros(1, beliefs.dtype), heirs)
    # The last bit of a chance can change the order of merging, and so the types' numbers.
    bits = policies.view(np.int32).sum(axis=(1, 2), dtype=np.int64)
    beliefs["digest"] = hashed(beliefs["digest"], rolls, SEEN_AS[actions], bits)
    return heirs.reshape(-1, 2, types)
