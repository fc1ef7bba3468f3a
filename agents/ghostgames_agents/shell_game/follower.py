"""The agent that follows every swap, and its short-sighted kin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ghostgames_env import Agent, Game
from ghostgames_env.games.shell_game.observation import LAYOUT
from ghostgames_env.games.shell_game.rules import LANES, MAX_SWAPS, WAIT
from ghostgames_env.play.agent import checked_rows, checked_slots, slot_count
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints


class Follower(Agent):
    """Follows the swaps, and is always right. With `last=K` it applies only the last K of them."""

    games = ("shell_game",)
    recall = "none"

    def __init__(self, game: Game, last: int | None = None) -> None:
        super().__init__(game)
        self._last = checks.optional_integer("last", last, 0, MAX_SWAPS)
        self._clear(1)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._clear(slots)

    def _clear(self, slots: int) -> None:
        kept = self._last or 0
        slots = slot_count(slots, LANES + 2 * kept)
        self._lanes = np.zeros((slots, LANES), np.int8)  # by figure
        # The last swaps, oldest first, which it has not applied yet. (0, 0) changes nothing.
        self._pending = np.zeros((slots, kept, 2), np.int8)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        seen, mask = checked_rows(self.game, observation, mask)
        slots, fresh = checked_slots(slot, first, len(seen), len(self._lanes))
        line_ups = seen[fresh, LAYOUT.slices["line_up"]].reshape(-1, LANES, LANES)
        self._lanes[slots[fresh]], self._pending[slots[fresh]] = line_ups.argmax(axis=2), 0

        swapped = seen[:, LAYOUT.slices["swapped"]]
        rows = swapped.any(axis=1)
        pairs, watching = np.argsort(-swapped[rows], axis=1)[:, :2], slots[rows]
        if self._last is None:
            self._lanes[watching] = _after_swap(self._lanes[watching], pairs)
        else:
            self._pending[watching] = np.hstack([self._pending[watching], pairs[:, None]])[:, 1:]
        return self._answers(seen, mask, slots)

    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        seen, mask = checked_rows(self.game, observation, mask)
        slots, _ = checked_slots(slot, first, len(seen), len(self._lanes))
        certain: Doubles = np.eye(self.game.num_actions)[self._answers(seen, mask, slots)]
        return certain

    def hidden_state(self, slot: Ints) -> Floats:
        """Each figure's lane and any swaps that it has not applied, one-hot."""
        lanes = np.hstack([self._lanes[slot], self._pending[slot].reshape(len(slot), -1)])
        one_hot: Floats = np.eye(LANES, dtype=np.float32)[lanes]
        return one_hot.reshape(len(slot), -1)

    def _answers(self, seen: Floats, mask: Bools, slots: Ints) -> Ints:
        actions, rows = np.full(len(seen), WAIT), ~mask[:, WAIT]
        asked = seen[rows, LAYOUT.slices["asked"]].argmax(axis=1)
        lanes = self._lanes[slots[rows], asked, None]
        for pairs in self._pending[slots[rows]].swapaxes(0, 1) if rows.any() else ():
            lanes = _after_swap(lanes, pairs)
        actions[rows] = lanes[:, 0]
        return actions


def _after_swap(lanes: NDArray[Any], pairs: NDArray[Any]) -> NDArray[Any]:
    """(rows, figures) lanes, after each row's (rows, 2) pair."""
    one, other = pairs[:, :1], pairs[:, 1:]
    return np.where(lanes == one, other, np.where(lanes == other, one, lanes))
