"""How often an agent feints when it plays itself."""

import math

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.events import KINDS
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import FEINT, SWAP
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils.types import Ints

_MOST_GAMES = 100_000


class _Counting(AgentRunner):
    swaps = feints = 0

    def move(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        self.swaps += int((KINDS[actions] == SWAP).sum())
        self.feints += int((KINDS[actions] == FEINT).sum())
        super().move(rows, seats, actions)


def feint_rate(game: Game, agent: AgentLike, games: int, seed: int) -> float:
    """Of its handlings, in at most 100,000 games; NaN if it made none."""
    tables = StateBatch(game, min(games, _MOST_GAMES))
    tables.restart(seed)
    runner = _Counting(tables)
    occupants = np.tile(runner.admit([agent]), (len(tables), game.players))
    runner.start(seed)
    runner.deal(tables.rows, tables.rows, occupants)
    return runner.feints / (runner.swaps + runner.feints or math.nan)
