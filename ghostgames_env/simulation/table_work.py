"""The work of one table, written once for all games and for both devices.

A function of `(index, arguments)` does the work of one table, and returns the steps of play that
it took. The CPU loops over it, and a GPU gives each index to a thread.
"""

from functools import cache
from typing import Any

from ghostgames_env.simulation.chance import DECISIONS, Dice, draw_outcome, random_action
from ghostgames_env.simulation.jit.bits import has_bit
from ghostgames_env.simulation.jit.compiler import as_index, inlined
from ghostgames_env.simulation.jit.structs import Int8s
from ghostgames_env.simulation.ruleset import Ruleset
from ghostgames_env.simulation.state_struct import CHANCE, StateStruct
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

NO_ACTION = -1


@inlined
def clear(vector: Floats, length: int) -> None:
    for index in range(length):
        vector[index] = 0


@inlined
def unpack(legal: int, mask: Bools | Int8s, length: int) -> None:
    for action in range(length):
        mask[action] = has_bit(legal, action)


@inlined
def draw_action(row: int, arguments: tuple[Structs, Structs, Ints]) -> int:
    states, all_dice, actions = arguments
    actions[row] = random_action(states[row], all_dice[row])
    return 0


class TableWork:
    """These enclose a game's functions, so each game has its own."""

    def __init__(self, ruleset: Ruleset[Any]) -> None:
        apply_chance, apply_action = ruleset.apply_chance, ruleset.apply_action
        observe, truth = ruleset.observe, ruleset.truth
        # As constants, these let the compiler unroll the loops over them.
        features, action_count = ruleset.observation_layout.size, ruleset.actions

        @inlined
        def act(state: StateStruct, dice: Dice, action: int) -> None:
            dice.has_decided[as_index(state.player)] = True
            dice.draws[DECISIONS] += 1
            apply_action(state, action)

        @inlined
        def play(state: StateStruct, dice: Dice, odds: Structs, action: int) -> int:
            """Act, then roll until a decision or the end. Returns the steps that took."""
            if action >= 0:
                act(state, dice, action)
            work = 1
            while state.player == CHANCE:
                apply_chance(state, draw_outcome(state, dice, odds))
                work += 1
            return work

        @inlined
        def show(state: StateStruct, seat: int, observation: Floats) -> None:
            clear(observation, features)
            observe(state, seat, observation)

        @inlined
        def view(
            index: int, arguments: tuple[Structs, Structs, Ints, Ints, Floats, Bools, Bools]
        ) -> int:
            states, all_dice, rows, seats, observation, mask, first = arguments
            state, seat = states[rows[index]], seats[index]
            show(state, seat, observation[index])
            unpack(state.legal if state.player == seat else 0, mask[index], action_count)
            first[index] = not all_dice[rows[index]].has_decided[seat]
            return 0

        @inlined
        def view_of_all(index: int, arguments: tuple[Structs, Ints, Floats]) -> int:
            states, rows, observation = arguments
            for seat in range(states[rows[index]].players):
                show(states[rows[index]], seat, observation[index, seat])
            return 0

        @inlined
        def view_truth(row: int, arguments: tuple[Structs, Floats]) -> int:
            states, vectors = arguments
            clear(vectors[row], vectors.shape[1])
            truth(states[row], vectors[row])
            return 0

        self.act, self.play, self.show = act, play, show
        self.view, self.view_of_all, self.view_truth = view, view_of_all, view_truth


table_work = cache(TableWork)
