"""The shipped networks of Spooky Stairs."""

import numpy as np

from ghostgames_agents.networks.checkpoint import opening
from ghostgames_agents.networks.policy_agent import PolicyAgent
from ghostgames_agents.networks.shipped import shipped_path
from ghostgames_agents.spooky_stairs.beliefs.joining import warn_of_hidden_figures
from ghostgames_env import Game
from ghostgames_env.engine import Bools, Floats, Ints


class _ShippedPolicy(PolicyAgent):
    games = ("spooky_stairs-v0",)
    options_relied_on = ("players",)
    _name: str

    def __init__(self, game: Game) -> None:
        with opening(shipped_path(self._name, game, self)) as saved:
            super().__init__(game, saved.policy(game), saved.recall, saved.deterministic)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        actions = super().act(observation, mask, slot, first)
        warn_of_hidden_figures(np.asarray(observation), np.asarray(first), self.game.players)
        return actions


class Recurrent(_ShippedPolicy):
    """A trained GRU that follows the ghosts from `recall="none"` observations."""

    _name = "recurrent"


class SelfPlay(_ShippedPolicy):
    """A GRU that learnt `secret_swaps` against a pool of its past selves."""

    _name = "selfplay"
    usual_options = (("secret_swaps", True),)


class Balanced(_ShippedPolicy):
    """A GRU that learnt two-player `secret_swaps` by regularised self-play on every seat."""

    _name = "balanced"
    usual_options = (("secret_swaps", True),)
