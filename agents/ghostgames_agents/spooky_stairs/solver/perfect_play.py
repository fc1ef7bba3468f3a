"""Two-player Spooky Stairs with perfect recall, solved exactly."""

from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from ghostgames_agents.spooky_stairs.solver import value_iteration
from ghostgames_agents.spooky_stairs.solver.disk_cache import cache_folder, cached
from ghostgames_agents.spooky_stairs.solver.indexing import Space, position_count
from ghostgames_agents.spooky_stairs.solver.turn_limit import (
    require_remote_turn_limit,
    require_turns_left,
)
from ghostgames_agents.spooky_stairs.solver.value_function import (
    ValueFunction,
    require_open_stairs,
    require_room,
    runs_of_cells,
)
from ghostgames_env import CHANCE, TERMINAL, Game, State, load
from ghostgames_env.games.spooky_stairs.board import ACTIONS
from ghostgames_env.simulation.jit.digest import code_digest
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Doubles, Structs

# With fewer `ghosts`, a position is one of the full game's with neutrals at the top.
_OPTIONS_THAT_COUNT = ("players", "steps", "disk_swap", "cover_first")
_in_use: WeakValueDictionary[Path, ValueFunction] = WeakValueDictionary()


class Solution:
    """Chances of winning when both seats play perfectly."""

    def __init__(self, game: Game, value_function: ValueFunction) -> None:
        self.game = game
        self._value_function = value_function

    @cached_property
    def first_player_wins(self) -> float:
        """The chance that the seat which rolls first wins."""
        start = load(self.game.id, **self.game.options | {"first_player": 0}).new_state()
        return self.value(start, 0)

    def value(self, state: State, seat: int) -> float:
        """The chance that `seat` wins from here, at any kind of step."""
        seat = checks.integer("seat", seat, 0, 1)
        self._require_own(state)
        if state.current_player == TERMINAL:
            return (state.returns()[seat] + 1) / 2
        if state.current_player != CHANCE:
            best = max(self.action_values(state).values())
            return best if seat == state.current_player else 1 - best
        value = 0.0
        for outcome, chance in state.chance_outcomes():
            after = state.clone()
            after.apply(outcome)
            value += chance * self.value(after, seat)
        return value

    def action_values(self, state: State) -> dict[int, float]:
        """For each legal action, the chance that the seat to move wins after it."""
        self._require_own(state)
        (returns,) = self._value_function.action_returns(structs_of(state)).tolist()
        return {action: (returns[action] + 1) / 2 for action in state.legal_actions()}

    def _require_own(self, state: State) -> None:
        if not isinstance(state, State):
            raise checks.refuse("state", "a State", state)
        require_open_stairs(state.game, "a solution")
        if any(state.game.options[n] != self.game.options[n] for n in _OPTIONS_THAT_COUNT):
            raise InputError(f"this is the solution of {self.game!r}, not of {state.game!r}")
        if state.current_player != TERMINAL:
            require_turns_left(state)


def solve(game: Game, progress: Progress | None = None) -> Solution:
    """Solve two-player Spooky Stairs, or fetch its solution from the user's cache folder."""
    require_open_stairs(game, "perfect play")
    require_remote_turn_limit(game, "perfect play")
    return Solution(game, perfect_play(game, progress))


def perfect_play(game: Game, progress: Progress | None = None) -> ValueFunction:
    require_open_stairs(game, "perfect play")
    if game.players != 2:
        raise InputError(
            f"perfect play is known for 2 players, not {game.players}: with more, no one policy is "
            "optimal. ghostgames_agents.best_response gives the best reply to fixed opponents"
        )
    options = {name: game.options[name] for name in _OPTIONS_THAT_COUNT}
    space = Space(players=2, steps=options["steps"], sorted_lanes=True, movers=1)
    path = cache_folder() / f"{game.id}-{'-'.join(map(str, options.values()))}.npz"
    solved = _in_use.get(path)
    if solved is None:
        require_room(space)
        blank = simulator_of(load(game.id, **options)).blank
        stamp = code_digest(value_iteration.solve_cells, blank, space)
        values = cached(path, stamp, lambda: _compute(blank, space, progress))["values"]
        solved = _in_use[path] = ValueFunction(space, values)
    return solved


def _compute(blank: Structs, space: Space, progress: Progress | None) -> dict[str, Doubles]:
    values, no_answers = np.zeros(position_count(space)), np.empty((0, ACTIONS))
    scratch, nodes = value_iteration.workspace(blank)
    for low, high in runs_of_cells(space, progress):
        value_iteration.solve_cells(low, high, space, scratch, nodes, no_answers, values)
    return {"values": values}
