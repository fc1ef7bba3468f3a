"""One step at one table: act, roll, let compiled rivals move, deal again, observe."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ghostgames_env.simulation.chance import DECISIONS, Dice, begin_game, random_action
from ghostgames_env.simulation.jit.bits import has_bit, lowest_bit
from ghostgames_env.simulation.jit.compiler import as_index, compiled, inlined
from ghostgames_env.simulation.jit.local_arrays import local_zeros
from ghostgames_env.simulation.options import RECALLS
from ghostgames_env.simulation.ruleset import Ruleset
from ghostgames_env.simulation.seating import (
    COMPILED,
    HOSTED,
    OUTSIDE,
    CompiledPolicy,
    Seating,
    has_learner_decided,
    seat_players,
)
from ghostgames_env.simulation.state_struct import TERMINAL, StateStruct
from ghostgames_env.simulation.table_work import clear, table_work, unpack
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

MAX_REDEALS = 1000
# In place of an action. They lie far from any number that a caller gives by mistake.
STAY, DEAL = -(2**62), 1 - 2**62
# `Tables.faults` holds, for each of these, 0 or a table's number plus 1.
ILLEGAL, NO_DECISION = range(2)


class Orders(NamedTuple):
    """The flags are integers, since a GPU is passed only words."""

    rows: Ints
    actions: Ints  # for each of the rows
    deals_again: int = 1  # a finished table starts its next game
    goes_on: int = 0  # these are hosted agents' actions, in a step that has begun
    pauses: int = 0  # a compiled rival only writes its choice to `advice`, for the host to log


class Tables(NamedTuple):
    states: Structs
    dice: Structs
    odds: Structs
    blank: Structs
    starts: Structs  # of new games: one for all tables, or one each
    seed: NDArray[np.uint64]  # an array, so that a captured step sees a new one
    faults: Ints
    clears: int = 1  # or else the caller has zeroed the observations, as a GPU does far faster


class Outputs(NamedTuple):
    """Those of a `Step`. `finals` gets the last state of a game that ends."""

    observation: Floats
    action_mask: Bools
    seat: Ints
    first: Bools
    game_id: Ints
    rewards: Doubles
    terminated: Bools
    truncated: Bools
    finals: Structs


StepArguments: TypeAlias = tuple[Orders, Tables, Seating, Outputs]


@inlined
def _no_choice(view: Floats, legal: int, memory: Any, first: bool, blank: Structs) -> int:
    return 0


@inlined
def _no_labels(state: StateStruct, seat: int, out: Floats) -> None:
    return


NO_POLICY = CompiledPolicy(_no_choice, remembers=False)


@inlined
def _note_result(state: StateStruct, out: Outputs, row: int) -> None:
    out.finals[row] = state
    out.terminated[row], out.truncated[row] = not state.truncated, state.truncated
    for seat in range(state.players):
        out.rewards[row, seat] = state.returns[seat]


@cache
def table_step(
    ruleset: Ruleset[Any], policy: CompiledPolicy | None
) -> Callable[[int, StepArguments], int]:
    """Without a policy the caller plays every seat, and the seating is never read."""
    is_seated, action_count = policy is not None, ruleset.actions
    play, observe = table_work(ruleset).play, ruleset.observe
    labels = ruleset.labels if is_seated and ruleset.labels else _no_labels
    choose, remembers, view_of_policy = policy or NO_POLICY
    features, recall_of_policy = ruleset.observation_layout.size, RECALLS.index(view_of_policy)
    has_policy = choose is not _no_choice

    @inlined
    def observe_as(state: StateStruct, seat: int, recall: int, view: Floats) -> None:
        dealt, state.recall[seat] = state.recall[seat], recall
        observe(state, seat, view)
        state.recall[seat] = dealt

    @compiled
    def policys_choice(state: StateStruct, dice: Dice, memory: Any, blank: Structs) -> int:
        legal, seat = state.legal, as_index(state.player)
        if not has_policy or not (remembers or legal & (legal - 1)):
            return lowest_bit(legal)
        view = local_zeros(features)
        observe_as(state, seat, recall_of_policy, view)
        return choose(view, legal, memory, not dice.has_decided[seat], blank)

    @inlined
    def show(row: int, tables: Tables, seating: Seating, out: Outputs) -> None:
        """A game that has ended is shown to the seat that saw it last."""
        state, dice = tables.states[row], tables.dice[row]
        if state.player != TERMINAL:
            out.seat[row] = state.player
        seat = as_index(out.seat[row])
        if tables.clears:
            clear(out.observation[row], features)
        observe_as(state, seat, tables.blank[0].recall[seat], out.observation[row])
        unpack(state.legal, out.action_mask[row], action_count)
        out.first[row], out.game_id[row] = not dice.has_decided[seat], dice.game_id
        if is_seated:
            for target in range(seating.labels.shape[1]):
                clear(seating.labels[row, target], seating.labels.shape[2])
            labels(state, seat, seating.labels[row])
            if seating.teaches and state.player != TERMINAL:
                memory = seating.seats[row, seat].memory
                seating.advice[row] = policys_choice(state, dice, memory, tables.blank)

    @inlined
    def step_table(index: int, arguments: StepArguments) -> int:
        orders, tables, seating, out = arguments
        row, action = as_index(orders.rows[index]), orders.actions[index]
        state, dice, count = tables.states[row], tables.dice[row], len(tables.states)
        if not orders.goes_on:
            out.terminated[row] = out.truncated[row] = False
            for seat in range(out.rewards.shape[1]):
                out.rewards[row, seat] = 0
        is_legal = (0 <= action < action_count) and has_bit(state.legal, action)
        if not (is_legal or action in (STAY, DEAL)):
            tables.faults[ILLEGAL], action = row + 1, STAY

        work = 0
        while True:
            if action == DEAL:
                tables.states[row] = tables.starts[row % len(tables.starts)]
                begin_game(dice, tables.seed[0], dice.game_id + count)
                if is_seated:
                    seat_players(state, dice, seating, row, tables.seed[0])
            work += play(state, dice, tables.odds, action)
            if state.player == TERMINAL:
                action = DEAL
                if has_learner_decided(dice, seating, row) if is_seated else dice.draws[DECISIONS]:
                    _note_result(state, out, row)
                    if not orders.deals_again:
                        break
                else:
                    dice.redealt, dice.passed_over = dice.redealt + 1, dice.passed_over + 1
                    if dice.passed_over >= MAX_REDEALS:
                        tables.faults[NO_DECISION], dice.passed_over = row + 1, 0
                        return work
                continue
            if not is_seated:
                break
            due = seating.seats[row, as_index(state.player)]
            if due.kind == OUTSIDE:
                break
            if due.kind == HOSTED:
                return work
            if due.kind == COMPILED:
                action = policys_choice(state, dice, due.memory, tables.blank)
            else:
                action = random_action(state, dice)
            if orders.pauses:
                seating.advice[row] = action
                return work
        dice.passed_over = 0
        show(row, tables, seating, out)
        return work

    return step_table
