"""The tables of values have no turn count, so they hold only where `max_turns` is out of reach."""

from functools import lru_cache

import numpy as np

from ghostgames_env import Game, State
from ghostgames_env.games.spooky_stairs.board import DIE, GHOST, HIGHEST_NUMBER
from ghostgames_env.simulation.simulator import structs_of
from ghostgames_env.utils.errors import InputError

# A game that passes the first will hardly ever reach a state that fails the second.
_NEGLIGIBLE_IN_A_GAME, _NEGLIGIBLE_IN_A_STATE = 1e-18, 1e-10
_CLIMBS = np.bincount([roll % GHOST for roll in DIE]) / len(DIE)


@lru_cache(4096)
def _turns_needed(climb: int, risk: float) -> int:
    """Whatever is played, the numbers rolled by then add up to `climb`, but for this risk."""
    short, turns = np.ones(1), 0
    while short.sum() > risk:
        short, turns = np.convolve(short, _CLIMBS)[:climb], turns + 1
    return turns


def _fewest_turns(game: Game, climb: int, risk: float) -> int:
    ghosts = game.options["ghosts"]  # each may overshoot the top, and each figure may need a cover
    return _turns_needed(climb + ghosts * (HIGHEST_NUMBER - 1), risk) + game.players


def _fewest_in(game: Game) -> int:
    climb = game.options["ghosts"] * (game.options["steps"] - 1)
    return _fewest_turns(game, climb, _NEGLIGIBLE_IN_A_GAME)


def is_turn_limit_remote(game: Game) -> bool:
    return bool(game.options["max_turns"] >= _fewest_in(game))


def require_remote_turn_limit(game: Game, what: str) -> None:
    if not is_turn_limit_remote(game):
        raise InputError(
            f"{what} cannot allow for a game that max_turns cuts short; with these options, give "
            f"max_turns of at least {_fewest_in(game)}, not {game.options['max_turns']}"
        )


def require_turns_left(state: State) -> None:
    (own,) = structs_of(state)
    climb = int((own["top"] - own["steps"].astype(np.int64)).sum())
    left = int(own["max_turns"] - own["turns"])
    if left < _fewest_turns(state.game, climb, _NEGLIGIBLE_IN_A_STATE):
        raise InputError(
            f"a solution cannot allow for max_turns, and this state has only {left} turns left"
        )
