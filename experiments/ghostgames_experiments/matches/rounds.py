"""One match, played round by round. A round depends on no other, so any process can play it."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ghostgames_agents.analysis import appraiser_for
from ghostgames_env import Game, GameRecord
from ghostgames_env.api.action_log import record_of
from ghostgames_env.play.agent_handle import Member
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.agent_runner import Seating
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.state_batch import Tables
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Ints
from ghostgames_experiments.matches.luck import LuckyTables
from ghostgames_experiments.matches.schedule import GAMES_PER_ROUND, Schedule
from ghostgames_experiments.matches.tally import Tally

MAX_RECORDS = 100_000


class Played(NamedTuple):
    tally: Tally
    records: dict[int, GameRecord]  # by the game's number


class _Accountable(Seating):
    called: Member  # last, and so the one to blame for an error

    def _start(self, member: Member) -> None:
        self.called = member
        super()._start(member)

    def _ask(self, member: Member, rows: Ints, seats: Ints) -> None:
        self.called = member
        super()._ask(member, rows, seats)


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
        self._seed, self._tables = seed, Tables(game, count)
        self._seating = _Accountable(self._tables)
        self._numbers = self._seating.admit(agents)
        self.members = [self._seating.member(number) for number in self._numbers]
        for member, name in zip(self.members, names or (), strict=False):
            member.name = name
        self.schedule = Schedule(self._numbers, games)
        self._luck = np.zeros((count, game.players))
        if luck:  # only now, since a mistyped agent should not wait for the solver
            lucky = LuckyTables(game, count, appraiser_for(game, threads))
            self._tables = self._seating.tables = lucky
            self._luck = lucky.luck
        self._tables.restart(seed)

    @property
    def last_called(self) -> int:
        """The entry whose agent was called last."""
        return self.members.index(self._seating.called)

    def play(self, round_: int, record: Collection[int] = ()) -> Played:
        """`record`: numbers of games within the match."""
        tables, numbers = self._tables, self.schedule.games_in(round_)
        games = np.array(numbers)
        rows, entries = games - numbers.start, self.schedule.entries(games)
        blocks = games // self.schedule.block_size
        self._luck[:] = 0
        tables.logs = {}
        tables.logged = {number - numbers.start for number in record if number in numbers}
        self._seating.start(derive_seed(self._seed, round_))
        self._seating.deal(rows, blocks, np.take(self._numbers, entries))

        truncated = int(tables.states["truncated"][rows].sum())
        tally = Tally.of_games(blocks, entries, tables.returns()[rows], self._luck[rows], truncated)
        records = {}
        for row, log in tables.logs.items():
            names = [self.members[entry].name for entry in entries[row]]
            records[numbers[row]] = record_of(tables.game, log, names)
        return Played(tally, records)


def checked_record(record: object, games: int) -> frozenset[int]:
    """The numbers of the games to be recorded."""
    numbers = list(record[: MAX_RECORDS + 1]) if isinstance(record, range) else record
    return frozenset(checks.wholes("record", numbers, range(MAX_RECORDS + 1), 0, games - 1))


def require_folder(record: Collection[int], out: object) -> None:
    if record and out is None:
        raise InputError("to record games, name a folder for them as `out`")
