"""Each seat's decision waits here until that seat decides again, or its game ends."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ghostgames_env.api.game import Game
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Bools, Floats, Ints

Columns: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Transitions:
    """From a seat's decision to that same seat's next one, or to the end of its game.

    Every array has one row for each, and a seat's rows are in the order of play.
    """

    table: Ints
    """The table at which it was played."""
    seat: Ints
    """The seat that decided."""
    first: Bools
    """It is that seat's first decision of its game."""
    observation: Floats
    """What the seat saw when it decided."""
    action_mask: Bools
    """Its legal actions then."""
    memory: NDArray[Any]
    """What the seat remembered before it decided."""
    action: Ints
    """The action that it chose."""
    reward: Floats
    """The seat's own, whoever made the move that earned it."""
    terminated: Bools
    """The game ended by its rules before the seat's next decision."""
    truncated: Bools
    """The game ended by `max_turns` before the seat's next decision."""
    next_observation: Floats
    """What the seat saw at its next decision, or at the end of the game."""
    next_action_mask: Bools
    """All false at the end of a game."""
    next_memory: NDArray[Any]
    """What it remembered then."""
    next_row: Ints
    """The row of the seat's next transition in this game, or -1 if that is not among these."""
    extras: Columns
    """Whatever else was given to `step`, by keyword."""

    def __len__(self) -> int:
        return len(self.action)


class SeatLedger:
    """A slot is `table * players + seat`."""

    def __init__(self, game: Game, tables: int, memory: ArrayLike) -> None:
        self._players, slots = game.players, tables * game.players
        self._blank = np.array(memory)
        self.memory = np.repeat(self._blank[None], slots, axis=0)
        self._is_open = np.zeros(slots, np.bool_)
        self._open: Columns = {
            "first": np.zeros(slots, np.bool_),
            "observation": np.zeros((slots, game.observation_size), np.float32),
            "action_mask": np.zeros((slots, game.num_actions), np.bool_),
            "memory": self.memory.copy(),
            "action": np.zeros(slots, np.int64),
            "reward": np.zeros(slots, np.float32),
        }
        self._extras: Columns | None = None  # the first decision settles which there are
        self._is_started = False
        self._closed: list[tuple[Columns, Columns]] = []

    def restart(self) -> None:
        """Decisions of the games that are abandoned have no outcome, and are dropped."""
        self._is_open[:], self.memory[:] = False, self._blank
        self._is_started = True

    def checked(self, rows: int, memory: ArrayLike | None, extras: Mapping[str, Any]) -> Columns:
        """What `decide` takes. This comes before the move, so that bad input changes nothing."""
        if not self._is_started:
            raise PlayError("call reset() on the wrapper itself before its first step")
        if self._extras is not None and extras.keys() != self._extras.keys():
            raise InputError(
                f"every step must have the same extras, {list(self._extras)}, not {list(extras)}"
            )
        kept = {"memory": self.memory, **(self._extras or {})}
        given = {**extras, **({} if memory is None else {"memory": memory})}
        columns = {name: np.asarray(values) for name, values in given.items()}
        for name, values in columns.items():
            like = kept.get(name, values)
            shape = rows, *like.shape[1:]
            if values.shape != shape or not np.can_cast(values.dtype, like.dtype, "same_kind"):
                raise InputError(
                    f"{name} must be {like.dtype} of shape {shape}: a row for each table, like "
                    f"the first that was given. It is {values.dtype} of shape {values.shape}"
                )
        return columns

    def decide(self, slots: Ints, actions: ArrayLike, checked: Columns) -> None:
        extras = dict(checked)
        self._is_open[slots] = True
        self._open["action"][slots], self._open["reward"][slots] = actions, 0
        self._open["memory"][slots] = self.memory[slots]
        if "memory" in extras:
            self.memory[slots] = extras.pop("memory")
        if self._extras is None:
            self._extras = {
                name: np.zeros((len(self.memory), *values.shape[1:]), values.dtype)
                for name, values in extras.items()
            }
        for name, values in extras.items():
            self._extras[name][slots] = values

    def pay(self, rewards: ArrayLike) -> None:
        """(tables, players)."""
        self._open["reward"] += np.ravel(rewards)

    def begin_turn(self, slots: Ints, observation: Floats, mask: Bools, first: Bools) -> None:
        going_on = np.zeros(len(slots), np.bool_)
        self._close(slots, observation, mask, going_on, going_on)
        self._open["observation"][slots], self._open["action_mask"][slots] = observation, mask
        self._open["first"][slots] = first

    def end_games(self, tables: Ints, observations: Floats, truncated: Bools) -> None:
        """observations: (tables, players, size)."""
        slots = (tables[:, None] * self._players + np.arange(self._players)).ravel()
        views = observations.reshape(len(slots), observations.shape[-1])
        no_actions = np.zeros_like(self._open["action_mask"][slots])
        by_slot = truncated.repeat(self._players)
        self._close(slots, views, no_actions, ~by_slot, by_slot)
        self.memory[slots] = self._blank

    def _close(
        self, slots: Ints, observation: Floats, mask: Bools, terminated: Bools, truncated: Bools
    ) -> None:
        rows = self._is_open[slots]
        slots = slots[rows]
        self._is_open[slots] = False
        columns = {name: values[slots] for name, values in self._open.items()} | {
            "table": slots // self._players,
            "seat": slots % self._players,
            "terminated": terminated[rows],
            "truncated": truncated[rows],
            "next_observation": observation[rows],
            "next_action_mask": mask[rows],
            "next_memory": self.memory[slots],
        }
        extras = {name: values[slots] for name, values in (self._extras or {}).items()}
        self._closed.append((columns, extras))

    def collect(self) -> Transitions:
        none = np.zeros(0, np.int64)
        no_flags = self._is_open[none]
        views, masks = self._open["observation"][none], self._open["action_mask"][none]
        self._close(none, views, masks, no_flags, no_flags)  # for the shapes, if it is empty
        columns, extras = (_joined(parts) for parts in zip(*self._closed, strict=True))
        self._closed = []
        slots = columns["table"] * self._players + columns["seat"]
        order = slots.argsort(kind="stable")
        earlier, later = order[:-1], order[1:]
        is_linked = (slots[earlier] == slots[later]) & ~columns["first"][later]
        next_row = np.full(len(slots), -1)
        next_row[earlier[is_linked]] = later[is_linked]
        return Transitions(**columns, next_row=next_row, extras=extras)


def _joined(parts: tuple[Columns, ...]) -> Columns:
    """A part from before the first decision has no rows, and no extras."""
    return {
        name: np.concatenate([part[name] for part in parts if name in part]) for name in parts[-1]
    }
