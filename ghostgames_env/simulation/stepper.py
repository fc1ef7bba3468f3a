"""The arrays that the step function works on, and its calls on the CPU."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ghostgames_env.simulation.seating import CompiledPolicy, new_seating
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.simulation.table_step import (
    MAX_REDEALS,
    NO_DECISION,
    Orders,
    Outputs,
    Tables,
    table_step,
)
from ghostgames_env.utils.errors import PlayError
from ghostgames_env.utils.types import Structs

if TYPE_CHECKING:
    from ghostgames_env.api.game import Game

Shapes = dict[str, tuple[tuple[int, ...], np.dtype[Any]]]


def output_shapes(game: "Game", count: int) -> Shapes:
    """Of `Outputs`, apart from the finals."""
    columns: tuple[Any, ...] = (
        (np.float32, game.observation_size),
        (np.bool_, game.num_actions),
        (np.int64,),
        (np.bool_,),
        (np.int64,),
        (np.float64, game.players),
        (np.bool_,),
        (np.bool_,),
    )
    named = zip(Outputs._fields, columns, strict=False)
    return {name: ((count, *widths), np.dtype(kind)) for name, (kind, *widths) in named}


def no_decision_error(game: "Game", who: str) -> PlayError:
    return PlayError(
        f"{MAX_REDEALS:,} games of {game!r} in a row ended before {who} had a decision; "
        "choose options that make games longer, such as a higher max_turns"
    )


class Stepper:
    """policy: with one, a learner plays some seats, and `seating` says who has the others."""

    def __init__(self, batch: StateBatch, policy: CompiledPolicy | None = None) -> None:
        game, simulator = batch.game, simulator_of(batch.game)
        self.batch, self.policy, self.shapes = batch, policy, output_shapes(game, len(batch))
        fixed = simulator.odds, simulator.blank, simulator.blank
        self.tables = Tables(batch.states, batch.dice, *fixed, batch.seed, np.zeros(2, np.int64))
        label_shape = simulator.ruleset.label_shape or (0, 0)
        self.seating = new_seating(len(batch) if policy else 0, game.players, label_shape)
        self.finals = np.zeros(len(batch), batch.states.dtype)

    def new_outputs(self) -> Outputs:
        return Outputs._make([*(np.empty(*each) for each in self.shapes.values()), self.finals])

    def step(self, orders: Orders, out: Outputs, starts: Structs | None = None) -> None:
        """`starts`: where games that are dealt in this step begin."""
        batch, tables = self.batch, self.tables
        tables = tables if starts is None else tables._replace(starts=starts)
        step_table = table_step(simulator_of(batch.game).ruleset, self.policy)
        batch.run(step_table, len(orders.rows), orders, tables, self.seating, out)
        if tables.faults[NO_DECISION]:
            tables.faults[NO_DECISION] = 0
            if starts is None:
                raise no_decision_error(batch.game, "the learner" if self.policy else "anyone")
            raise PlayError("from this position the game ends before the learner has a decision")
