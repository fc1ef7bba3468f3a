"""A learner's opponents: compiled ones move inside the step, and the others are asked between."""

from collections.abc import Sequence

import numpy as np

from ghostgames_env.play.agent import RandomAgent
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.simulation.options import RECALLS
from ghostgames_env.simulation.seating import (
    COMPILED,
    ENTRANT,
    HOSTED,
    ITS_OWN,
    OUTSIDE,
    OUTSIDER,
    UNIFORM,
)
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import ActionLog, StateBatch
from ghostgames_env.simulation.stepper import Stepper
from ghostgames_env.simulation.table_step import NO_POLICY, Orders
from ghostgames_env.utils.types import Ints, Structs


class OpponentSeats(AgentRunner):
    """`out` has what the learner sees at each table, and the games that the last call ended."""

    def __init__(self, tables: StateBatch) -> None:
        super().__init__(tables)
        self.stepper = Stepper(tables, NO_POLICY)
        self.occupants, self.out = self.stepper.seating.occupants, self.stepper.new_outputs()
        self.outsiders_recall: str | None = None  # None is that of their seats
        self.pool: list[int] = []
        self.is_all_compiled = True
        self._deals_again = False
        self._positions: Structs | None = None

    def rearrange(self, **changes: Structs | int) -> None:
        self.stepper.seating = self.stepper.seating._replace(**changes)  # type: ignore[arg-type]

    def kind_of(self, handle: AgentHandle) -> int:
        """An object is always asked, since its owner may have changed it or may look into it.

        A step has room for one compiled policy, which is the first that it meets.
        """
        if not isinstance(handle.source, str):
            return HOSTED
        if type(handle.agent) is RandomAgent:
            return UNIFORM
        policy = vars(type(handle.agent)).get("compiled_policy")
        if policy and self.stepper.policy == NO_POLICY:
            self.stepper.policy = policy
        return COMPILED if policy == self.stepper.policy else HOSTED

    def teaches_in_the_step(self, teacher: AgentLike) -> bool:
        """Have it write its `advice` there, if it can."""
        is_compiled = self.kind_of(AgentHandle(teacher, self.tables.game)) == COMPILED
        self.rearrange(teaches=int(is_compiled))
        return is_compiled

    def set_pool(self, numbers: Sequence[int]) -> None:
        """From each table's next game on."""

        def entrant(number: int) -> tuple[int, int, int]:
            kind, recall = OUTSIDE, self.outsiders_recall
            if number != OUTSIDER:
                kind, recall = self.kind_of(self.handle(number)), self.handle(number).recall
            return number, kind, ITS_OWN if recall is None else RECALLS.index(recall)

        self.pool, entrants = [*numbers], np.array([*map(entrant, [OUTSIDER, *numbers])], ENTRANT)
        self.rearrange(pool=entrants)
        self.is_all_compiled &= HOSTED not in entrants["kind"]
        self.keep_only([*numbers, *np.unique(self.occupants).tolist()])

    def start(self, seed: int) -> None:
        self.occupants[:] = OUTSIDER
        self.keep_only(self.pool)
        super().start(seed)

    def advance(self, rows: Ints, actions: Ints, deals_again: bool, starts: Structs | None) -> None:
        """Play at these tables until each has ended or waits for the learner."""
        self._deals_again, self._positions, pool = deals_again, starts, self.stepper.seating.pool
        if starts is not None:  # only an agent in Python can warn that it missed the beginning
            hosted = pool.copy()
            hosted["kind"][pool["kind"] == COMPILED] = HOSTED
            self.rearrange(pool=hosted)
            self.is_all_compiled = False
        try:
            self._step(rows, actions, goes_on=False)
            if self.tables.logged or not self.is_all_compiled:
                self.play(rows)
        finally:
            if starts is not None:
                self.rearrange(pool=pool)

    def _ask(self, handle: AgentHandle, rows: Ints, seats: Ints) -> None:
        if self.tables.logged:
            seating = self.stepper.seating
            is_hosted = seating.seats["kind"][rows, seats] == HOSTED
            if len(paused := rows[~is_hosted]):
                self._step(paused, seating.advice[paused], goes_on=True)
            rows, seats = rows[is_hosted], seats[is_hosted]
        if len(rows):
            super()._ask(handle, rows, seats)

    def move(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        self._step(rows, actions, goes_on=True)

    def _step(self, rows: Ints, actions: Ints, goes_on: bool) -> None:
        tables, is_logged = self.tables, bool(self.tables.logged)
        orders = Orders(rows, actions, int(self._deals_again), int(goes_on), int(is_logged))
        if not is_logged:
            self.stepper.step(orders, self.out, self._positions)
            return
        game_ids = tables.dice["game_id"][rows]
        self.stepper.step(orders, self.out, self._positions)
        for row, action, game_id in zip(rows.tolist(), actions.tolist(), game_ids, strict=True):
            if tables.dice[row].game_id != game_id:
                tables.logs[row] = self._new_log(row)
            elif action >= 0:
                tables.logs[row].actions.append(action)

    def _new_log(self, row: int) -> ActionLog:
        tables, positions = self.tables, self._positions
        starts = simulator_of(tables.game).blank if positions is None else positions
        start = starts[[row % len(starts)]]
        start["recall"] = tables.states["recall"][row]
        dice = int(tables.seed[0]), int(tables.dice[row].game_id)
        return ActionLog(start, positions is not None, *dice)
