"""What each possible spin is worth, once the judge has played it as well as it can."""

import numpy as np

from ghostgames_agents.casper.evaluation import evaluate
from ghostgames_agents.casper.lookahead import Search, make_shortlist, new_search
from ghostgames_env import Game
from ghostgames_env.casper.board import HIGHEST_NUMBER, spin_numbers, spin_outcome
from ghostgames_env.casper.rules import apply_chance
from ghostgames_env.core.arrays import Doubles, Ints, Records
from ghostgames_env.core.jit import as_int, kernel
from ghostgames_env.core.threads import spread

_ROWS_BETWEEN_INTERRUPTS = 1024


def weigh_spins(game: Game, judge: Records, threads: int, states: Records, rows: Ints) -> Doubles:
    """(rows, outcomes, players) chances of winning, from positions before a spin."""
    worth = np.zeros((len(rows), HIGHEST_NUMBER**2, game.players))

    def with_a_private_search(start: int, stop: int) -> int:
        return _weigh(start, stop, states, rows, new_search(game, judge), worth)

    spread(with_a_private_search, len(rows), threads)
    return worth


@kernel
def _weigh(
    start: int, stop: int, states: Records, rows: Ints, search: Search, worth: Doubles
) -> int:
    stop = min(stop, start + _ROWS_BETWEEN_INTERRUPTS)
    chances = search.shortlists[0].chances[0]
    for index in range(start, stop):
        for spin in search.spins:
            search.paths[0, 0] = states[rows[index]]
            root = search.paths[0, 0]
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
