"""Agents for `secret_swaps` that never deceive. They differ only in what they believe."""

import numpy as np

from ghostgames_agents.spooky_stairs.baselines.afterstates import Afterstates
from ghostgames_agents.spooky_stairs.beliefs.inference import CREDULOUS, READER, Model
from ghostgames_agents.spooky_stairs.beliefs.joining import warn_of_hidden_figures
from ghostgames_agents.spooky_stairs.beliefs.tracker import BeliefTracker
from ghostgames_env import Agent, Game
from ghostgames_env.play.agent import checked_rows
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints


class _Honest(Agent):
    recall = "none"
    accepts_rivals_only = True
    reads_recall_at_first = True
    games = ("spooky_stairs-v0",)
    options_relied_on = ("players", "steps")
    usual_options = (("secret_swaps", True),)

    def __init__(self, game: Game, model: Model) -> None:
        super().__init__(game)
        self._tracker = BeliefTracker(game, *model)

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._tracker.start(slots)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        belief = self._tracker.update(rows.observation, slot, first)
        warn_of_hidden_figures(rows.observation, np.asarray(first), self.game.players)
        actions = Afterstates(self.game, *rows).honest_choice(belief)
        self._tracker.played(actions, slot)
        return actions

    def believes(self, observation: Floats, slot: Ints) -> Doubles:
        return self._tracker.believes(observation, slot)


class Credulous(_Honest):
    """Takes every handling for a swap, and never feints."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, CREDULOUS)


class Reader(_Honest):
    """Infers the line-up from what rivals move and handle, and never feints."""

    def __init__(
        self,
        game: Game,
        swap_chance: float = READER.swap_chance,
        trust: float | None = READER.trust,
        purpose: float = READER.purpose,
    ) -> None:
        super().__init__(game, Model(swap_chance, trust, purpose))
