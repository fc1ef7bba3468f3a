"""The compiled loops, written once for all games.

A loop that takes `start` and `stop` may be split over threads. It returns how far it got:
compiled code cannot be interrupted, so it hands control back after `WORK_LIMIT` steps of play.
"""

from functools import cache
from typing import Any

import numpy as np

from ghostgames_env.simulation.chance import (
    DECISIONS,
    Dice,
    begin_game,
    draw_outcome,
    random_action,
)
from ghostgames_env.simulation.jit.bits import has_bit
from ghostgames_env.simulation.jit.compiler import as_index, inlined, kernel
from ghostgames_env.simulation.jit.structs import Int8s
from ghostgames_env.simulation.ruleset import Ruleset
from ghostgames_env.simulation.state_struct import CHANCE, TERMINAL, StateStruct
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

NO_ACTION = -1
# The occupant of a seat whose actions come from the caller.
OUTSIDER = -1
MAX_REDEALS = 1000
WORK_LIMIT = 2_000_000


@inlined
def _clear(vector: Floats, length: int) -> None:
    for index in range(length):
        vector[index] = 0


@inlined
def _unpack(legal: int, mask: Bools | Int8s, length: int) -> None:
    for action in range(length):
        mask[action] = has_bit(legal, action)


@kernel
def deal(
    states: Structs, all_dice: Structs, rows: Ints, starts: Structs, seed: np.uint64, game_ids: Ints
) -> None:
    """`starts` holds one state for each row, or one for all."""
    for index, row in enumerate(rows):
        states[row] = starts[index % len(starts)]
        begin_game(all_dice[row], seed, game_ids[index])


@kernel
def first_illegal(states: Structs, rows: Ints, actions: Ints, action_count: int) -> int:
    """The index of the first action that is not legal, or `len(rows)`."""
    for index, row in enumerate(rows):
        action = actions[index]
        if not (0 <= action < action_count and has_bit(states[row].legal, action)):
            return index
    return len(rows)


@kernel
def keep_agents_turns(states: Structs, occupants: Ints, rows: Ints, seats: Ints, due: Ints) -> int:
    """Move the rows that wait for an agent to the front, with its seat and number; count them."""
    count = 0
    for row in rows:
        seat = states[row].player
        if seat != TERMINAL and occupants[row, seat] != OUTSIDER:
            rows[count], seats[count], due[count] = row, seat, occupants[row, seat]
            count += 1
    return count


@kernel
def random_actions(states: Structs, all_dice: Structs, actions: Ints) -> None:
    for row in range(len(states)):
        actions[row] = random_action(states[row], all_dice[row])


class Kernels:
    """The loops that call a game's rules. They enclose its functions, so each game has its own."""

    def __init__(self, ruleset: Ruleset[Any]) -> None:
        apply_chance, apply_action = ruleset.apply_chance, ruleset.apply_action
        observe, truth = ruleset.observe, ruleset.truth
        # As constants, these let the compiler unroll the loops over them.
        features, action_count = ruleset.observation_layout.size, ruleset.actions

        @inlined
        def _act(state: StateStruct, dice: Dice, action: int) -> None:
            dice.has_decided[as_index(state.player)] = True
            dice.draws[DECISIONS] += 1
            apply_action(state, action)

        @inlined
        def _play(state: StateStruct, dice: Dice, odds: Structs, action: int) -> int:
            """Act, then roll until a decision or the end. Returns the steps that took."""
            if action != NO_ACTION:
                _act(state, dice, action)
            work = 1
            while state.player == CHANCE:
                apply_chance(state, draw_outcome(state, dice, odds))
                work += 1
            return work

        @inlined
        def _show(state: StateStruct, seat: int, observation: Floats) -> None:
            _clear(observation, features)
            observe(state, seat, observation)

        def apply_number(states: Structs, number: int) -> None:
            state = states[0]
            if state.player == CHANCE:
                apply_chance(state, number)
            else:
                apply_action(state, number)

        def view_one(states: Structs, seat: int, observation: Floats, mask: Int8s) -> None:
            state = states[0]
            _show(state, seat, observation)
            _unpack(state.legal if state.player == seat else 0, mask, len(mask))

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
            """With `one_step` it acts or rolls once; each outcome takes its NO_ACTION's place."""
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
                _unpack(state.legal if state.player == seat else 0, mask[index], action_count)
                first[index] = not all_dice[rows[index]].has_decided[seat]
            return stop

        def view_finals(finals: Structs, rows: Ints, observation: Floats) -> None:
            for index, row in enumerate(rows):
                for seat in range(finals[row].players):
                    _show(finals[row], seat, observation[index, seat])

        def view_truth(start: int, stop: int, states: Structs, vectors: Floats) -> int:
            for row in range(start, stop):
                _clear(vectors[row], vectors.shape[1])
                truth(states[row], vectors[row])
            return stop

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
                    work += _play(state, dice, odds, NO_ACTION)
                seat[row] = state.player
                if state.player == TERMINAL:
                    return stop
                _show(state, state.player, observation[row])
                _unpack(state.legal, mask[row], action_count)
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
                work += _play(state, dice, odds, NO_ACTION)
                while state.player != TERMINAL:
                    work += _play(state, dice, odds, random_action(state, dice))
                for player in range(state.players):
                    returns[game_id, player] = state.returns[player]
                decisions[game_id] = dice.draws[DECISIONS]
                truncated[game_id] = state.truncated
            return stop

        self.apply_number = kernel(apply_number)
        self.view_one = kernel(view_one)
        self.play = kernel(play)
        self.view = kernel(view)
        self.view_finals = kernel(view_finals)
        self.view_truth = kernel(view_truth)
        self.step_batch = kernel(step_batch)
        self.playouts = kernel(playouts)


kernels_for = cache(Kernels)
