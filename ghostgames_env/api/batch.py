"""Many tables, stepped by one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ghostgames_env.simulation.ruleset import Position
from ghostgames_env.simulation.state_batch import StateBatch, starting_state
from ghostgames_env.simulation.stepper import Stepper
from ghostgames_env.simulation.table_step import STAY, Orders, Outputs
from ghostgames_env.simulation.table_work import draw_action
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

if TYPE_CHECKING:
    from ghostgames_env.api.game import Game


@dataclass(frozen=True, eq=False)
class Step:
    """The decision now due at each table, and any game that just ended. Its arrays are yours."""

    observation: Floats
    """(tables, observation_size) float32, for the seat to move."""
    action_mask: Bools
    """(tables, num_actions) bool; never empty."""
    seat: Ints
    """(tables,) int64: the seat to move."""
    first: Bools
    """(tables,) bool: this is that seat's first decision of this game."""
    game_id: Ints
    """(tables,) int64: the game now being played. With the seed it fixes the dice."""
    rewards: Doubles
    """(tables, players) float64: the returns of the game that just ended, otherwise 0."""
    terminated: Bools
    """(tables,) bool: a game just ended by its rules."""
    truncated: Bools
    """(tables,) bool: a game just ended by `max_turns`."""
    final_observation: Floats
    """(finished tables, players, observation_size) float32, in the order of the tables."""


class Batch:
    """Many games, each at its own table, that are stepped by one call.

    Make one with `Game.batch`. A finished table starts its next game in the same step. Table `t`
    of `n` plays games `t`, `t + n`, `t + 2n` and so on.
    """

    device = "cpu"
    """Where its games and its arrays are: "cpu", or a GPU such as "cuda:0"."""

    def __init__(self, game: "Game", tables: int, seed: int = 0, threads: int = 1) -> None:
        seed = checks.seed(seed)
        self._tables = StateBatch(game, tables, threads)
        self._tables.restart(seed)
        self._stepper = Stepper(self._tables)
        self._ready = False

    @property
    def game(self) -> "Game":
        """The rules and options that every table plays under."""
        return self._tables.game

    @property
    def redealt(self) -> int:
        """How many games ended before anyone had a decision, and were passed over."""
        return self._tables.redealt

    def __len__(self) -> int:
        return len(self._tables)

    def reset(
        self, seed: int | None = None, positions: Position | Sequence[Position] | None = None
    ) -> Step:
        """Start each table's next game or, with a seed, that seed's first games.

        `positions` (one for all tables, or one each) is where these games start; later ones
        start from the beginning.
        """
        self._deal(seed, positions)
        return self._advance(np.full(len(self), STAY), self._stepper.new_outputs())

    def _deal(self, seed: int | None, positions: Position | Sequence[Position] | None) -> None:
        tables = self._tables
        starts = None if positions is None else self._starts(positions)
        if seed is not None:
            tables.restart(checks.seed(seed))
        self._ready = False
        tables.deal(tables.rows, tables.next_game_ids(tables.rows), starts)

    def _starts(self, positions: Position | Sequence[Position]) -> Structs:
        if isinstance(positions, Mapping):
            return starting_state(self.game, positions)

        def checked(name: str, position: Position) -> Structs:
            try:
                return starting_state(self.game, position)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None

        starts = checks.listed("positions", positions, len(self), checked)
        return np.concatenate(starts, dtype=self._tables.states.dtype)

    def step(
        self, actions: ArrayLike, where: ArrayLike | None = None, *, out: Step | None = None
    ) -> Step:
        """Play (tables,) integer actions, at all tables or where the (tables,) bools are true.

        If any of them is illegal, this raises ValueError and no table changes.
        out: a `Step` whose arrays are written to, and which is returned. They may be your own, such
            as rows of a rollout. Only `final_observation`, whose length varies, is made anew.
        """
        self._require_reset()
        outputs = self._stepper.new_outputs() if out is None else self._outputs_in(out)
        chosen = checks.int_array("actions", actions, len(self))
        if where is None:
            self._tables.check(self._tables.rows, chosen)
        else:
            moving = checks.bool_array("where", where, len(self))
            self._tables.check(self._tables.rows[moving], chosen[moving])
            chosen[~moving] = STAY
        return self._advance(chosen, outputs, out)

    def _outputs_in(self, out: Step) -> Outputs:
        """Compiled code checks no bounds, so these must be exactly right."""
        if not isinstance(out, Step):
            raise checks.refuse("out", "a Step, such as the one that reset() returns", out)
        arrays = []
        for name, (shape, dtype) in self._stepper.shapes.items():
            arrays.append(array := getattr(out, name))
            fits = type(array) is np.ndarray and array.shape == shape and array.dtype == dtype
            if not (fits and array.flags.carray):
                wanted = f"a writable, contiguous NumPy array of {dtype} with shape {shape}"
                raise checks.refuse(f"out.{name}", wanted, array)
        return Outputs._make([*arrays, self._stepper.finals])

    def _advance(self, actions: Ints, outputs: Outputs, out: Step | None = None) -> Step:
        game, tables = self.game, self._tables
        self._ready = False  # stays so if Ctrl-C leaves only some tables stepped
        self._stepper.step(Orders(tables.rows, actions), outputs)
        self._ready = True
        ended = (outputs.terminated | outputs.truncated).nonzero()[0]
        finals = np.empty((len(ended), game.players, game.observation_size), np.float32)
        tables.run(tables.work.view_of_all, len(ended), outputs.finals, ended, finals)
        if out is None:
            return Step(*outputs[:-1], finals)
        vars(out)["final_observation"] = finals
        return out

    def check(self) -> None:
        """On a GPU, wait for it, and raise for any illegal action since the last report."""

    def random_actions(self) -> Ints:
        """(tables,) int64 uniform legal actions. A table's stays the same until it moves."""
        self._require_reset()
        actions = np.empty(len(self), np.int64)
        self._tables.run(draw_action, len(self), self._tables.states, self._tables.dice, actions)
        return actions

    def observe(self, seat: ArrayLike) -> Floats:
        """(tables, observation_size) float32: the view of one seat, or of one for each table."""
        self._require_reset()
        return self._tables.view(self._tables.rows, self._seats(seat)).observation

    def _seats(self, seat: ArrayLike) -> Ints:
        if isinstance(seat, list | tuple) or getattr(seat, "shape", ()) != ():
            return checks.index_array("seat", seat, len(self), self.game.players)
        return np.full(len(self), checks.integer("seat", seat, 0, self.game.players - 1))

    def truth(self) -> Floats:
        """(tables, truth_size) float32, hidden facts included: for critics and labels only."""
        self._require_reset()
        return self._tables.truth()

    def _require_reset(self) -> None:
        if not self._ready:
            raise PlayError("the batch has no games in play: call reset() first")


def states_in(batch: Batch) -> Structs:
    """The array that a batch plays on, for the engine's users."""
    return batch._tables.states
