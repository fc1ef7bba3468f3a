"""A seat's luck: what each throw was worth to it, less the mean worth of all possible throws.

Whatever the appraiser thinks and however the agents play, that averages 0, so any fixed multiple
of it can be taken from a result without bias. Who starts cancels within a block already.
"""

import numpy as np

from ghostgames_agents.analysis import Appraiser, can_appraise
from ghostgames_env import Game
from ghostgames_env.simulation.state_batch import SteppedBatch
from ghostgames_env.simulation.state_struct import DICE
from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Ints

# Up to here, measuring luck adds less than a minute.
MOST_STEPS_UNASKED = 30
MOST_CASPER_GAMES_UNASKED = {2: 6000, 3: 1200, 4: 1200}


def measures_luck(game: Game, games: int, luck: object) -> bool:
    """As `luck` says or, if it is None, wherever that is possible and quick."""
    if luck is not None:
        return checks.flag("luck", luck)
    if game.name == "casper":
        return games <= MOST_CASPER_GAMES_UNASKED[game.players]
    return can_appraise(game) and game.options["steps"] <= MOST_STEPS_UNASKED


class LuckBatch(SteppedBatch):
    def __init__(self, game: Game, count: int, appraise: Appraiser) -> None:
        super().__init__(game, count)
        self.luck = np.zeros((count, game.players))
        self._appraise = appraise
        self._outcomes = list(game._outcomes[DICE])
        self._chances = np.array(list(game._outcomes[DICE].values()))

    def roll(self, rows: Ints) -> Ints:
        is_throw = self.states["event"][rows] == DICE
        worth = self._appraise(self.states, rows[is_throw])
        outcomes = super().roll(rows)
        expected = (worth[:, self._outcomes] * self._chances[:, None]).sum(axis=1)
        self.luck[rows[is_throw]] += worth[np.arange(len(worth)), outcomes[is_throw]] - expected
        return outcomes
