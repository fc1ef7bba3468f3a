"""What each throw of the dice would be worth to each seat. This reads the truth: no agent may."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ghostgames_agents.casper.spins import weigh_spins
from ghostgames_agents.networks.shipped import shipped_judge
from ghostgames_agents.spooky_stairs.solver import value_iteration
from ghostgames_agents.spooky_stairs.solver.perfect_play import perfect_play
from ghostgames_agents.spooky_stairs.solver.value_function import ValueFunction
from ghostgames_env import Game, load
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Doubles, Ints, Structs

# From states and the rows that wait for the dice, to (rows, outcomes, players) chances of winning.
Appraiser = Callable[[Structs, Ints], Doubles]


def can_appraise(game: Game) -> bool:
    return game.id == "casper-v0" or (game.id == "spooky_stairs-v0" and game.players == 2)


def require_appraisable(game: Game) -> None:
    if not can_appraise(game):
        raise InputError(
            f"luck is measured in Casper and in two-player Spooky Stairs, not in {game!r}"
        )


def appraiser_for(game: Game, threads: int = 1) -> Appraiser:
    require_appraisable(game)
    if game.id == "casper-v0":
        return partial(weigh_spins, game, shipped_judge(game), threads)
    # The open game's values stand in for those of a game with secrets.
    open_game = load(game.id, **game.options | {"secret_swaps": False})
    return partial(_weigh_rolls, perfect_play(open_game))


def _weigh_rolls(value_function: ValueFunction, states: Structs, rows: Ints) -> Doubles:
    worth = np.empty((len(rows), value_iteration.ROLLS, 2))
    value_iteration.weigh_rolls(
        states, rows, value_function.space, np.zeros(3, states.dtype), value_function.values, worth
    )
    return worth
