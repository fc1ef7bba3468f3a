"""Casper's chances of winning, as the shipped value network estimates them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ghostgames_agents.analysis import Analyst, BeliefTable, DiceValues, labels_of, register_analyst
from ghostgames_agents.casper.spins import weigh_positions, weigh_spins
from ghostgames_agents.casper.value import shipped_judge
from ghostgames_env import State
from ghostgames_env.games.casper.board import DISCS, OWN_STAR, sides_between
from ghostgames_env.games.casper.narration import disc_name
from ghostgames_env.games.casper.observation import STRETCH
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.simulation.state_struct import NOBODY
from ghostgames_env.utils.types import Doubles

_MOST_QUICK_GAMES = {2: 6000, 3: 1200, 4: 1200}


class CasperAnalyst(Analyst):
    measures_luck_in = "Casper"
    belief_caption = "The chance, in percent, that a disc is on each stretch of its own way"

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

    def belief_table(self, state: State, seat: int, belief: Doubles) -> BeliefTable:
        sides = structs_of(state)[0].sides
        targets = {
            disc_name(rival, disc): (sides_between(sides[seat], sides[rival]) - 1) * DISCS + disc
            for rival in range(self.game.players)
            for disc in range(DISCS * (rival != seat))
        }
        return BeliefTable(
            list(targets),
            ["start", *(f"{first}+" for first in range(0, OWN_STAR, STRETCH)), "path"],
            belief[list(targets.values())].tolist(),
            labels_of(state, seat)[list(targets.values())].argmax(axis=1).tolist(),
        )


register_analyst("casper-v0", CasperAnalyst)
