"""The compiled loops, written once for all games.

A loop that takes `start` and `stop` may be split over threads. It returns how far it got:
compiled code cannot be interrupted, so it hands control back after `WORK_LIMIT` steps of play.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ghostgames_env.simulation.chance import DECISIONS, begin_game, draw_outcome, random_action
from ghostgames_env.simulation.jit.bits import has_bit
from ghostgames_env.simulation.jit.compiler import as_index, kernel
from ghostgames_env.simulation.jit.structs import Int8s
from ghostgames_env.simulation.ruleset import Ruleset
from ghostgames_env.simulation.seating import OUTSIDER
from ghostgames_env.simulation.state_struct import CHANCE, TERMINAL
from ghostgames_env.simulation.table_work import NO_ACTION, table_work, unpack
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

WORK_LIMIT = 2_000_000


@cache
def looped(one_table: Callable[[int, Any], int]) -> Callable[[int, int, Any], int]:
    """The CPU's kernel for the work of one table."""

    def each_table(start: int, stop: int, arguments: Any) -> int:
        work = 0
        for index in range(start, stop):
            if work > WORK_LIMIT:
                return index
            work += one_table(as_index(index), arguments)
        return stop

    return kernel(each_table)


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


class Kernels:
    """The loops that call a game's rules. They enclose its functions, so each game has its own."""

    def __init__(self, ruleset: Ruleset[Any]) -> None:
        apply_chance, apply_action = ruleset.apply_chance, ruleset.apply_action
        _act, _play, _show = (work := table_work(ruleset)).act, work.play, work.show

        def apply_number(states: Structs, number: int) -> None:
            state = states[0]
            if state.player == CHANCE:
                apply_chance(state, number)
            else:
                apply_action(state, number)

        def view_one(states: Structs, seat: int, observation: Floats, mask: Int8s) -> None:
            state = states[0]
            _show(state, seat, observation)
            unpack(state.legal if state.player == seat else 0, mask, len(mask))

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
        self.playouts = kernel(playouts)


kernels_for = cache(Kernels)
