"""One match, played round by round. A round depends on no other, so any process can play it."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ghostgames_agents.analysis import analyst_for
from ghostgames_env import Game, GameRecord
from ghostgames_env.api.action_log import record_of
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.state_batch import ActionLog, StateBatch
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Ints
from ghostgames_experiments.matches.invalid_replies import counting_invalid_replies
from ghostgames_experiments.matches.luck import LuckBatch
from ghostgames_experiments.matches.schedule import GAMES_PER_ROUND, Schedule
from ghostgames_experiments.matches.tally import Tally

MAX_RECORDS = 100_000


class Played(NamedTuple):
    tally: Tally
    records: dict[int, GameRecord]  # by the game's number


class _Accountable(AgentRunner):
    called: AgentHandle  # last, and so the one to blame for an error
    invalid: set[tuple[int, int]]  # the rows and steps of logged moves that had no valid reply

    def _start(self, handle: AgentHandle) -> None:
        self.called = handle
        super()._start(handle)

    def _ask(self, handle: AgentHandle, rows: Ints, seats: Ints) -> None:
        self.called = handle
        super()._ask(handle, rows, seats)
        if (was_invalid := getattr(handle.agent, "was_invalid", None)) is not None:
            logs = self.tables.logs
            self.invalid |= {
                (r, len(logs[r].actions) - 1) for r in rows[was_invalid].tolist() if r in logs
            }


class Rounds:
    def __init__(
        self,
        game: Game,
        agents: Sequence[AgentLike],
        games: int,
        seed: int,
        luck: bool,
        threads: int = 1,
        names: Sequence[str] | None = None,
    ) -> None:
        # No block has more seatings than the agents have orders.
        count = min(games + math.factorial(game.players), GAMES_PER_ROUND)
        self._seed, self._tables = seed, StateBatch(game, count)
        self._runner = _Accountable(self._tables)
        self._numbers = self._runner.admit(agents)
        self.handles = [self._runner.handle(number) for number in self._numbers]
        for handle, name in zip(self.handles, names or (), strict=False):
            handle.name = name
        self.schedule = Schedule(self._numbers, games)
        if luck:  # only now, since a mistyped agent should not wait for the solver
            analyst_for(game).require_luck()
            lucky = LuckBatch(game, count, analyst_for(game).dice_values(), threads)
            self._tables = self._runner.tables = lucky
        self._tables.restart(seed)

    @property
    def last_called(self) -> int:
        """The entry whose agent was called last."""
        return self.handles.index(self._runner.called)

    @property
    def invalid_moves(self) -> set[tuple[int, int]]:
        """By game within the last round and by step: those played at random for an agent."""
        return self._runner.invalid

    def play(self, round_: int, record: Collection[int] = ()) -> Played:
        """`record`: numbers of games within the match."""
        tables, numbers = self._tables, self.schedule.games_in(round_)
        self._runner.keeps_thoughts = True
        with counting_invalid_replies(self.handles) as invalid_replies:
            rows, blocks, entries = self._deal(round_, record)
        truncated = int(tables.states["truncated"][rows].sum())
        returns = tables.returns()[rows]
        luck = tables.take_luck()[rows] if isinstance(tables, LuckBatch) else np.zeros_like(returns)
        tally = Tally.of_games(blocks, entries, returns, luck, truncated)
        tally.invalid_replies, records = invalid_replies, {}
        for row, log in tables.logs.items():
            names = [self.handles[entry].name for entry in entries[row]]
            records[numbers[row]] = record_of(tables.game, log, names)
        return Played(tally, records)

    def logs(self, round_: int) -> list[ActionLog]:
        """Play a round, and keep nothing but each game's start and actions."""
        self._runner.keeps_thoughts = False
        rows, _, _ = self._deal(round_, self.schedule.games_in(round_))
        return [self._tables.logs[row] for row in rows.tolist()]

    def _deal(self, round_: int, record: Collection[int]) -> tuple[Ints, Ints, Ints]:
        """Play a round's games. Returns their rows, blocks and (games, seats) entries."""
        tables, numbers = self._tables, self.schedule.games_in(round_)
        games = np.array(numbers)
        rows, entries = games - numbers.start, self.schedule.entries(games)
        blocks = games // self.schedule.block_size
        tables.logs, self._runner.invalid = {}, set()
        tables.logged = {number - numbers.start for number in record if number in numbers}
        self._runner.start(derive_seed(self._seed, round_))
        self._runner.deal(rows, blocks, np.take(self._numbers, entries))
        return rows, blocks, entries


def checked_record(record: object, games: int) -> frozenset[int]:
    """The numbers of the games to be recorded."""
    numbers = list(record[: MAX_RECORDS + 1]) if isinstance(record, range) else record
    return frozenset(checks.integers("record", numbers, range(MAX_RECORDS + 1), 0, games - 1))


def require_folder(record: Collection[int], out: object) -> None:
    if record and out is None:
        raise InputError("to record games, name a folder for them as `out`")
