"""A small game's whole tree in sequence form. Every step is played by the engine's own rules.

A *sequence* is a seat's own actions so far, named by the last; 0 is the empty one. The walk is over
the public tree. Each of its nodes holds a *world* for each way in which the seats may have
swapped or feinted, and the worlds in which a seat chose alike are one information state.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import SWAP_TO_FEINT
from ghostgames_agents.spooky_stairs.solver.value_iteration import show_mover
from ghostgames_env import CHANCE, TERMINAL, Game, load
from ghostgames_env.games.spooky_stairs.board import (
    ACTIONS,
    COVER,
    FEINT,
    FIRST_ACTION,
    FORCED_GHOST,
    GHOST,
    SWAP,
    StairsState,
    kind_of,
)
from ghostgames_env.games.spooky_stairs.rules import apply_action, apply_chance
from ghostgames_env.simulation.jit.bits import bit, count_bits, has_bit, lowest_bit
from ghostgames_env.simulation.jit.compiler import as_int, compiled, inlined, kernel
from ghostgames_env.simulation.jit.structs import Flag, Int8, Int8s, Int32, Int32s, struct_dtype
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

MOST_TURNS = 15
_MOST_STEPS = 2 + 2 * MOST_TURNS  # the set-up, then a roll and an action for each turn
_MOST_CHILDREN = 34  # of a world, over all rolls and actions
_WORLDS_PER_RUN = 20_000


class _History:
    length: Int8
    steps: Annotated[Int8s, _MOST_STEPS]


class _World(_History):
    """Before a roll."""

    opens_node: Flag  # the worlds of one public node lie together
    choices: Annotated[Int32s, MAX_PLAYERS]  # a bit for each of a seat's handlings: 1 for a feint
    sequences: Annotated[Int32s, MAX_PLAYERS]
    chance: Annotated[float, np.float64]


class _InformationState(_History):
    """The history is that of one of its worlds."""

    seat: Int8
    parent: Int32  # the sequence that leads here
    start: Int32  # that of its lowest action; the others follow
    legal: Int32


_WORLD, _INFORMATION_STATE = struct_dtype(_World), struct_dtype(_InformationState)


class Treeplex(NamedTuple):
    """One seat's decisions. An information state comes after those that lead to it."""

    states: Structs
    parents: Ints  # by information state, the sequence that leads to it
    starts: Ints  # by information state, its first sequence; and then the number of sequences


class SequenceForm(NamedTuple):
    seats: tuple[Treeplex, ...]
    ends: Int32s  # by seat and end of the game, the sequence that leads there
    payoffs: Doubles  # likewise, the return times the dice's chance


_WORLDS, _STATES, _ENDS = range(3)


class _Output(NamedTuple):
    worlds: Structs
    states: Structs
    ends: Int32s
    payoffs: Doubles
    counts: Ints  # of the worlds, the states and the ends
    sequences: Ints  # each seat's number of them so far
    counts_ends: bool


class _Child(NamedTuple):
    """A public node, by what everyone saw on the way from its parent."""

    outcome: int
    chance: float
    legal: int
    action: int  # which may be a feint if it is a swap
    placed: int  # 1 more than the seat that won a place and let the others play on, or 0


def build(
    game: Game, set_up: Sequence[int], fold_covers: bool = False, counts_ends: bool = False
) -> SequenceForm:
    """The game after the chance steps of `set_up`.

    fold_covers: leave only one order of covering.
    counts_ends: let every end pay 1, so that payoffs add up to the chance of getting somewhere.
    """
    simulator = simulator_of(load(game.id, **game.options | {"recall": "none"}))
    probabilities = np.zeros((FORCED_GHOST + 1, ACTIONS))
    for event, outcomes in simulator.outcomes.items():
        probabilities[event, list(outcomes)] = list(outcomes.values())
    worlds = np.zeros(1, _WORLD)
    worlds["length"], worlds["steps"][0, : len(set_up)] = len(set_up), set_up
    worlds["opens_node"], worlds["chance"] = True, 1
    scratch = np.zeros((2, 2 ** game.options["max_turns"] + 1), simulator.blank.dtype)
    starts = np.zeros(2 ** game.options["max_turns"], np.int64)

    states = [[np.zeros(0, _INFORMATION_STATE)] for _ in range(game.players)]
    sequences, ends, payoffs = np.ones(game.players, np.int64), [], []
    while len(worlds):
        children: list[Structs] = []
        for low, high in _runs_of_nodes(worlds):
            room, counts = _MOST_CHILDREN * (high - low), np.zeros(3, np.int64)
            nodes = np.empty(room, _WORLD), np.empty(room, _INFORMATION_STATE)
            leaves = np.empty((game.players, room), np.int32), np.empty((game.players, room))
            output = _Output(*nodes, *leaves, counts, sequences, counts_ends)
            expand(
                worlds[low:high],
                simulator.blank,
                probabilities,
                fold_covers,
                scratch,
                starts,
                output,
            )
            children.append(output.worlds[: counts[_WORLDS]].copy())
            ends.append(output.ends[:, : counts[_ENDS]].copy())
            payoffs.append(output.payoffs[:, : counts[_ENDS]].copy())
            found = output.states[: counts[_STATES]]
            for seat, own in enumerate(states):
                own.append(found[found["seat"] == seat])
        worlds = np.concatenate(children, dtype=_WORLD)
    trees = tuple(map(_treeplex, states, sequences.tolist()))
    return SequenceForm(trees, np.hstack(ends), np.hstack(payoffs))


def folded(game: Game, counts_ends: bool = False) -> SequenceForm:
    """One line-up of a game with a fixed first player. The others differ only in lane numbers."""
    return build(game, [0], game.options["cover_first"], counts_ends)


def _runs_of_nodes(worlds: Structs) -> Iterator[tuple[int, int]]:
    bounds = np.append(np.flatnonzero(worlds["opens_node"]), len(worlds))
    wanted = [*range(0, len(worlds), _WORLDS_PER_RUN), len(worlds)]
    return pairwise(np.unique(bounds[bounds.searchsorted(wanted)]).tolist())


def _treeplex(parts: list[Structs], sequences: int) -> Treeplex:
    states = np.concatenate(parts, dtype=_INFORMATION_STATE)
    parts.clear()
    return Treeplex(
        states,
        states["parent"].astype(np.int64),
        np.r_[states["start"], sequences].astype(np.int64),
    )


@compiled
def _replay(history: _History, state: StairsState) -> None:
    for index in range(history.length):
        if state.player == CHANCE:
            apply_chance(state, as_int(history.steps[index]))
        else:
            apply_action(state, as_int(history.steps[index]))


@inlined
def _extend(history: _History, origin: _History, number: int) -> None:
    for index in range(origin.length):
        history.steps[index] = origin.steps[index]
    history.steps[origin.length], history.length = number, origin.length + 1


@kernel
def expand(
    worlds: Structs,
    blank: Structs,
    probabilities: Doubles,
    fold_covers: bool,
    scratch: Structs,
    starts: Ints,
    output: _Output,
) -> None:
    """Play one turn from each public node."""
    low, splits = 0, 1 + blank[0].players * blank[0].play_on
    for high in range(1, len(worlds) + 1):
        if high < len(worlds) and not worlds[high].opens_node:
            continue
        node, before, rolled = worlds[low:high], scratch[0], scratch[1]
        for world in range(len(node)):
            before[world] = blank[0]
            _replay(node[world], before[world])
        for outcome in range(GHOST):
            chance = probabilities[before[0].event, outcome]
            if not chance:
                continue
            for world in range(len(node)):
                rolled[world] = before[world]
                apply_chance(rolled[world], outcome)
            legal = as_int(rolled[0].legal)
            if fold_covers and kind_of(lowest_bit(legal)) == COVER:
                legal = bit(lowest_bit(legal))
            _add_information_states(node, rolled[0].mover, outcome, legal, starts, output)
            for action in range(FIRST_ACTION[FEINT]):
                if has_bit(legal, action):
                    for placed in range(splits):
                        child = _Child(outcome, chance, legal, action, placed)
                        _add_child(node, rolled, child, starts, output)
        low = high


@compiled
def _add_information_states(
    node: Structs, mover: int, outcome: int, legal: int, starts: Ints, output: _Output
) -> None:
    """Leaves the first sequence of each in `starts`, by the mover's choices so far."""
    for world in node:
        starts[world.choices[mover]] = 0
    for world in node:
        if not starts[world.choices[mover]]:
            state: _InformationState = output.states[output.counts[_STATES]]
            _extend(state, world, outcome)
            state.seat, state.parent, state.legal = mover, world.sequences[mover], legal
            state.start = starts[world.choices[mover]] = output.sequences[mover]
            output.counts[_STATES] += 1
            output.sequences[mover] += count_bits(legal)


@compiled
def _add_child(
    node: Structs, rolled: Structs, child: _Child, starts: Ints, output: _Output
) -> None:
    mover, opens_node, ways = rolled[0].mover, True, 2 if kind_of(child.action) == SWAP else 1
    for index, world in enumerate(node):
        for feints in range(ways):
            action = child.action + feints * SWAP_TO_FEINT
            rolled[-1] = rolled[index]
            after: StairsState = rolled[-1]
            apply_action(after, action)
            placed, pays = 0, output.counts_ends
            for seat in range(after.players):
                if after.play_on and after.places[seat] != rolled[index].places[seat]:
                    placed = seat + 1
                pays |= after.returns[seat] != 0
            if placed != child.placed:
                continue
            sequence = starts[world.choices[mover]] + count_bits(child.legal & (bit(action) - 1))
            if after.player != TERMINAL:
                end = output.worlds[output.counts[_WORLDS]]
                _extend(end, world, child.outcome)
                _extend(end, end, action)
                end.opens_node, opens_node = opens_node, False
                end.chance = world.chance * child.chance
                for seat in range(after.players):
                    end.choices[seat], end.sequences[seat] = (
                        world.choices[seat],
                        world.sequences[seat],
                    )
                end.choices[mover] = ways * world.choices[mover] + feints
                end.sequences[mover] = sequence
                output.counts[_WORLDS] += 1
            elif pays:
                for seat in range(after.players):
                    place = seat, output.counts[_ENDS]
                    output.ends[place] = sequence if seat == mover else world.sequences[seat]
                    pay = 1 if output.counts_ends else after.returns[seat]
                    output.payoffs[place] = world.chance * child.chance * pay
                output.counts[_ENDS] += 1


def observations(game: Game, states: Structs) -> tuple[Floats, Bools]:
    """What the mover observes in these information states, and its mask."""
    observation = np.zeros((len(states), game.observation_size), np.float32)
    mask, blank = np.empty((len(states), ACTIONS), np.bool_), simulator_of(game).blank
    _observe(states, blank, blank.copy(), observation, mask)
    return observation, mask


@kernel
def _observe(
    states: Structs, blank: Structs, scratch: Structs, observation: Floats, mask: Bools
) -> None:
    for row in range(len(states)):
        scratch[0] = blank[0]
        _replay(states[row], scratch[0])
        scratch[0].legal = states[row].legal
        show_mover(scratch[0], observation[row], mask[row])
