"""Casper's chances of winning, as the shipped value network estimates them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ghostgames_agents.analysis import Analyst, DiceValues, register_analyst
from ghostgames_agents.casper.spins import weigh_positions, weigh_spins
from ghostgames_agents.casper.value import shipped_judge
from ghostgames_env import State
from ghostgames_env.engine import NOBODY, Doubles, simulator_of, structs_of

_MOST_QUICK_GAMES = {2: 6000, 3: 1200, 4: 1200}


class CasperAnalyst(Analyst):
    measures_luck_in = "Casper"

    def measures_luck(self) -> bool:
        return True

    def is_luck_quick(self, games: int) -> bool:
        return games <= _MOST_QUICK_GAMES[self.game.players]

    def dice_values(self) -> DiceValues:
        return partial(weigh_spins, self.game, shipped_judge(self.game))

    def pricing(self) -> str | None:
        return "estimated"

    def win_chances(self, states: Sequence[State]) -> Doubles:
        game, dtype = self.game, simulator_of(self.game).blank.dtype
        structs = np.concatenate([structs_of(state) for state in states], dtype=dtype)
        has_begun = structs["mover"] != NOBODY
        chances = np.full((len(structs), game.players), 1 / game.players)
        chances[has_begun] = weigh_positions(game, shipped_judge(game), structs[has_begun])
        return chances


register_analyst("casper-v0", CasperAnalyst)
