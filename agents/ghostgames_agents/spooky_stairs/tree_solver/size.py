"""Which games have a tree that fits, told before any of it is built."""

import random
from functools import lru_cache
from statistics import fmean

from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import MOST_TURNS
from ghostgames_env import CHANCE, TERMINAL, Game, load
from ghostgames_env.games.spooky_stairs.board import FEINT, SWAP, kind_of
from ghostgames_env.play.agent import require_game
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

_MOST_STATES = 30_000_000  # for one line-up, which is in memory at once
_BYTES_PER_STATE = 500
_SAMPLES = 200


def has_secrets(game: Game) -> bool:
    require_game(game)
    return game.id == "spooky_stairs-v0" and game.options["secret_swaps"]


def set_ups(game: Game) -> list[list[int]]:
    """The chance steps that open a game, all equally likely. Neutrals count as alike."""
    openings = [game.new_state()]
    for _ in range(1 + (game.options["first_player"] is None)):
        parents, openings = openings, []
        for parent in parents:
            for outcome, _ in parent.chance_outcomes():
                openings.append(parent.clone())
                openings[-1].apply(outcome)
    distinct = {state.observation(0).tobytes(): state.history for state in reversed(openings)}
    return sorted(distinct.values())


def is_small(game: Game) -> bool:
    is_short = game.options["max_turns"] <= MOST_TURNS
    return is_short and information_states(game) <= _MOST_STATES


def require_small(game: Game, what: str) -> None:
    each = information_states(game)
    if not is_small(game):
        raise InputError(
            f"with secret_swaps, {what} walks the whole tree, and that of {game!r} is too large: "
            f"it has some {each * len(set_ups(game)):.0e} information states, over "
            f"{game.options['max_turns']:,} turns. The limits are {_MOST_STATES:.0e} for each "
            f"line-up, and {MOST_TURNS} turns. Try preset='tiny', 'medium', 'large' or 'trio'"
        )
    checks.fits_in_ram(f"the tree of {game!r}", int(each * _BYTES_PER_STATE))


@lru_cache
def information_states(game: Game) -> float:
    """For one line-up, by Knuth's estimate from random paths. For a deep tree it is too low."""
    start, rng = load(game.id, **game.options | {"first_player": 0}).new_state(), random.Random(0)
    start.apply(0)

    def along_a_path() -> float:
        state, total, alike = (
            start.clone(),
            0.0,
            [1.0] * game.players,
        )  # by seat: views like this one
        while (mover := state.current_player) != TERMINAL and total < 1e300:
            numbers = state.legal_actions() or [number for number, _ in state.chance_outcomes()]
            state.apply(number := rng.choice(numbers))
            alike = [count * len(numbers) for count in alike]
            if mover != CHANCE:
                total += alike[mover] / len(numbers)
                if kind_of(number) in (SWAP, FEINT):
                    alike = [count / (1 + (seat != mover)) for seat, count in enumerate(alike)]
        return total

    return fmean(along_a_path() for _ in range(_SAMPLES))
