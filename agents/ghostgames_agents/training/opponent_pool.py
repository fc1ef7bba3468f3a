"""Past selves to play against."""

from collections.abc import Sequence

import numpy as np

from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_env import Agent, Game


class OpponentPool:
    """The newest self, and an even sample of all earlier ones, so that old tricks stay in play."""

    def __init__(self, game: Game, size: int, seed: int) -> None:
        self._game, self._size = game, size
        self._rng = np.random.default_rng(seed)
        self.members: list[tuple[Checkpoint, Agent]] = []  # oldest first
        self.added = 0

    def add(self, checkpoint: Checkpoint) -> None:
        if len(self.members) == self._size:
            # Reservoir sampling: the one that was newest until now may take an older one's place.
            del self.members[min(int(self._rng.integers(self.added)), self._size - 1)]
        self.members.append((checkpoint, checkpoint.agent(self._game)))
        self.added += 1

    def opponents(self, fixed: Sequence[Agent]) -> list[Agent]:
        """Half are fixed agents, if there are any. Of the rest, half are the newest self."""
        *older, newest = (agent for _, agent in self.members)
        selves = [*older, *[newest] * max(len(older), 1)]
        return [*selves * max(len(fixed), 1), *[*fixed] * len(selves)]
