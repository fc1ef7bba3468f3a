"""An agent around any function from observations and a memory to logits."""

from typing import Protocol

import numpy as np
from scipy.special import softmax

from ghostgames_env import Agent, Game
from ghostgames_env.play.agent import checked_rows, checked_slots, slot_count
from ghostgames_env.simulation.options import RECALL_BLOCK, RECALLS
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints


class Policy(Protocol):
    memory_width: int
    last_action: bool  # its memory ends with a place for each action, for the agent to mark

    def __call__(self, observation: Floats, memory: Floats) -> tuple[Floats, Floats]:
        """(rows, num_actions) logits, and the memory afterwards. A blank memory is all 0."""


class Stacked:
    """Gives a policy its last observations side by side, oldest first, as VecFrameStack does.

    Frames from before a game are 0 or, with `repeats_first`, its first observation.
    """

    def __init__(
        self, policy: Policy, frames: int, observation_size: int, repeats_first: bool = False
    ) -> None:
        self._repeats = frames if repeats_first else 0
        self._policy, self._kept = policy, (frames - 1) * observation_size
        self.memory_width, self.last_action = self._kept + policy.memory_width, policy.last_action

    def __call__(self, observation: Floats, memory: Floats) -> tuple[Floats, Floats]:
        frames = np.hstack([memory[:, : self._kept], observation])
        if self._repeats:
            is_first = ~memory.any(axis=1)
            frames[is_first] = np.tile(observation[is_first], self._repeats)
        logits, inner = self._policy(frames, memory[:, self._kept :])
        return logits, np.hstack([frames[:, observation.shape[1] :], inner])


def checked_recall(game: Game, recall: object) -> str:
    word = checks.choice("recall", recall, RECALLS)
    if word == "perfect" and RECALL_BLOCK not in game.observation_layout:
        raise InputError(f"{game.id} has no view with recall='perfect'")
    return word


class PolicyAgent(Agent):
    """Draws from its policy's legal actions or, if `deterministic`, plays the likeliest."""

    def __init__(
        self, game: Game, policy: Policy, recall: str | None, deterministic: bool = False
    ) -> None:
        super().__init__(game)
        self.recall = recall
        self._policy = policy
        self._deterministic = checks.flag("deterministic", deterministic)
        self._memory = np.zeros((game.players, policy.memory_width), np.float32)

    @property
    def state_size(self) -> int:
        """The numbers that it remembers, apart from its last action."""
        return self._policy.memory_width - self._policy.last_action * self.game.num_actions

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        width = self._policy.memory_width
        self._memory = np.zeros((slot_count(slots, 4 * width), width), np.float32)

    def _masked_logits(
        self, observation: Floats, mask: Bools, slot: Ints, first: Bools, remember: bool
    ) -> Doubles:
        rows = checked_rows(self.game, observation, mask)
        if self._policy.memory_width:
            slots, fresh = checked_slots(slot, first, len(rows.mask), len(self._memory))
            memory = np.where(fresh[:, None], 0, self._memory[slots])
            logits, memory = self._policy(rows.observation, memory)
            if remember:
                self._memory[slots] = memory
        else:
            logits, _ = self._policy(rows.observation, rows.observation[:, :0])
        if not np.isfinite(logits[rows.mask]).all():
            raise PlayError("its network gave NaN or infinity, so it has no action to play")
        return np.where(rows.mask, logits.astype(np.float64), -np.inf)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        logits = self._masked_logits(observation, mask, slot, first, remember=True)
        if not self._deterministic:
            # The largest logit under Gumbel noise is a draw from their softmax.
            legal = np.isfinite(logits)
            logits[legal] += self.rng.gumbel(size=legal.sum())
        actions: Ints = logits.argmax(axis=1)
        if self._policy.last_action:
            self._memory[slot, actions - self.game.num_actions] = 1
        return actions

    def hidden_state(self, slot: Ints) -> Floats:
        """(rows, width): all that it remembers in these slots, since their last `act`."""
        return self._memory[checks.index_array("slot", slot, len(slot), len(self._memory))]

    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        logits = self._masked_logits(observation, mask, slot, first, remember=False)
        if self._deterministic:
            certain: Doubles = np.eye(self.game.num_actions)[logits.argmax(axis=1)]
            return certain
        return softmax(logits, axis=1)
