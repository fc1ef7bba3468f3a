"""The shipped networks of Spooky Stairs."""

from typing import Any

import numpy as np

from ghostgames_agents.networks.checkpoint import opening
from ghostgames_agents.networks.policy_agent import PolicyAgent
from ghostgames_agents.networks.shipped import shipped_path
from ghostgames_agents.spooky_stairs.beliefs.joining import warn_of_hidden_figures
from ghostgames_agents.spooky_stairs.beliefs.own_actions import OwnActions
from ghostgames_agents.spooky_stairs.public_belief.agent import PublicBeliefAgent
from ghostgames_env import Game, load
from ghostgames_env.play.agent import checked_observations, checked_slots
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints


class _ShippedPolicy(PolicyAgent):
    games = ("spooky_stairs-v0",)
    options_relied_on = ("players",)
    accepts_rivals_only = True
    _name: str

    def __init__(self, game: Game) -> None:
        with opening(shipped_path(self._name, game, self)) as saved:
            super().__init__(game, saved.policy(game), saved.recall, saved.deterministic)
        saved.mark(self)
        self._own_actions = OwnActions(game)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._own_actions.start(slots)

    def _as_trained(self, observation: Floats, slot: Ints, first: Bools) -> tuple[Floats, Ints]:
        """The observation, with the seat's own entry if the network learnt with that."""
        view = checked_observations(self.game, observation)
        slots, fresh = checked_slots(slot, first, len(view), len(self._memory))
        if self.recall != "rivals_only":
            view = self._own_actions.restored(view, slots, fresh)
        return view, slots

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        view, slots = self._as_trained(observation, slot, first)
        actions = super().act(view, mask, slots, first)
        self._own_actions.note(view, slots, actions)
        warn_of_hidden_figures(view, np.asarray(first), self.game.players)
        return actions

    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        view, slots = self._as_trained(observation, slot, first)
        return super().probabilities(view, mask, slots, first)


class Recurrent(_ShippedPolicy):
    """A trained GRU that follows the ghosts without a belief block."""

    _name = "recurrent"


class SelfPlay(_ShippedPolicy):
    """A GRU that learnt `secret_swaps` against a pool of its past selves."""

    _name = "selfplay"
    usual_options = (("secret_swaps", True),)


class _BalancedForMore(_ShippedPolicy):
    _name = "balanced"


class Unsearched(PublicBeliefAgent):
    """A network that learnt `secret_swaps` for two players by self-play on public beliefs."""

    usual_options = (("secret_swaps", True),)
    _name = "unsearched"

    def __init__(self, game: Game) -> None:
        with opening(shipped_path(self._name, game, self)) as saved:
            super().__init__(saved, game)
        saved.mark(self)


class Balanced(Unsearched):
    """Our soundest agent for `secret_swaps`. For two on the printed board, it searches."""

    _name = "balanced"

    def __new__(cls, game: Game | None = None) -> Any:
        """A public belief is for two, and search overshoots in games that it did not learn."""
        if not (isinstance(game, Game) and game.id in cls.games):
            return super().__new__(cls)
        if game.players > 2:
            return _BalancedForMore(game)
        printed = load(game.id).options
        is_printed = all(game.options[name] == printed[name] for name in ("steps", "ghosts"))
        return super().__new__(cls) if is_printed else Unsearched(game)
