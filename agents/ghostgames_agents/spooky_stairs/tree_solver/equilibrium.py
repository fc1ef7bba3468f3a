"""An equilibrium of a small game, and the agent that plays it."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass

from scipy.sparse import csr_array

from ghostgames_agents.spooky_stairs.solver.disk_cache import Arrays, cache_folder, cached
from ghostgames_agents.spooky_stairs.tree_solver import cfr
from ghostgames_agents.spooky_stairs.tree_solver.bluffs import bluff_rates, cost_of_honesty
from ghostgames_agents.spooky_stairs.tree_solver.sequence_form import folded
from ghostgames_agents.spooky_stairs.tree_solver.size import has_secrets, require_small
from ghostgames_agents.spooky_stairs.tree_solver.tabular import (
    Folds,
    PolicyTable,
    TabularAgent,
    joined,
    tabulate,
)
from ghostgames_agents.spooky_stairs.tree_solver.treeplex import policy_of
from ghostgames_env import Game, load
from ghostgames_env.simulation.jit.digest import code_digest
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.progress import Progress

TARGET = 1e-4  # the exploitability to reach: a hundredth of a point
_VERSION = 3  # of the cached table. Raise it with any change to `tabular` or `bluffs`


@dataclass(frozen=True, eq=False)
class Solved:
    game: Game
    returns: list[float]  # in the order of play
    exploitability: float
    iterations: int
    rates: dict[str, dict[str, float | None]]  # see `bluff_rates`
    table: PolicyTable

    def cost_of_honesty(self) -> dict[str, list[float]]:
        return cost_of_honesty(self.game, self.returns, TARGET)


def _standard(game: Game) -> Game:
    """Without the options that make no difference to it."""
    what = "an equilibrium"
    if not has_secrets(game):
        raise InputError(f"{what} is for Spooky Stairs with secret_swaps, as in preset='tiny'")
    require_small(game, what)
    play_on = game.options["play_on"] and game.players > 2
    return load(game.id, **game.options | {"first_player": 0, "recall": "none", "play_on": play_on})


def solve_equilibrium(game: Game, progress: Progress | None = None) -> Solved:
    """By predictive CFR+, or from the user's cache folder."""
    game = _standard(game)
    blank = simulator_of(game).blank
    path = cache_folder() / f"{game.id}-equilibrium-{code_digest(blank)[:8]}.npz"
    stamp = code_digest(blank, *cfr.KERNELS, TARGET, _VERSION)
    arrays = cached(path, stamp, lambda: _compute(game, progress))
    probabilities = csr_array(
        tuple(arrays[name] for name in _SPARSE), (len(arrays["keys"]), game.num_actions)
    )
    table = PolicyTable(arrays["keys"], probabilities, _folds(game))
    return Solved(game, **json.loads(str(arrays["summary"])), table=table)


_SPARSE = "data", "indices", "indptr"


def _folds(game: Game) -> Folds:
    return Folds(line_ups=True, covers=game.options["cover_first"])


def _compute(game: Game, progress: Progress | None) -> Arrays:
    form = folded(game)
    profile, tables = cfr.solve_tree(form, TARGET, _reporter(progress)), []
    for tree, plan in zip(form.seats, profile.plans, strict=True):
        tables += tabulate(game, tree, policy_of(tree, plan), _folds(game))
    table = joined(tables)
    summary = {
        "returns": profile.returns,
        "exploitability": profile.exploitability,
        "iterations": profile.iterations,
        "rates": bluff_rates(game, form, profile.plans),
    }
    sparse = {name: getattr(table.probabilities, name) for name in _SPARSE}
    return {"summary": json.dumps(summary), "keys": table.keys, **sparse}


def _reporter(progress: Progress | None) -> Callable[[float], None]:
    def report(exploitability: float) -> None:
        if progress:  # in digits of accuracy
            progress(int(100 * math.log(max(exploitability, TARGET), TARGET)), 100)

    return report


class Equilibrium(TabularAgent):
    """Plays what CFR finds in a small game with `secret_swaps`: for two, an equilibrium."""

    usual_options = (("preset", "tiny"),)

    def __init__(self, game: Game) -> None:
        super().__init__(game, solve_equilibrium(game).table)
