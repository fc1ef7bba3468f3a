"""A trained policy that runs with NumPy alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ghostgames_env import Agent, Game
from ghostgames_env.core.agent import checked_rows
from ghostgames_env.core.arrays import Bools, Doubles, Floats, Ints


class Layer(NamedTuple):
    weight: Floats  # (outputs, inputs)
    bias: Floats  # (outputs,)


class NetworkAgent(Agent):
    """Dense layers with tanh between them. It samples its actions, as it did in training."""

    def __init__(self, game: Game, layers: Sequence[Layer], recall: str | None) -> None:
        super().__init__(game)
        self.layers = layers
        self.recall = recall

    def _masked_logits(self, observation: Floats, mask: Bools) -> Doubles:
        values, legal = checked_rows(self.game, observation, mask)
        for weight, bias in self.layers[:-1]:
            values = np.tanh(values @ weight.T + bias)
        weight, bias = self.layers[-1]
        return np.where(legal, (values @ weight.T + bias).astype(np.float64), -np.inf)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        logits = self._masked_logits(observation, mask)
        # The largest logit under Gumbel noise is a draw from their softmax.
        actions: Ints = (logits + self.rng.gumbel(size=logits.shape)).argmax(axis=1)
        return actions

    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        return softmax(self._masked_logits(observation, mask), axis=1)
