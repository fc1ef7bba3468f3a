"""Many games with their dice: the engine under `Batch`, the adapters and matches."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ghostgames_env.simulation import kernels
from ghostgames_env.simulation.chance import DICE_DTYPE
from ghostgames_env.simulation.ruleset import MAX_ACTIONS, Position
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.simulation.state_struct import CHANCE, TERMINAL, forfeit_returns, legal_list
from ghostgames_env.simulation.table_work import NO_ACTION, TableWork, table_work
from ghostgames_env.simulation.threads import spread, thread_count
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import IllegalActionError, InputError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

if TYPE_CHECKING:
    from ghostgames_env.api.game import Game

MAX_TABLES = 100_000_000
# Made once, since `play_alone` only reads them.
_EACH_ACTION = [np.array([action]) for action in range(MAX_ACTIONS)]


class Observed(NamedTuple):
    observation: Floats
    mask: Bools
    first: Bools


@dataclass(eq=False)
class ActionLog:
    """All that it takes to play a table's game again."""

    start: Structs
    is_from_position: bool
    seed: int
    game_id: int
    actions: bytearray = field(default_factory=bytearray)
    forfeited: bool = False
    # By the place of an action: see `GameRecord.thoughts`.
    thoughts: dict[int, dict[str, Any]] = field(default_factory=dict)


def starting_state(game: "Game", position: Position) -> Structs:
    state = game.state_from(position)
    if state.current_player == TERMINAL:
        raise InputError("cannot start from a position whose game is over")
    return structs_of(state)


class StateBatch:
    """Each table rests at a decision or at the end. Callers vouch for `rows` and `seats`."""

    def __init__(self, game: "Game", count: int, threads: int = 1) -> None:
        count = checks.integer("the number of tables", count, 1, MAX_TABLES)
        # A step's arrays are made while the caller still holds the last step's.
        per_table = 2 * (
            simulator_of(game).blank.itemsize
            + DICE_DTYPE.itemsize
            + 4 * game.observation_size
            + 100
        )
        checks.fits_in_ram(f"{count:,} tables", count * per_table)
        self.game = game
        self.threads = thread_count(threads)
        self.rows = np.arange(count)
        self.states = np.zeros(count, simulator_of(game).blank.dtype)
        self.dice = np.zeros(count, DICE_DTYPE)
        self.seed = np.zeros(1, np.uint64)
        # The rows whose games are to be logged from their next deal on, and their logs.
        self.logged: Container[int] = ()
        self.logs: dict[int, ActionLog] = {}

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def work(self) -> TableWork:
        return table_work(simulator_of(self.game).ruleset)

    @property
    def redealt(self) -> int:
        return int(self.dice["redealt"].sum())

    def restart(self, seed: int) -> None:
        """Make game `row` of this seed the next at each table."""
        self.seed[0] = seed
        self.dice["game_id"] = self.rows - len(self)
        self.dice["redealt"] = self.dice["passed_over"] = 0

    def next_game_ids(self, rows: Ints) -> Ints:
        game_ids: Ints = self.dice["game_id"][rows] + len(self)
        return game_ids

    def deal(
        self,
        rows: Ints,
        game_ids: Ints,
        starts: Structs | None = None,
        recall: Ints | None = None,
    ) -> None:
        """Start games, from `starts` (one for all, or one each) and with this recall by seat."""
        states = simulator_of(self.game).blank if starts is None else starts
        kernels.deal(self.states, self.dice, rows, states, self.seed[0], game_ids)
        if recall is not None:
            self.states["recall"][rows, : self.game.players] = recall
        for row in rows.tolist() if self.logged else ():
            if row in self.logged:
                dice = int(self.seed[0]), int(self.dice["game_id"][row])
                self.logs[row] = ActionLog(self.states[[row]], starts is not None, *dice)
        self.play(rows, np.full(len(rows), NO_ACTION))

    def check(self, rows: Ints, actions: Ints) -> None:
        """Raise unless every action is legal."""
        count = self.game.num_actions
        index = kernels.first_illegal(self.states, rows, actions, count)
        if index < len(rows):
            raise IllegalActionError(self.why_illegal(rows[index], actions[index]))

    def why_illegal(self, row: int, action: int) -> str:
        state = self.states[row]
        table = f" at table {row}" if len(self) > 1 else ""
        return (
            f"illegal action {action} by seat {state['player']}{table}; "
            f"the legal actions are {legal_list(state)}"
        )

    def play(self, rows: Ints, actions: Ints) -> None:
        """Play actions that passed `check`, and the dice after them."""
        self._play(rows, actions, one_step=False)

    def play_alone(self, action: int) -> None:
        """`play` for a lone table, with as little Python as can be."""
        if self.logs:
            self.logs[0].actions.append(action)
        simulator, actions = simulator_of(self.game), _EACH_ACTION[action]
        simulator.kernels.play(
            0, 1, self.states, self.dice, simulator.odds, self.rows, actions, False
        )

    def _play(self, rows: Ints, actions: Ints, one_step: bool) -> None:
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True) if self.logs else ():
            if row in self.logs and action != NO_ACTION:
                self.logs[row].actions.append(action)
        simulator = simulator_of(self.game)
        arguments = self.states, self.dice, simulator.odds, rows, actions, one_step
        spread(simulator.kernels.play, len(rows), self.threads, *arguments, quick_rows=True)

    def forfeit(self, rows: Ints) -> None:
        """End these games with the seat to move as the only loser."""
        players = self.game.players
        for row in self.logs.keys() & rows.tolist():
            self.logs[row].forfeited = True
        self.states["returns"][rows, :players] = forfeit_returns(
            players, self.states["player"][rows]
        )
        self.states["player"][rows] = TERMINAL
        self.states["legal"][rows] = 0

    def view(self, rows: Ints, seats: Ints) -> Observed:
        view = Observed(
            np.empty((len(rows), self.game.observation_size), np.float32),
            np.empty((len(rows), self.game.num_actions), np.bool_),
            np.empty(len(rows), np.bool_),
        )
        self.run(self.work.view, len(rows), self.states, self.dice, rows, seats, *view)
        return view

    @property
    def truth_size(self) -> int:
        if not self.game.truth_size:
            raise InputError(f"{self.game.id} gives no vector of the truth")
        return self.game.truth_size

    def truth(self) -> Floats:
        vectors = np.empty((len(self), self.truth_size), np.float32)
        self.run(self.work.view_truth, len(self), self.states, vectors)
        return vectors

    def returns(self) -> Doubles:
        return self.states["returns"][:, : self.game.players].copy()

    def run(self, one_table: Callable[[int, Any], int], count: int, *arguments: object) -> None:
        spread(kernels.looped(one_table), count, self.threads, arguments, quick_rows=True)


class SteppedBatch(StateBatch):
    """Plays the same games one step at a time, so that a subclass can watch the dice too."""

    def play(self, rows: Ints, actions: Ints) -> None:
        acting = actions != NO_ACTION
        self.act(rows[acting], actions[acting])
        while len(rows := rows[self.states["player"][rows] == CHANCE]):
            self.roll(rows)

    def act(self, rows: Ints, actions: Ints) -> None:
        self._play(rows, actions, one_step=True)

    def roll(self, rows: Ints) -> Ints:
        """Take one chance step at each of these tables, and return the outcomes."""
        outcomes = np.full(len(rows), NO_ACTION)
        self._play(rows, outcomes, one_step=True)
        return outcomes
