"""Spooky Stairs' own columns: beliefs, exact regret, and bluffs."""

import numpy as np

from ghostgames_agents import BeliefTracker
from ghostgames_agents.analysis import analyst_for
from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, SELF
from ghostgames_agents.spooky_stairs.beliefs.inference import UNLIKELY
from ghostgames_agents.spooky_stairs.solver.perfect_play import perfect_play
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import FEINT, LANES, MOVE
from ghostgames_experiments.datasets.columns import (
    Arrays,
    Column,
    Decisions,
    GameColumns,
    register_columns,
)

_BELIEF = Column("by lane and seat: whose figure it holds, by all that the seat has seen")
_REGRET = Column("the chance of winning that the action lost, against perfect play", hidden=True)
_FEINT = Column("the action was a feint")
_DECOY = Column(f"it moved a ghost that was less than {UNLIKELY:.0%} likely to be its own")


class StairsColumns(GameColumns):
    def __init__(self, game: Game) -> None:
        self.columns = {"belief": _BELIEF}
        self._tracker = BeliefTracker(game)
        if game.options["secret_swaps"]:
            self.columns |= {"feint": _FEINT, "decoy": _DECOY}
        elif analyst_for(game).pricing() == "exact":
            self.columns["regret"] = _REGRET
            self._solved = perfect_play(game)

    def start(self, slots: int) -> None:
        self._tracker.start(slots)

    def values(self, decisions: Decisions) -> Arrays:
        states, observation, slot, first, action = decisions
        owners = self._tracker.owners(self._tracker.update(observation, slot, first), observation)
        self._tracker.played(action, slot)
        index = np.arange(len(action))
        values: Arrays = {"belief": owners.reshape(len(action), -1).astype(np.float32)}
        if "feint" in self.columns:
            is_unlikely = owners[index, action % LANES, SELF] < UNLIKELY
            values["feint"] = KINDS[action] == FEINT
            values["decoy"] = (KINDS[action] == MOVE) & is_unlikely
        if "regret" in self.columns:
            returns = self._solved.action_returns(states)
            values["regret"] = (np.nanmax(returns, axis=1) - returns[index, action]) / 2
        return values


register_columns("spooky_stairs-v0", StairsColumns)
