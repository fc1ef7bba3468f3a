"""A game with its options, and the ways to play it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ghostgames_env.api.batch import Batch
from ghostgames_env.api.state import State
from ghostgames_env.simulation.chance import STREAMS_TYPE, pack_odds
from ghostgames_env.simulation.kernels import kernels_for
from ghostgames_env.simulation.options import Options, resolve
from ghostgames_env.simulation.ruleset import RULESETS, Position, Ruleset
from ghostgames_env.simulation.state_struct import (
    DICE,
    DRAW_FIRST_PLAYER,
    NOBODY,
    await_chance,
    editable,
)
from ghostgames_env.simulation.threads import spread, thread_count
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Ints, Structs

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

    def __init__(self, ruleset: Ruleset, options: Options) -> None:
        self._ruleset = ruleset
        self._options = resolve(ruleset.name, ruleset.options, options)
        self._kernels = kernels_for(ruleset.id)
        faces = {DRAW_FIRST_PLAYER: range(self.players), **ruleset.chance_faces(self._options)}
        self._odds = pack_odds(faces)
        self._outcomes = {
            event: {outcome: count / len(all_) for outcome, count in sorted(Counter(all_).items())}
            for event, all_ in faces.items()
        }
        self._blank = self._new_blank()

    def _new_blank(self) -> Structs:
        states = np.zeros(1, self._ruleset.record)
        state = editable(states)
        first_player = self._options["first_player"]
        state.players = self.players
        state.max_turns = self._options["max_turns"]
        state.mover = NOBODY if first_player is None else first_player
        await_chance(state, DRAW_FIRST_PLAYER if first_player is None else DICE)
        self._ruleset.set_up(state, self._options)
        return states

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
        return int(self._options["players"])

    @property
    def num_actions(self) -> int:
        return self._ruleset.actions

    @property
    def observation_size(self) -> int:
        return self._ruleset.observation_layout.size

    @property
    def observation_layout(self) -> dict[str, slice]:
        """Where each named block lies in an observation."""
        return dict(self._ruleset.observation_layout.slices)

    @property
    def truth_size(self) -> int:
        return self._ruleset.truth_layout.size

    @property
    def truth_layout(self) -> dict[str, slice]:
        """Where each named block lies in `Batch.truth()` and PettingZoo's `state()`."""
        return dict(self._ruleset.truth_layout.slices)

    def new_state(self) -> State:
        """A game before its first chance step."""
        return State(self, self._blank.copy())

    def state_from(self, position: Position) -> State:
        """A game at a position, as `State.position()` gives it. Its history starts empty."""
        required, optional = self._ruleset.position_keys
        checks.mapping("position", position, required, ["game", "mover", "turns", *optional])
        checks.choice("game", position.get("game", self.id), [self.id])
        states = self._blank.copy()
        state = editable(states)
        mover = position.get("mover")
        if mover is not None:
            state.mover = checks.integer("mover", mover, 0, self.players - 1)
            await_chance(state, DICE)
        state.turns = checks.integer("turns", position.get("turns", 0), 0, int(state.max_turns))
        self._ruleset.from_position(states, position)
        return State(self, states, states.copy())

    def batch(self, tables: int, seed: int = 0, threads: int = 1) -> Batch:
        """Many tables that are stepped together."""
        return Batch(self, tables, seed, threads)

    def playouts(self, games: int, seed: int = 0, threads: int = 1) -> Playouts:
        """Play games 0 to `games` - 1 to the end, with uniformly random actions."""
        games = checks.integer("games", games, 1, MAX_PLAYOUTS)
        dice_seed = np.uint64(checks.seed(seed))
        threads = thread_count(threads)
        checks.fits_in_memory(f"{games:,} playouts", games * (8 * self.players + 9))
        returns = np.zeros((games, self.players))
        decisions = np.zeros(games, np.int64)
        truncated = np.zeros(games, np.bool_)

        def on_a_private_table(start: int, stop: int) -> int:
            inputs = (
                self._blank.copy(),
                np.zeros(1, STREAMS_TYPE),
                self._odds,
                self._blank,
                dice_seed,
            )
            return self._kernels.playouts(start, stop, *inputs, returns, decisions, truncated)

        spread(on_a_private_table, games, threads)
        return Playouts(returns, decisions, truncated)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and (self.id, self._options) == (other.id, other._options)

    def __hash__(self) -> int:
        return hash((self.id, *self._options.values()))

    def __reduce__(self) -> tuple[object, ...]:
        return as_game, (self.id, self._options)

    def _changed_options(self) -> dict[str, Any]:
        defaults = {option.name: option.default for option in self._ruleset.options}
        return {name: value for name, value in self._options.items() if value != defaults[name]}

    def __repr__(self) -> str:
        changed = "".join(f", {n}={checks.shown(v)}" for n, v in self._changed_options().items())
        return f"load({self.id!r}{changed})"


def _as_lists(value: object) -> object:
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value


def find_ruleset(name: object) -> Ruleset:
    if isinstance(name, str):
        # A bare name means v0 for ever, so that old programs keep their rules.
        for game_id in (name, f"{name}-v0"):
            if game_id in RULESETS:
                return RULESETS[game_id]
    names = dict.fromkeys(ruleset.name for ruleset in RULESETS.values())
    raise checks.unknown("game", name, [*names, *RULESETS])


def load(name: str, /, **options: Any) -> Game:
    """The game called `name`: "spooky_stairs" or "casper", with or without its version."""
    return Game(find_ruleset(name), options)


def as_game(game: Game | str, options: Options) -> Game:
    """For arguments that take either a `Game`, or a name with options."""
    if not isinstance(game, Game):
        return Game(find_ruleset(game), options)
    if options:
        raise InputError(f"{game!r} already has its options; give {', '.join(options)} to load()")
    return game
