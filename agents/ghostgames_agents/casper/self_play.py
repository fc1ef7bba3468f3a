"""Games of a judge against itself, kept as the positions after each spin."""

from typing import NamedTuple

import numpy as np

from ghostgames_agents.casper.evaluation import evaluate
from ghostgames_agents.casper.features import LISTING, list_features
from ghostgames_agents.casper.lookahead import Search, make_shortlist, new_search
from ghostgames_env import TERMINAL, Game
from ghostgames_env.games.casper.rules import apply_chance
from ghostgames_env.simulation.jit.compiler import as_int, kernel
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import DRAW_FIRST_PLAYER, MAX_PLAYERS
from ghostgames_env.simulation.threads import spread
from ghostgames_env.utils.types import Doubles, Ints, Structs

_TABLES_BETWEEN_INTERRUPTS = 16


class Trail(NamedTuple):
    """By table, then by spin. A new game's first position follows the last game's end."""

    positions: Structs
    listings: Structs  # their features
    chances: Doubles  # what the judge thinks of them, by seat


def play_on(
    game: Game, judge: Structs, positions: Structs, spins: int, rng: np.random.Generator
) -> Trail:
    """From one position for each table, which the trail starts with."""
    search, shape = new_search(game, judge), (len(positions), spins + 1)
    trail = Trail(
        np.zeros(shape, positions.dtype), np.zeros(shape, LISTING), np.zeros((*shape, MAX_PLAYERS))
    )
    trail.positions[:, 0] = positions
    outcomes = rng.choice(search.spins, shape, p=search.spin_probabilities)
    starters = rng.integers(game.players, size=shape)
    spread(_play, len(positions), 1, search, simulator_of(game).blank, outcomes, starters, trail)
    return trail


@kernel
def _play(
    start: int,
    stop: int,
    search: Search,
    blank: Structs,
    outcomes: Ints,
    starters: Ints,
    trail: Trail,
) -> int:
    stop = min(stop, start + _TABLES_BETWEEN_INTERRUPTS)
    for table in range(start, stop):
        positions = trail.positions[table]
        for step in range(len(positions)):
            if step and positions[step - 1].player == TERMINAL:
                positions[step] = blank[0]
            elif step:
                positions[step] = positions[step - 1]
                apply_chance(positions[step], outcomes[table, step])
            state = positions[step]
            if state.event == DRAW_FIRST_PLAYER:
                apply_chance(state, starters[table, step])
            if state.legal:
                search.paths[0, 0] = state
                make_shortlist(search, as_int(0), as_int(1))
                positions[step] = search.ends[0, 0]
            evaluate(state, search.judge[0], search.scratch[0], trail.chances[table, step])
            list_features(state, as_int(0), trail.listings[table, step])
    return stop
