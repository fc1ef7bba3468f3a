"""What a position, or each spin from it, is worth once the judge has played the spin out."""

import numpy as np

from ghostgames_agents.casper.evaluation import evaluate
from ghostgames_agents.casper.lookahead import Search, make_shortlist, new_search
from ghostgames_env import Game
from ghostgames_env.games.casper.board import HIGHEST_NUMBER, spin_numbers, spin_outcome
from ghostgames_env.games.casper.rules import apply_chance
from ghostgames_env.simulation.jit.compiler import as_int, kernel
from ghostgames_env.simulation.threads import spread
from ghostgames_env.utils.types import Doubles, Structs

_ROWS_BETWEEN_INTERRUPTS = 1024


def weigh_spins(game: Game, judge: Structs, states: Structs) -> Doubles:
    """(states, outcomes, players) chances of winning, from positions before a spin."""
    worth = np.zeros((len(states), HIGHEST_NUMBER**2, game.players))
    spread(_weigh, len(states), 1, states, new_search(game, judge), True, worth)
    return worth


def weigh_positions(game: Game, judge: Structs, states: Structs) -> Doubles:
    """(states, players) chances of winning, at any step after the draw of the first player."""
    worth = np.zeros((len(states), 1, game.players))
    spread(_weigh, len(states), 1, states, new_search(game, judge), False, worth)
    return worth[:, 0]


@kernel
def _weigh(
    start: int, stop: int, states: Structs, search: Search, must_spin: bool, worth: Doubles
) -> int:
    stop = min(stop, start + _ROWS_BETWEEN_INTERRUPTS)
    chances = search.shortlists[0].chances[0]
    for index in range(start, stop):
        for number in range(len(search.spins) if must_spin else 1):
            spin = search.spins[number] if must_spin else 0
            search.paths[0, 0] = states[index]
            root = search.paths[0, 0]
            if must_spin:
                apply_chance(root, spin)
            if root.legal:
                make_shortlist(search, as_int(0), as_int(1))
            else:
                evaluate(root, search.judge[0], search.scratch[0], chances)
            lower, higher = spin_numbers(spin)
            for seat in range(root.players):
                worth[index, spin, seat] = chances[seat]
                worth[index, spin_outcome(higher, lower), seat] = chances[seat]
    return stop
