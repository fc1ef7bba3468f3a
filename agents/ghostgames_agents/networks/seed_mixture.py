"""A folder of several seeds as one agent, whose win rate is the mean of theirs."""

from collections.abc import Sequence

import numpy as np

from ghostgames_env import Agent, Game
from ghostgames_env.play.agent import checked_rows, checked_slots, slot_count
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints


class SeedMixture(Agent):
    """Each game is played by one of the seeds, drawn evenly."""

    def __init__(self, game: Game, seeds: Sequence[Agent]) -> None:
        super().__init__(game)
        if len({seed.recall for seed in seeds}) > 1:
            raise InputError("the seeds of this folder were trained on different views")
        self._seeds, self.recall = list(seeds), seeds[0].recall
        self.options_relied_on, self.trained_on = seeds[0].options_relied_on, seeds[0].trained_on
        self.trained_with = tuple(dict.fromkeys(kind for s in seeds for kind in s.trained_with))
        digests = [seed.checkpoint_digest or "" for seed in seeds]
        self.checkpoint_digest = "+".join(digests) if all(digests) else None
        self._drawn = np.zeros(game.players, np.int64)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._drawn = np.zeros(slot_count(slots, 8), np.int64)
        for number, agent in enumerate(self._seeds):
            agent.start(slots, derive_seed(seed, number))

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        observation, mask = checked_rows(self.game, observation, mask)
        slot, first = checked_slots(slot, first, len(mask), len(self._drawn))
        self._drawn[slot[first]] = self.rng.integers(len(self._seeds), size=first.sum())
        actions = np.empty(len(slot), np.int64)
        for number in np.unique(self._drawn[slot]):
            own = self._drawn[slot] == number
            actions[own] = self._seeds[number].act(
                observation[own], mask[own], slot[own], first[own]
            )
        return actions

    def probabilities(self, *_: object) -> Doubles:
        raise InputError("a folder of seeds is no single policy; name one of its runs, DIR/seed-N")
