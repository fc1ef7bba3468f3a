"""A seat's luck: what each throw was worth to it, less the mean worth of all possible throws.

Whatever the analyst thinks and however the agents play, that averages 0, so any fixed multiple
of it can be taken from a result without bias. Who starts cancels within a block already.
"""

import numpy as np

from ghostgames_agents.analysis import DiceValues, analyst_for
from ghostgames_env import Game
from ghostgames_env.engine import DICE, Ints, SteppedBatch, checks, simulator_of


def measures_luck(game: Game, games: int, luck: object) -> bool:
    """As `luck` says or, if it is None, wherever that is possible and quick."""
    if luck is not None:
        return checks.flag("luck", luck)
    return analyst_for(game).is_luck_quick(games)


class LuckBatch(SteppedBatch):
    def __init__(self, game: Game, count: int, dice_values: DiceValues) -> None:
        super().__init__(game, count)
        self.luck = np.zeros((count, game.players))
        self._dice_values = dice_values
        self._outcomes = list(simulator_of(game).outcomes[DICE])
        self._chances = np.array(list(simulator_of(game).outcomes[DICE].values()))

    def roll(self, rows: Ints) -> Ints:
        is_throw = self.states["event"][rows] == DICE
        worth = self._dice_values(self.states, rows[is_throw])
        outcomes = super().roll(rows)
        expected = (worth[:, self._outcomes] * self._chances[:, None]).sum(axis=1)
        self.luck[rows[is_throw]] += worth[np.arange(len(worth)), outcomes[is_throw]] - expected
        return outcomes
