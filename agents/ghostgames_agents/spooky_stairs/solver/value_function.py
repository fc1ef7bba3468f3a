"""A table of exact expected returns, one for each position of a `Space`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ghostgames_agents.spooky_stairs.solver import value_iteration
from ghostgames_agents.spooky_stairs.solver.indexing import Space, cell_count, position_count
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import ACTIONS
from ghostgames_env.play.agent import require_game
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Doubles, Structs

# Positions between returns to Python, where Ctrl-C works and opponents are asked.
POSITIONS_PER_RUN = 16_384


@dataclass(frozen=True, eq=False)
class ValueFunction:
    space: Space
    values: Doubles

    def action_returns(self, states: Structs) -> Doubles:
        """(states, actions): the mover's expected return after each action; NaN if illegal."""
        worth = np.full((len(states), ACTIONS), np.nan)
        value_iteration.weigh_actions(
            states, self.space, np.zeros(3, states.dtype), self.values, worth
        )
        return worth


def require_open_stairs(game: Game, what: str) -> None:
    require_game(game)
    if game.id != "spooky_stairs-v0":
        raise InputError(f"{what} is for spooky_stairs-v0, not {game.id}")
    if game.options["secret_swaps"]:
        raise InputError(
            f"{what} needs a game that hides nothing from perfect recall, "
            "so it cannot take secret_swaps; in a small game, such as preset='tiny', "
            "the agent 'equilibrium' can"
        )


def require_room(space: Space, advice: str = "") -> None:
    count = position_count(space)
    checks.fits_in_ram(f"the {count:,} positions of {space.steps} steps{advice}", 8 * count)


def runs_of_cells(space: Space, progress: Progress | None) -> Iterator[tuple[int, int]]:
    """(low, high), from the top of the staircase down."""
    cells = cell_count(space)
    length = POSITIONS_PER_RUN * cells // position_count(space)
    for high in range(cells, 0, -length):
        low = max(high - length, 0)
        yield low, high
        if progress:
            progress(cells - low, cells)
