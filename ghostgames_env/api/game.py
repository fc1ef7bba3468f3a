"""A game with its options, and the ways to play it."""

import re
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from ghostgames_env.api.batch import Batch
from ghostgames_env.api.state import State
from ghostgames_env.simulation.chance import DICE_DTYPE
from ghostgames_env.simulation.options import Options
from ghostgames_env.simulation.ruleset import HOME_MODULES, Position, Ruleset, find_ruleset
from ghostgames_env.simulation.simulator import Simulator
from ghostgames_env.simulation.state_struct import (
    DICE,
    await_chance,
)
from ghostgames_env.simulation.threads import spread, thread_count
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.extras import require_extra
from ghostgames_env.utils.types import Bools, Doubles, Ints

MAX_PLAYOUTS = 10**10


@dataclass(frozen=True, eq=False)
class Playouts:
    """Whole random games, by game id."""

    returns: Doubles
    """(games, players) float64."""
    decisions: Ints
    """(games,) int64. Chance steps are not counted."""
    truncated: Bools
    """(games,) bool."""


class Game:
    """One game with every option settled. It never changes; make one with `load`."""

    def __init__(self, ruleset: Ruleset[Any], options: Options) -> None:
        self._simulator = Simulator(ruleset, options)
        self._ruleset, self._options = ruleset, self._simulator.options

    @property
    def name(self) -> str:
        """The name without its version, such as "casper"."""
        return self._ruleset.name

    @property
    def id(self) -> str:
        """The name with its version, such as "casper-v0"."""
        return self._ruleset.id

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as plain data: `load(game.id, **game.options) == game`."""
        return {name: _as_lists(value) for name, value in self._options.items()}

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._simulator.players

    @property
    def num_actions(self) -> int:
        """The size of the action space, which is the same under all options."""
        return self._ruleset.actions

    @property
    def observation_size(self) -> int:
        """The length of an observation, which is the same under all options."""
        return self._ruleset.observation_layout.size

    @property
    def observation_layout(self) -> dict[str, slice]:
        """Where each named block lies in an observation."""
        return dict(self._ruleset.observation_layout.slices)

    @property
    def truth_size(self) -> int:
        """The length of a row of `Batch.truth()`, or 0 if the game defines no truth."""
        return self._ruleset.truth_layout.size

    @property
    def truth_layout(self) -> dict[str, slice]:
        """Where each named block lies in `Batch.truth()` and PettingZoo's `state()`."""
        return dict(self._ruleset.truth_layout.slices)

    def new_state(self) -> State:
        """A game before its first chance step."""
        return State(self, self._simulator.blank.copy())

    def state_from(self, position: Position) -> State:
        """A game at a position, as `State.position()` gives it. Its history starts empty."""
        positions = self._simulator.require_positions()
        optional = ["game", "mover", "turns", *positions.optional]
        checks.mapping("position", position, positions.required, optional)
        checks.choice("game", position.get("game", self.id), [self.id])
        states = self._simulator.blank.copy()
        state = states[0]
        mover = position.get("mover")
        if mover is not None:
            state.mover = checks.integer("mover", mover, 0, self.players - 1)
            await_chance(state, DICE)
        state.turns = checks.integer("turns", position.get("turns", 0), 0, int(state.max_turns))
        positions.read(states, position)
        return State(self, states, states.copy())

    def batch(self, tables: int, seed: int = 0, threads: int = 1, device: str = "cpu") -> Batch:
        """Many tables that are stepped together. It uses at most one thread for each 1,024.

        With the device "cuda" or "cuda:N", the games and a step's arrays stay on that GPU.
        """
        if (name := str(device).lower()) == "cpu":
            return Batch(self, tables, seed, threads)
        if not re.fullmatch(r"cuda(:\d+)?", name):
            raise checks.refuse("device", "'cpu', 'cuda' or 'cuda:N'", device)
        if thread_count(threads) != 1:
            raise InputError("threads is for the CPU: a GPU gives each table a thread of its own")
        require_extra("cuda")
        from ghostgames_env.api.gpu_batch import GpuBatch

        return GpuBatch(self, tables, seed, name)

    def playouts(self, games: int, seed: int = 0, threads: int = 1) -> Playouts:
        """Play games 0 to `games` - 1 to the end, with uniformly random actions."""
        games = checks.integer("games", games, 1, MAX_PLAYOUTS)
        dice_seed = np.uint64(checks.seed(seed))
        threads = thread_count(threads)
        checks.fits_in_ram(f"{games:,} playouts", games * (8 * self.players + 9))
        returns = np.zeros((games, self.players))
        decisions = np.zeros(games, np.int64)
        truncated = np.zeros(games, np.bool_)
        simulator = self._simulator

        def on_a_private_table(start: int, stop: int) -> int:
            table = simulator.blank.copy(), np.zeros(1, DICE_DTYPE)
            inputs = *table, simulator.odds, simulator.blank, dice_seed
            return simulator.kernels.playouts(start, stop, *inputs, returns, decisions, truncated)

        spread(on_a_private_table, games, threads)
        return Playouts(returns, decisions, truncated)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and (self.id, self._options) == (other.id, other._options)

    def __hash__(self) -> int:
        return hash((self.id, *self._options.values()))

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (HOME_MODULES[self.id], self.id, self._options)

    def __repr__(self) -> str:
        changed = self._simulator.changed_options().items()
        keywords = "".join(f", {name}={checks.shown(value)}" for name, value in changed)
        return f"load({self.id!r}{keywords})"


def _unpickled(home_module: str, game_id: str, options: Options) -> Game:
    import_module(home_module)
    return load(game_id, **options)


def _as_lists(value: object) -> object:
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value


def load(name: str, /, **options: Any) -> Game:
    """The game called `name`, such as "spooky_stairs", with these options.

    A name without a version, such as "casper" for "casper-v0", always means version 0.
    `ghostgames list` shows each game's options.
    """
    return Game(find_ruleset(name), options)


def as_game(game: Game | str, options: Options) -> Game:
    """For arguments that take either a `Game`, or a name with options."""
    if not isinstance(game, Game):
        return Game(find_ruleset(game), options)
    if options:
        raise InputError(f"{game!r} already has its options; give {', '.join(options)} to load()")
    return game
