"""Each seat's own transitions, with its own rewards and memory, for training all seats at once.

Seats do not simply alternate, and a game often ends on a rival's move. So what follows an action
in the stream of steps is not that action's outcome. See docs/self_play.md.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers.base import BaseWrapper

from ghostgames_env.api.batch import Batch, Step
from ghostgames_env.api.game import Game
from ghostgames_env.play.seat_ledger import SeatLedger, Transitions
from ghostgames_env.simulation.ruleset import Position
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools

__all__ = ["SeatBatch", "SeatEnv", "Transitions"]


class SeatBatch:
    """Steps a `Batch`, and keeps the transitions until they are collected.

    memory: what each seat remembers as a game starts, an array of any shape.
    """

    def __init__(self, batch: Batch, memory: ArrayLike = ()) -> None:
        if not isinstance(batch, Batch):
            raise checks.refuse("batch", "a Batch, from game.batch()", batch)
        if batch.device != "cpu":
            raise InputError("SeatBatch keeps its transitions in NumPy, so give it a CPU's batch")
        self._batch = batch
        self._ledger = SeatLedger(batch.game, len(batch), memory)
        self._first_slots = np.arange(len(batch)) * batch.game.players
        self._slots = self._first_slots

    @property
    def memory(self) -> NDArray[Any]:
        """(tables, ...): that of the seat to move."""
        return self._ledger.memory[self._slots]

    def reset(
        self, seed: int | None = None, positions: Position | Sequence[Position] | None = None
    ) -> Step:
        """As `Batch.reset`. Decisions that still wait for their outcome are dropped."""
        step = self._batch.reset(seed, positions)
        self._ledger.restart()
        self._begin_turns(step, slice(None))
        return step

    def step(
        self,
        actions: ArrayLike,
        where: ArrayLike | None = None,
        *,
        memory: ArrayLike | None = None,
        **extras: ArrayLike,
    ) -> Step:
        """As `Batch.step`. The movers' new `memory`, and each extra, has a row for each table."""
        columns = self._ledger.checked(len(self._batch), memory, extras)
        step = self._batch.step(actions, where)
        moved = slice(None) if where is None else np.asarray(where, np.bool_)
        columns = {name: values[moved] for name, values in columns.items()}
        self._ledger.decide(self._slots[moved], np.asarray(actions)[moved], columns)
        self._ledger.pay(step.rewards)
        ended = np.flatnonzero(step.terminated | step.truncated)
        self._ledger.end_games(ended, step.final_observation, step.truncated[ended])
        self._begin_turns(step, moved)
        return step

    def _begin_turns(self, step: Step, tables: slice | Bools) -> None:
        self._slots = self._first_slots + step.seat
        seen = step.observation[tables], step.action_mask[tables], step.first[tables]
        self._ledger.begin_turn(self._slots[tables], *seen)

    def collect(self) -> Transitions:
        """Those completed since the last call. A decision without an outcome yet stays."""
        return self._ledger.collect()


class SeatEnv(BaseWrapper[str, Any, Any]):
    """Like `SeatBatch`, but around a PettingZoo AEC environment, which counts as table 0."""

    def __init__(self, env: AECEnv[str, Any, Any], memory: ArrayLike = ()) -> None:
        game = getattr(env, "game", None)
        if not (isinstance(env, AECEnv) and isinstance(game, Game)):
            raise checks.refuse("env", "a game's AEC environment, such as casper_v0.env()", env)
        super().__init__(env)
        self._ledger = SeatLedger(game, 1, memory)

    @property
    def memory(self) -> NDArray[Any]:
        """That of `agent_selection`."""
        return np.array(self._ledger.memory[self._slot()[0]])

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Reset the environment. Decisions that still wait for their outcome are dropped."""
        self.env.reset(seed, None if options is None else dict(options))
        self._ledger.restart()
        self._begin_turn()

    def step(self, action: Any, *, memory: ArrayLike | None = None, **extras: ArrayLike) -> None:
        """A finished agent's `step(None)` records nothing."""
        if self._is_over():
            self.env.step(action)
            return
        rows = {name: np.asarray(value)[None] for name, value in extras.items()}
        remembered = None if memory is None else np.asarray(memory)[None]
        columns = self._ledger.checked(1, remembered, rows)
        slot = self._slot()
        self.env.step(action)
        self._ledger.decide(slot, action, columns)
        self._ledger.pay([self.rewards[agent] for agent in self.possible_agents])
        if not self._is_over():
            self._begin_turn()
            return
        views = [self.env.observe(agent) for agent in self.possible_agents]
        finals = np.array([[view["observation"] for view in views if view]])
        self._ledger.end_games(np.array([0]), finals, np.array([any(self.truncations.values())]))

    def _is_over(self) -> bool:
        return any(self.env.last(observe=False)[2:4])

    def _slot(self) -> NDArray[np.int64]:
        return np.array([self.possible_agents.index(self.agent_selection)])

    def _begin_turn(self) -> None:
        view: Any = self.env.observe(self.agent_selection)
        mask, first = view["action_mask"] != 0, self.infos[self.agent_selection]["first"]
        self._ledger.begin_turn(self._slot(), view["observation"][None], mask[None], first)

    def collect(self) -> Transitions:
        """Those completed since the last call. A decision without an outcome yet stays."""
        return self._ledger.collect()
