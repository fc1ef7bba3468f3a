"""Gymnasium's `np_random` and `np_random_seed`, for games whose dice come from a seed alone."""

import numpy as np
from gymnasium.utils import seeding

from ghostgames_env.adapters.learner_methods import LearnerMethods
from ghostgames_env.simulation.chance import fresh_seed
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Structs

_UNKNOWN = -1  # Gymnasium's seed for a generator that the user gave


class SeededLearner(LearnerMethods):
    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def np_random_seed(self) -> int:
        if self._np_random_seed is None:  # Gymnasium's own would have 128 bits
            self._np_random, self._np_random_seed = seeding.np_random(fresh_seed())
        return self._np_random_seed

    @property
    def np_random(self) -> np.random.Generator:
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random(fresh_seed())
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        if not isinstance(generator, np.random.Generator):
            raise checks.refuse("np_random", "a numpy.random.Generator", generator)
        self._np_random, self._np_random_seed = generator, _UNKNOWN

    def _reset_tables(self, seed: int | None, starts: Structs | None) -> None:
        if seed is not None:
            self._np_random, self._np_random_seed = seeding.np_random(checks.seed(seed))
        elif self.np_random_seed == _UNKNOWN:
            seed = int(self.np_random.integers(2**63))
        elif not self._learner.is_seeded:
            seed = self.np_random_seed
        self._learner.reset(seed, starts)
