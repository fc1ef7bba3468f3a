"""The Agent protocol, and the agents that play any game."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ghostgames_env.api.game import Game
from ghostgames_env.play.info import InfoSource, source_of
from ghostgames_env.play.memory import Memory
from ghostgames_env.play.views import fit_beliefs, fit_log
from ghostgames_env.simulation.chance import fresh_seed
from ghostgames_env.simulation.jit.compiler import kernel
from ghostgames_env.simulation.seating import CompiledPolicy
from ghostgames_env.simulation.state_batch import MAX_TABLES
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints


class Agent:
    """A policy for many seats at once, built as `Agent(game, **settings)`.

    A *slot* is one seat at one table; an agent with memory keeps it by slot. Subclassing is
    optional: any object with `act` will do. An agent may also offer `probabilities`, which takes
    the arguments of `act`, returns (rows, num_actions) chances and leaves its memory as it was.
    And it may offer `hidden_state(slot)`: its memory since those slots' last `act`, as (rows,
    width) numbers, for `study_probe`. A recorded game keeps its `probabilities`, and what it
    `believes(observation, slot)` just after `act`: chances in the shape of the game's labels.
    """

    recall: str | None = None
    """The view it needs: "rivals_only", "none" or "perfect". With None, its seat's option holds."""
    accepts_rivals_only = False
    """With `recall = "none"`: it can do without its own last action, and in a game that hides
    that, it is not shown it."""
    games: tuple[str, ...] = ()
    """The games it plays, as `load` names them; empty for any."""
    reads_recall_at_first = False
    """In `choose`, it is shown any belief block at its first turn, for starts from a position."""
    options_relied_on: tuple[str, ...] = ()
    """Once it is built, it is refused for a game in which any of these differ."""
    usual_options: tuple[tuple[str, object], ...] = ()
    """Those of the game that it was made for, where a command is told of no game."""
    trained_with: tuple[str, ...] = ()
    """Help that it had beyond the reward, such as "labels", for results to mark."""
    trained_on: Game | None = None
    """With its options, for results to mark when it plays under others."""
    training_record: Mapping[str, Any] | None = None
    """From its checkpoint: its "parameters", "state_size", "steps", "seconds" and "config"."""
    checkpoint_digest: str | None = None
    """The hash of the checkpoint that it was built from."""
    compiled_policy: CompiledPolicy | None = None
    """The same choices as compiled code. As a learner's opponent or teacher, an agent that is given
    by name then plays inside the step. A subclass does not inherit it."""
    is_wiped = False
    """Set while a study hides the past from it on purpose, so that it may guess."""
    _started = False

    def __init__(self, game: Game) -> None:
        require_game(game)
        require_playable(self, game)
        self.game = game
        self.rng = np.random.default_rng()

    def start(self, slots: int, seed: int) -> None:
        """Get ready for slots 0 to `slots` - 1, and take all randomness from `seed`.

        Whatever this assigns is the agent's memory: each environment and match has its own.
        """
        self.rng = np.random.default_rng(checks.seed(seed))
        self._started = True

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        """Choose (rows,) legal actions, for any subset of the slots.

        observation: (rows, observation_size) float32.
        mask: (rows, num_actions) bool; never empty.
        slot: (rows,) int64, each at most once.
        first: (rows,) bool; a new game has begun in this slot, so forget the last.
        """
        raise NotImplementedError(f"{type(self).__name__} must define act()")

    def choose(self, observation: Any, info: Mapping[str, Any]) -> int:
        """One action, from the observation and info of a PettingZoo or Gymnasium environment.

        One agent can take any seats of any environments, game after game.
        """
        source = source_of(info)
        if isinstance(observation, Mapping):
            info = {**info, "action_mask": observation["action_mask"]}
            observation = observation["observation"]
        for key in ("action_mask", "seat", "first"):
            if key not in info:
                raise InputError(f"info lacks {key!r}: give choose() the environment's own info")
        self._use_memory_for(source, bool(info["first"]))
        actions = self.act(
            self._own_view(np.array([observation], np.float32), info["first"]),
            np.array([info["action_mask"]], np.bool_),
            np.array([info["seat"]], np.int64),
            np.array([info["first"]], np.bool_),
        )
        return int(actions[0])

    def _use_memory_for(self, source: InfoSource | None, is_new_game: bool) -> None:
        """Without a source, it goes on with the memory that it holds."""
        if source is None:
            if not self._started:
                self._start_for_choosing()
            return
        if id(self) not in source.memories:
            memory = Memory(self)
            if not self._started or (memory.is_shared and is_new_game):
                with memory.starting():
                    self._start_for_choosing()
            source.memories[id(self)] = memory
        source.memories[id(self)].use()

    def _start_for_choosing(self) -> None:
        rng = getattr(self, "rng", None)
        if self._started and isinstance(rng, np.random.Generator):
            self.start(MAX_PLAYERS, int(rng.spawn(1)[0].integers(2**63)))
            self.rng = rng  # the seed that it was given serves all tables
        else:
            self.start(MAX_PLAYERS, fresh_seed())
        self._started = True  # in case a subclass's start() does not call ours

    def _own_view(self, observation: Floats, first: bool) -> Floats:
        """What `recall` asks for, as far as the environment's observation can give it."""
        game = getattr(self, "game", None)
        if isinstance(game, Game):
            recall, is_told = self.recall, first and self.reads_recall_at_first
            fit_beliefs(observation[0], game, None if is_told and recall != "perfect" else recall)
            if not (self.accepts_rivals_only and recall == "none"):
                fit_log(observation[0], game, recall, first)
        return observation


def require_game(game: object) -> None:
    if not isinstance(game, Game):
        raise checks.refuse("game", "a Game, from ghostgames_env.load() or env.game", game)


def require_playable(agent: object, game: Game) -> None:
    games = getattr(agent, "games", ())
    names = [games] if isinstance(games, str) else games
    # An object that is no Agent may have a `games` of its own, such as a count.
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return
    if names and not any(game.id in (name, f"{name}-v0") for name in names):
        raise InputError(f"agent {type(agent).__name__} plays {', '.join(names)}, not {game.id}")


class Rows(NamedTuple):
    observation: Floats
    mask: Bools


def _plain(array: Any, dtype: type[Any]) -> Any:
    """Any other kind of array would compile a kernel once more."""
    is_plain = array.dtype.type is dtype and array.flags.carray and array.dtype.isnative
    return array if is_plain else np.array(array, dtype, order="C")


@kernel
def _is_within_unit(values: Floats) -> bool:
    is_within = True
    for value in values.flat:
        is_within &= bool((value >= 0) & (value <= 1))
    return is_within


@kernel
def _has_empty_row(mask: Bools) -> bool:
    for row in range(len(mask)):
        has_action = False
        for action in range(mask.shape[1]):
            has_action |= mask[row, action]
        if not has_action:
            return True
    return False


def checked_observations(game: Game, observation: Floats) -> Floats:
    is_batch = isinstance(observation, list) or getattr(observation, "ndim", 0) == 2
    shape = len(observation) if is_batch else 1, game.observation_size
    vectors: Floats = _plain(
        checks.array("observation", observation, shape, "f", "floats"), np.float32
    )
    if not _is_within_unit(vectors):
        raise InputError("observation must hold values from 0 to 1, as the game gives them")
    return vectors


def checked_rows(game: Game, observation: Floats, mask: Bools) -> Rows:
    """An agent's input, made safe for compiled code."""
    vectors = checked_observations(game, observation)
    shape = len(vectors), game.num_actions
    masks = _plain(checks.array("mask", mask, shape, "biu", "booleans"), np.bool_)
    if _has_empty_row(masks):
        raise InputError("mask has a row with no legal action: ask only the seat to move")
    return Rows(vectors, masks)


def checked_slots(slot: Ints, first: Bools, rows: int, slots: int) -> tuple[Ints, Bools]:
    return (
        checks.index_array("slot (see start())", slot, rows, slots),
        checks.bool_array("first", first, rows),
    )


def slot_count(slots: object, bytes_each: int) -> int:
    count = checks.integer("slots", slots, 1, MAX_TABLES * MAX_PLAYERS)
    checks.fits_in_ram(f"an agent's memory for {count:,} slots", count * bytes_each)
    return count


class RandomAgent(Agent):
    """Any legal action, uniformly."""

    recall = "none"
    accepts_rivals_only = True

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        legal = checked_rows(self.game, observation, mask).mask
        actions: Ints = np.where(legal, self.rng.random(legal.shape), -1).argmax(axis=1)
        return actions

    def probabilities(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Doubles:
        legal = checked_rows(self.game, observation, mask).mask
        probabilities: Doubles = legal / legal.sum(axis=1, keepdims=True)
        return probabilities


class FunctionAgent(Agent):
    """A plain `f(observation, mask)`, which takes whole batches as `act` does."""

    def __init__(self, game: Game, function: Callable[[Floats, Bools], Ints]) -> None:
        super().__init__(game)
        self.function = function

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        return self.function(observation, mask)
