"""The compiled loops, written once for all games.

A loop that takes `start` and `stop` may be split over threads. It returns how far it got:
compiled code cannot be interrupted, so it hands control back after `WORK_LIMIT` steps of play.

Helpers here must be `inlined`. Numba may give one helper the same symbol for two games that were
compiled in different processes, and a process that loads both would call the wrong one.
"""

from functools import cache

import numpy as np

from ghostgames_env.simulation.chance import DECISIONS, begin_game, draw_outcome, random_action
from ghostgames_env.simulation.jit.bits import has_bit
from ghostgames_env.simulation.jit.compiler import as_index, as_int, inlined, kernel
from ghostgames_env.simulation.ruleset import apply_action, apply_chance, observe, truth
from ghostgames_env.simulation.state_struct import CHANCE, TERMINAL
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Struct, Structs

NO_ACTION = -1
# The occupant of a seat whose actions come from the caller.
OUTSIDER = -1
MAX_REDEALS = 1000
WORK_LIMIT = 2_000_000


@inlined
def _act(state: Struct, dice: Struct, action: int) -> None:
    dice.has_decided[as_index(state.player)] = True
    dice.draws[DECISIONS] += 1
    apply_action(state, action)


@inlined
def _play(state: Struct, dice: Struct, odds: Structs, action: int) -> int:
    """Act, then roll until a decision or the end; `max_turns` bounds the rolls. Count the work."""
    if action != NO_ACTION:
        _act(state, dice, action)
    work = 1
    while state.player == CHANCE:
        apply_chance(state, draw_outcome(state, dice, odds))
        work += 1
    return work


@inlined
def _clear(vector: Floats) -> None:
    for index in range(len(vector)):
        vector[index] = 0


@inlined
def _show(state: Struct, seat: int, observation: Floats) -> None:
    _clear(observation)
    observe(state, as_int(seat), observation)


@inlined
def _unpack(legal: int, mask: Bools) -> None:
    for action in range(len(mask)):
        mask[action] = has_bit(legal, action)


def apply_number(states: Structs, number: int) -> None:
    state = states[0]
    if state.player == CHANCE:
        apply_chance(state, number)
    else:
        apply_action(state, number)


def view_one(states: Structs, seat: int, observation: Floats, mask: Bools) -> None:
    state = states[0]
    _show(state, seat, observation)
    _unpack(state.legal if state.player == seat else 0, mask)


def deal(
    states: Structs, all_dice: Structs, rows: Ints, starts: Structs, seed: np.uint64, game_ids: Ints
) -> None:
    """`starts` holds one state for each row, or one for all."""
    for index, row in enumerate(rows):
        states[row] = starts[index % len(starts)]
        begin_game(all_dice[row], seed, game_ids[index])


def first_illegal(states: Structs, rows: Ints, actions: Ints, action_count: int) -> int:
    """The index of the first action that is not legal, or `len(rows)`."""
    for index, row in enumerate(rows):
        action = actions[index]
        if not (0 <= action < action_count and has_bit(states[row].legal, action)):
            return index
    return len(rows)


def keep_agents_turns(states: Structs, occupants: Ints, rows: Ints, seats: Ints, due: Ints) -> int:
    """Move the rows that wait for an agent to the front, with its seat and number; count them."""
    count = 0
    for row in rows:
        seat = states[row].player
        if seat != TERMINAL and occupants[row, seat] != OUTSIDER:
            rows[count], seats[count], due[count] = row, seat, occupants[row, seat]
            count += 1
    return count


def play(
    start: int,
    stop: int,
    states: Structs,
    all_dice: Structs,
    odds: Structs,
    rows: Ints,
    actions: Ints,
    one_step: bool,
) -> int:
    """With `one_step` it acts or rolls once, and each outcome takes the place of its NO_ACTION."""
    work = 0
    for index in range(start, stop):
        if work > WORK_LIMIT:
            return index
        state, dice = states[rows[index]], all_dice[rows[index]]
        if not one_step:
            work += _play(state, dice, odds, actions[index])
        elif actions[index] != NO_ACTION:
            _act(state, dice, actions[index])
        else:
            actions[index] = draw_outcome(state, dice, odds)
            apply_chance(state, actions[index])
    return stop


def view(
    start: int,
    stop: int,
    states: Structs,
    all_dice: Structs,
    rows: Ints,
    seats: Ints,
    observation: Floats,
    mask: Bools,
    first: Bools,
) -> int:
    for index in range(start, stop):
        state, seat = states[rows[index]], seats[index]
        _show(state, seat, observation[index])
        _unpack(state.legal if state.player == seat else 0, mask[index])
        first[index] = not all_dice[rows[index]].has_decided[seat]
    return stop


def view_finals(finals: Structs, rows: Ints, observation: Floats) -> None:
    for index, row in enumerate(rows):
        for seat in range(finals[row].players):
            _show(finals[row], seat, observation[index, seat])


def view_truth(start: int, stop: int, states: Structs, vectors: Floats) -> int:
    for row in range(start, stop):
        _clear(vectors[row])
        truth(states[row], vectors[row])
    return stop


def random_actions(states: Structs, all_dice: Structs, actions: Ints) -> None:
    for row in range(len(states)):
        actions[row] = random_action(states[row], all_dice[row])


def step_batch(
    start: int,
    stop: int,
    states: Structs,
    all_dice: Structs,
    odds: Structs,
    blank: Structs,
    seed: np.uint64,
    actions: Ints,
    finals: Structs,
    observation: Floats,
    mask: Bools,
    seat: Ints,
    first: Bools,
    game_id: Ints,
    rewards: Doubles,
    terminated: Bools,
    truncated: Bools,
) -> int:
    """Play, deal finished tables again and observe, in one pass over memory.

    Finished games are kept in `finals`. A table that finds no decision has seat TERMINAL.
    """
    work = 0
    for number in range(start, stop):
        row = as_index(number)
        if work > WORK_LIMIT:
            return row
        state, dice = states[row], all_dice[row]
        if actions[row] != NO_ACTION:
            work += _play(state, dice, odds, actions[row])
            if state.player == TERMINAL:
                finals[row] = state
                terminated[row] = not state.truncated
                truncated[row] = state.truncated
                for player in range(state.players):
                    rewards[row, player] = state.returns[player]
        for _ in range(MAX_REDEALS):
            if state.player != TERMINAL:
                break
            dice.redealt += dice.draws[DECISIONS] == 0
            states[row] = blank[0]
            begin_game(dice, seed, dice.game_id + len(states))
            work += _play(state, dice, odds, as_int(NO_ACTION))
        seat[row] = state.player
        if state.player == TERMINAL:
            return stop
        _show(state, state.player, observation[row])
        _unpack(state.legal, mask[row])
        first[row] = not dice.has_decided[as_index(state.player)]
        game_id[row] = dice.game_id
    return stop


def playouts(
    start: int,
    stop: int,
    states: Structs,
    all_dice: Structs,
    odds: Structs,
    blank: Structs,
    seed: np.uint64,
    returns: Doubles,
    decisions: Ints,
    truncated: Bools,
) -> int:
    """Play games `start` to `stop` at random, all on the first of these tables."""
    state, dice = states[0], all_dice[0]
    work = 0
    for game_id in range(start, stop):
        if work > WORK_LIMIT:
            return game_id
        states[0] = blank[0]
        begin_game(dice, seed, game_id)
        work += _play(state, dice, odds, as_int(NO_ACTION))
        while state.player != TERMINAL:
            work += _play(state, dice, odds, random_action(state, dice))
        for player in range(state.players):
            returns[game_id, player] = state.returns[player]
        decisions[game_id] = dice.draws[DECISIONS]
        truncated[game_id] = state.truncated
    return stop


class Kernels:
    """These loops for one game."""

    def __init__(self, variant: str) -> None:
        self.apply_number = kernel(apply_number, variant)
        self.view_one = kernel(view_one, variant)
        self.deal = kernel(deal, variant)
        self.first_illegal = kernel(first_illegal, variant)
        self.keep_agents_turns = kernel(keep_agents_turns, variant)
        self.play = kernel(play, variant)
        self.view = kernel(view, variant)
        self.view_finals = kernel(view_finals, variant)
        self.view_truth = kernel(view_truth, variant)
        self.random_actions = kernel(random_actions, variant)
        self.step_batch = kernel(step_batch, variant)
        self.playouts = kernel(playouts, variant)


@cache
def kernels_for(game_id: str) -> Kernels:
    return Kernels(game_id.replace("-", "_"))
