"""Expectimax over whole spins, on the engine's rules. Each seat plays for its own chance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ghostgames_agents.casper.evaluation import SCRATCH, evaluate
from ghostgames_env import TERMINAL, Game
from ghostgames_env.games.casper.board import (
    DISCS,
    MAX_BONUSES,
    START,
    CasperState,
    spin_numbers,
    spin_outcome,
)
from ghostgames_env.games.casper.moves import destination, discs_of, only, rivals_of
from ghostgames_env.games.casper.plans import amount_of
from ghostgames_env.games.casper.rules import apply_action, apply_chance
from ghostgames_env.simulation.jit.bits import bit_if, lowest_bit
from ghostgames_env.simulation.jit.compiler import as_index, as_int, compiled, inlined
from ghostgames_env.simulation.jit.structs import struct_dtype
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import DICE, MAX_PLAYERS
from ghostgames_env.utils.types import Doubles, Ints, Struct, Structs

MAX_DEPTH = 2
MAX_WIDTH = 16
_MOST_MOVES = DISCS + MAX_BONUSES
# Far above any spin met in play; it bounds the loop on contrived chains of captures.
_MOST_STEPS = 100_000
# The ends of a spin are remembered in a hash table, until it is half full.
_SLOTS = 1024
_KEYS = np.random.default_rng(0).integers(2**62, size=(MAX_PLAYERS, 128))

# The best ways to play one spin, best first.
_SHORTLIST = struct_dtype(
    [
        ("count", np.int64),
        ("openings", np.int64, (MAX_WIDTH,)),  # each way's first action
        ("chances", np.float64, (MAX_WIDTH, MAX_PLAYERS)),
        ("candidate", np.float64, (MAX_PLAYERS,)),
        ("keys", np.int64, (_MOST_MOVES + 1,)),  # of the states on the path
        ("seen", np.int64, (_SLOTS,)),
        ("seen_in", np.int64, (_SLOTS,)),  # a slot from an earlier spin is free
        ("spin_number", np.int64),
    ]
)


class Search(NamedTuple):
    """All that a search reads and writes. Arrays that go by depth go by the depth that is left."""

    judge: Structs
    scratch: Structs
    spins: Ints
    spin_probabilities: Doubles
    paths: Structs  # (depth, moves): the root, and the states below it
    ends: Structs  # (depth, width): where the shortlisted ways lead
    shortlists: Structs  # (depth,)
    width: int
    margin: float


def new_search(game: Game, judge: Structs, width: int = 1, margin: float = 0.0) -> Search:
    """Only the `width` best ways to play, within `margin` of the best, are searched deeper."""
    spins: dict[int, float] = {}
    for outcome, chance in simulator_of(game).outcomes[DICE].items():
        spin = spin_outcome(*sorted(spin_numbers(outcome)))  # their order changes nothing
        spins[spin] = spins.get(spin, 0) + chance
    depths, state_type = MAX_DEPTH + 1, simulator_of(game).blank.dtype
    return Search(
        judge,
        np.zeros(1, SCRATCH),
        np.array(list(spins), np.int64),
        np.array(list(spins.values())),
        np.zeros((depths, _MOST_MOVES + 1), state_type),
        np.zeros((depths, MAX_WIDTH), state_type),
        np.zeros(depths, _SHORTLIST),
        width,
        margin,
    )


@inlined
def _key_of_disc(seat: int, progress: int) -> int:
    return as_int(_KEYS[as_index(seat), as_index(progress - START)])


@inlined
def _key_of(state: CasperState) -> int:
    """The same for positions that differ only in how a seat's discs are numbered."""
    key = 0
    for seat in range(state.players):
        for disc in range(DISCS):
            key += _key_of_disc(seat, state.discs[seat, disc])
    return key


@inlined
def _slot_of(shortlist: Struct, key: int) -> int:
    """The one that holds this key, or else a free one."""
    slot = key % _SLOTS
    while _is_taken(shortlist, slot) and shortlist.seen[slot] != key:
        slot = (slot + 1) % _SLOTS
    return slot


@inlined
def _is_taken(shortlist: Struct, slot: int) -> bool:
    return bool(shortlist.seen_in[as_index(slot)] == shortlist.spin_number)


@inlined
def _with_twins(state: CasperState, action: int) -> int:
    """The set of this action and the same move by discs in the same place."""
    discs, disc = discs_of(state, state.mover), action % DISCS
    twins = 0
    for other in range(DISCS):
        twins |= bit_if(discs[other] == state.discs[as_index(state.mover), disc], other)
    return twins << (action - disc)


@inlined
def _rank(
    search: Search, depth: int, width: int, end: CasperState, opening: int, mover: int
) -> None:
    shortlist, ends = search.shortlists[depth], search.ends[depth]
    evaluate(end, search.judge[0], search.scratch[0], shortlist.candidate)
    place = shortlist.count
    while place and shortlist.chances[place - 1, mover] < shortlist.candidate[mover]:
        place -= 1
    if place == width:
        return
    shortlist.count = min(shortlist.count + 1, width)
    for worse in range(shortlist.count - 1, place, -1):
        ends[worse], shortlist.openings[worse] = ends[worse - 1], shortlist.openings[worse - 1]
        for seat in range(MAX_PLAYERS):
            shortlist.chances[worse, seat] = shortlist.chances[worse - 1, seat]
    ends[place], shortlist.openings[place] = end, opening
    for seat in range(MAX_PLAYERS):
        shortlist.chances[place, seat] = shortlist.candidate[seat]


@compiled
def make_shortlist(search: Search, depth: int, width: int) -> None:
    """Try every way to finish the root's spin. A state's `legal` holds the actions yet to try."""
    path, shortlist = search.paths[depth], search.shortlists[depth]
    mover, keys = as_index(path[0].mover), shortlist.keys
    rivals = rivals_of(path[0], mover).occupied
    shortlist.count = moves = opening = remembered = 0
    shortlist.spin_number += 1
    keys[0] = _key_of(path[0])
    for _ in range(_MOST_STEPS):
        state = path[as_index(moves)]
        if not state.legal:
            if moves == 0:
                return
            moves -= 1
            continue
        action = as_index(lowest_bit(state.legal))
        state.legal &= ~_with_twins(state, action)
        if moves == 0:
            opening = action
        # Most moves lead to an end that was seen in another order, and need not be played.
        origin = state.discs[mover, action % DISCS]
        target = destination(origin, amount_of(state, action // DISCS))
        key = keys[as_index(moves)] + _key_of_disc(mover, target) - _key_of_disc(mover, origin)
        may_capture = rivals & only(target, 0)
        if not may_capture and _is_taken(shortlist, _slot_of(shortlist, key)):
            continue
        path[as_index(moves + 1)] = state
        child = path[as_index(moves + 1)]
        apply_action(child, action)
        if may_capture:
            key = _key_of(child)
        if child.player == mover and moves + 1 < _MOST_MOVES:
            moves += 1
            keys[as_index(moves)] = key
            continue
        slot = _slot_of(shortlist, key)
        if not _is_taken(shortlist, slot):
            if remembered < _SLOTS // 2:
                remembered += 1
                shortlist.seen[slot], shortlist.seen_in[slot] = key, shortlist.spin_number
            _rank(search, depth, width, child, opening, mover)


def _looking_ahead(
    depth: int, look_further: Callable[[Search, int], None]
) -> Callable[[Search, int], None]:
    """One function for each depth, since Numba cannot cache one that calls itself."""

    def look_ahead(search: Search, place: int) -> None:
        """Replace a shortlisted way's chances by their mean over the next spin, best played."""
        end, chances = search.ends[depth, place], search.shortlists[depth].chances[place]
        if end.player == TERMINAL:
            return
        path, replies = search.paths[depth - 1], search.shortlists[depth - 1]
        for seat in range(end.players):
            chances[seat] = 0
        for index in range(len(search.spins)):
            path[0] = end
            apply_chance(path[0], search.spins[index])
            if path[0].legal:
                make_shortlist(search, as_int(depth - 1), as_int(1))
            else:
                search.ends[depth - 1, 0] = path[0]
                evaluate(path[0], search.judge[0], search.scratch[0], replies.chances[0])
            look_further(search, as_int(0))
            for seat in range(end.players):
                chances[seat] += search.spin_probabilities[index] * replies.chances[0, seat]

    look_ahead.__qualname__ += f"_{depth}"
    return compiled(look_ahead)


@inlined
def _look_no_further(search: Search, place: int) -> None:
    """The judge's word stands."""


_one_spin_ahead = _looking_ahead(1, _look_no_further)
_two_spins_ahead = _looking_ahead(2, _one_spin_ahead)


@compiled
def best_opening(search: Search, depth: int) -> int:
    """The first action of the best way to play from the root, `depth` further spins in view."""
    shortlist, mover = search.shortlists[depth], search.paths[depth, 0].mover
    make_shortlist(search, depth, search.width if depth else 1)
    contenders, worst = 1, shortlist.chances[0, mover] - search.margin
    for place in range(1, shortlist.count):
        contenders += shortlist.chances[place, mover] >= worst
    agreed = True
    for place in range(1, contenders):
        agreed &= shortlist.openings[place] == shortlist.openings[0]
    best = 0
    for place in range(0 if agreed else contenders):
        if depth == 1:
            _one_spin_ahead(search, place)
        else:
            _two_spins_ahead(search, place)
        if shortlist.chances[place, mover] > shortlist.chances[best, mover]:
            best = place
    return as_int(shortlist.openings[best])
