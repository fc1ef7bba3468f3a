"""A seat's luck: what each throw was worth to it, less the mean worth of all possible throws.

Whatever the analyst thinks and however the agents play, that averages 0, so any fixed multiple
of it can be taken from a result without bias. Who starts cancels within a block already.
"""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ghostgames_agents.analysis import DiceValues, analyst_for
from ghostgames_env import Game
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import SteppedBatch
from ghostgames_env.simulation.state_struct import DICE
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Doubles, Ints, Structs

_THROWS_PER_TASK = 1024
# Enough to keep the threads busy, and few enough that Ctrl-C need not wait.
_TASKS_PER_THREAD = 3


def measures_luck(game: Game, games: int, luck: object) -> bool:
    """As `luck` says or, if it is None, wherever that is possible and quick."""
    if luck is not None:
        return checks.flag("luck", luck)
    return analyst_for(game).is_luck_quick(games)


class _Throws(NamedTuple):
    rows: Ints
    states: Structs  # just before
    outcomes: Ints


def _joined(arrays: Sequence[Structs]) -> Structs:
    """As bytes, since `np.concatenate` would copy structs field by field."""
    return np.frombuffer(bytearray().join(array.tobytes() for array in arrays), arrays[0].dtype)


class LuckBatch(SteppedBatch):
    """Play never depends on luck, so other threads weigh the throws while the games go on."""

    def __init__(self, game: Game, count: int, dice_values: DiceValues, threads: int = 1) -> None:
        super().__init__(game, count)
        self._luck = np.zeros((count, game.players))
        self._dice_values = dice_values
        self._outcomes = list(simulator_of(game).outcomes[DICE])
        self._probabilities = np.array(list(simulator_of(game).outcomes[DICE].values()))
        self._weighers, self._most_tasks = ThreadPoolExecutor(threads), _TASKS_PER_THREAD * threads
        self._tasks: deque[tuple[Ints, Future[Doubles]]] = deque()
        self._throws: list[_Throws] = []
        self._throw_count = 0

    def roll(self, rows: Ints) -> Ints:
        is_throw = self.states["event"][rows] == DICE
        throwing = rows[is_throw]
        before = self.states.take(throwing)
        outcomes = super().roll(rows)
        self._throws.append(_Throws(throwing, before, outcomes[is_throw]))
        self._throw_count += len(throwing)
        if self._throw_count >= _THROWS_PER_TASK:
            self._hand_over()
            self._add_up(leaving=self._most_tasks)
        return outcomes

    def take_luck(self) -> Doubles:
        """(tables, players), of all throws since the last call."""
        if self._throws:
            self._hand_over()
        self._add_up(leaving=0)
        luck, self._luck = self._luck, np.zeros_like(self._luck)
        return luck

    def _hand_over(self) -> None:
        rows, states, outcomes = map(_joined, zip(*self._throws, strict=True))
        self._tasks.append((rows, self._weighers.submit(self._luck_of, states, outcomes)))
        self._throws, self._throw_count = [], 0

    def _luck_of(self, states: Structs, outcomes: Ints) -> Doubles:
        worth = self._dice_values(states)
        expected = (worth[:, self._outcomes] * self._probabilities[:, None]).sum(axis=1)
        luck: Doubles = worth[np.arange(len(worth)), outcomes] - expected
        return luck

    def _add_up(self, leaving: int) -> None:
        """In the order of play, so that the sums round alike however many threads there are."""
        while len(self._tasks) > leaving:
            rows, task = self._tasks.popleft()
            np.add.at(self._luck, rows, task.result())
