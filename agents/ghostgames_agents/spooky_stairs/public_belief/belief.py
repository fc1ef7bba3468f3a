"""The public belief state, and how an action changes it by Bayes' rule.

A *placement* is the lane of the mover's figure and the lane of the other player's. A player's
*type* is its own choices to swap or to feint. Each handling doubles the types, so those that know
much the same are merged. Type 0 stands apart: it is what the player really chose. It has no weight
for the onlooker, and only its own player reads it.
"""

from itertools import permutations
from typing import Annotated

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import (
    KINDS,
    TARGETS,
    block,
    board_seen,
    first_line_up,
    log_entries,
)
from ghostgames_env import Game
from ghostgames_env.engine import (
    Bools,
    Flags,
    Float32s,
    Floats,
    Int8,
    Int8s,
    Int32,
    Ints,
    Structs,
    as_int,
    compiled,
    inlined,
    kernel,
    load_vector,
    local_zeros,
    store_vector,
    struct_dtype,
)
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
    kind_of,
    operand_of,
)

PLACEMENTS = np.array(list(permutations(range(LANES), 2)))
PLACEMENT_COUNT = len(PLACEMENTS)
PLACEMENT_OF = np.zeros((LANES, LANES), np.int64)
PLACEMENT_OF[tuple(PLACEMENTS.T)] = range(PLACEMENT_COUNT)
TYPES = 8
REAL = 0
# Nothing is ever ruled out, so the belief outlasts any surprise.
_LEAST_CHANCE = np.float32(1e-12)
_ALIKE = 1e-5
_MOST_TYPES = 2 * TYPES
_PAIRS_OF_TYPES = _MOST_TYPES**2
_TURNED = PLACEMENT_OF[tuple(PLACEMENTS.T[::-1])]


def _placements_after(action: int) -> Ints:
    lanes, (one, other) = np.arange(LANES), TARGETS[action]
    if KINDS[action] == SWAP:
        lanes[[one, other]] = other, one
    moved: Ints = PLACEMENT_OF[tuple(lanes[PLACEMENTS].T)]
    return _TURNED if KINDS[action] == SWAP_DISKS else moved


_AFTER = np.array([_placements_after(action) for action in range(ACTIONS)])


class Belief:
    distances: Annotated[Int8s, LANES]  # to the top
    covered: Annotated[Flags, LANES]
    turns_left: Int32
    movers_types: Int8
    others_types: Int8
    # By the mover's type, the other's type and the placement. Between turns, half is out of use.
    chances: Annotated[Float32s, _MOST_TYPES, TYPES, PLACEMENT_COUNT]


BELIEF = struct_dtype(Belief)


def first_beliefs(game: Game, observation: Floats, max_turns: int) -> Structs:
    """At a seat's first turn, when all know where the figures are."""
    beliefs, log = np.zeros(len(observation), BELIEF), log_entries(observation, players=2)
    top, lanes = game.options["steps"] - 1, first_line_up(observation, log).argsort(axis=1)
    board = board_seen(observation, 2, top)
    beliefs["distances"], beliefs["covered"] = top - board.steps, block(observation, "covered")
    beliefs["turns_left"] = max_turns - block(observation, "log_kind").sum(axis=(1, 2))
    beliefs["movers_types"] = beliefs["others_types"] = 2
    placements = PLACEMENT_OF[tuple(np.take_along_axis(lanes, board.disks, axis=1).T)]
    known = np.eye(PLACEMENT_COUNT)[placements, None, None].clip(_LEAST_CHANCE)
    beliefs["chances"][:, :2, :2] = known
    return beliefs


def legal_in_public(game: Game, beliefs: Structs, rolls: Ints) -> Bools:
    """(beliefs, actions). It allows too many moves while a figure is bare and nothing is hidden."""
    in_play, covered = beliefs["distances"] > 0, beliefs["covered"] > 0
    handlings = [SWAP, FEINT] if game.options["secret_swaps"] else [SWAP]
    with_a_ghost = np.where(
        covered.all(axis=1, keepdims=True),
        np.isin(KINDS, handlings),
        (KINDS == COVER) & ~covered[:, TARGETS[:, 0]],
    )
    legal: Bools = np.where(rolls[:, None] == GHOST, with_a_ghost, KINDS == MOVE)
    legal &= in_play[:, TARGETS[:, 0]] & in_play[:, TARGETS[:, 1]]
    if game.options["disk_swap"]:
        legal[:, FIRST_ACTION[SWAP_DISKS]] = (rolls == GHOST) & covered.all(axis=1)
    return legal


@compiled
def split(before: Belief, policy: Floats, action: int, roll: int, after: Belief) -> None:
    """If the game goes on. `policy` is by the mover's type and action. `after` is not scaled."""
    kind, lane = kind_of(action), operand_of(action)
    for each in range(LANES):
        steps = roll if kind == MOVE and each == lane else 0
        after.distances[each] = max(before.distances[each] - steps, 0)
        after.covered[each] = before.covered[each] or (kind == COVER and each == lane)
    after.turns_left, after.others_types = before.turns_left - 1, before.others_types
    after.movers_types = 0
    kept = local_zeros(PLACEMENT_COUNT)
    for place in range(PLACEMENT_COUNT):
        one, other = PLACEMENTS[place, 0], PLACEMENTS[place, 1]
        kept[place] = after.distances[one] > 0 and after.distances[other] > 0
    _add_type(before, as_int(REAL), action, np.float32(1), kept, after)
    for own in range(1, before.movers_types):
        if kind in (SWAP, FEINT):
            for way in (FIRST_ACTION[SWAP] + lane, FIRST_ACTION[FEINT] + lane):
                _add_type(before, own, way, policy[own, way], kept, after)
        else:
            _add_type(before, own, action, policy[own, action], kept, after)


@inlined
def _add_type(
    before: Belief, own: int, action: int, chance: np.float32, kept: Floats, after: Belief
) -> None:
    if chance:
        for place in range(PLACEMENT_COUNT):
            origin, weight = _AFTER[action, place], chance * kept[place]
            for other in range(before.others_types):
                after.chances[after.movers_types, other, place] = (
                    weight * before.chances[own, other, origin]
                )
        after.movers_types += 1


@inlined
def weight_of(belief: Belief, own: int) -> np.float32:
    """The onlooker's chance for this type of the mover's, before scaling."""
    total = local_zeros(PLACEMENT_COUNT)
    for other in range(1, belief.others_types):
        add_to(total, belief.chances[own, other])
    return total_of(total)


@inlined
def add_to(total: Floats, chances: Floats) -> None:
    store_vector(total, load_vector(total, PLACEMENT_COUNT) + load_vector(chances, PLACEMENT_COUNT))


@inlined
def total_of(chances: Floats) -> np.float32:
    """Never 0, so that it can be divided by."""
    total = np.float32(1e-30)
    for place in range(PLACEMENT_COUNT):
        total += chances[place]
    return total


@compiled
def _merge(belief: Belief) -> None:
    """Ward's method, on what each type knows of the other's type and the placement."""
    chances, count = belief.chances, as_int(belief.movers_types)
    weights, costs = local_zeros(_MOST_TYPES), local_zeros(_PAIRS_OF_TYPES)
    for own in range(1, count):
        weights[own] = weight_of(belief, own)
    for one in range(2, count):
        for two in range(1, one):
            costs[one * _MOST_TYPES + two] = _cost_of_merging(belief, one, two, weights)
    while count > 2:
        least, gone, kept = np.float32(np.inf), 2, 1
        for one in range(2, count):
            for two in range(1, one):
                if costs[one * _MOST_TYPES + two] < least:
                    least, gone, kept = costs[one * _MOST_TYPES + two], one, two
        if count <= TYPES and least > _ALIKE * weights.sum():
            break
        count -= 1
        for other in range(belief.others_types):
            add_to(chances[kept, other], chances[gone, other])
            store_vector(chances[gone, other], load_vector(chances[count, other], PLACEMENT_COUNT))
        weights[kept] += weights[gone]
        weights[gone], weights[count] = weights[count], 0
        for one in range(2, count):
            for two in range(1, one):
                if one in (gone, kept) or two in (gone, kept):
                    costs[one * _MOST_TYPES + two] = _cost_of_merging(belief, one, two, weights)
    belief.movers_types = count


@inlined
def _cost_of_merging(belief: Belief, one: int, two: int, weights: Floats) -> np.float32:
    gaps, scales = (
        local_zeros(PLACEMENT_COUNT),
        (np.float32(1) / weights[one], np.float32(1) / weights[two]),
    )
    for other in range(1, belief.others_types):
        for place in range(PLACEMENT_COUNT):
            gap = (
                scales[0] * belief.chances[one, other, place]
                - scales[1] * belief.chances[two, other, place]
            )
            gaps[place] += abs(gap)
    gap = total_of(gaps)
    cost: np.float32 = gap * gap / (scales[0] + scales[1])
    return cost


@compiled
def _pass_the_turn(before: Belief, after: Belief) -> None:
    """Turns it round for the other player. The onlooker's chances then add up to 1."""
    for lane in range(LANES):
        after.distances[lane], after.covered[lane] = before.distances[lane], before.covered[lane]
    after.turns_left = before.turns_left
    after.movers_types, after.others_types = before.others_types, before.movers_types
    # By whether the mover's type is a public one, and whether the other's is.
    totals = local_zeros(4)
    for own in range(before.movers_types):
        for other in range(before.others_types):
            totals[2 * (own != REAL) + (other != REAL)] += total_of(before.chances[own, other])
    for own in range(before.movers_types):
        for other in range(before.others_types):
            scale = np.float32(1) / totals[2 * (own != REAL) + (other != REAL)]
            for place in range(PLACEMENT_COUNT):
                chance = scale * before.chances[own, other, _TURNED[place]]
                after.chances[other, own, place] = max(chance, _LEAST_CHANCE)


@kernel
def _advance(
    beliefs: Structs, policies: Floats, actions: Ints, rolls: Ints, scratch: Structs
) -> None:
    for row in range(len(beliefs)):
        split(beliefs[row], policies[row], actions[row], rolls[row], scratch[0])
        _merge(scratch[0])
        _pass_the_turn(scratch[0], beliefs[row])


def advance(beliefs: Structs, policies: Floats, actions: Ints, rolls: Ints) -> None:
    """In place, to the other player's turn. `policies` are by belief, type and action."""
    _advance(beliefs, policies, actions, rolls, np.zeros(1, BELIEF))
