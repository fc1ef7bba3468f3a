"""One agent, the subject, takes each seat in turn on the same dice, while a study watches."""

import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs.own_actions import own_entries_shown
from ghostgames_env import Agent, Game
from ghostgames_env.play.agent import require_game
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike, name_of
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, UnknownPastWarning
from ghostgames_env.utils.files import stamp
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs
from ghostgames_experiments.matches.invalid_replies import counting_invalid_replies
from ghostgames_experiments.matches.schedule import GAMES_PER_ROUND

STUDY_FORMAT = 1
MAX_GAMES = 1_000_000

# Changes the records of new games, given the subject's seat in each.
Prepare = Callable[[Structs, Ints], None]


class Watcher:
    """Sees the truth, and every action. Nothing that it sees reaches the agents."""

    handle: AgentHandle  # the subject's

    def begin(self, tables: StateBatch, subject: Ints, block: Ints) -> None:
        """New games are about to start; by table, the subject's seat and the block."""
        self.tables, self.subject, self.block = tables, subject, block

    def watch(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        """It must play the actions, with `self.tables.play`, at the moment that suits it."""
        self.tables.play(rows, actions)

    def view(self, rows: Ints, seats: Ints) -> tuple[Floats, Bools, Bools]:
        """These seats' observations, masks and `first`, with their own last actions in the log."""
        with own_entries_shown(self.tables.states):
            return self.tables.view(rows, seats)


class _Watched(AgentRunner):
    def __init__(self, tables: StateBatch, watcher: Watcher) -> None:
        super().__init__(tables)
        self._watcher = watcher

    def move(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        self._watcher.watch(rows, seats, actions)


class Arena:
    """Plays a study's conditions, all on the same dice so that their differences are paired."""

    def __init__(
        self, game: Game, games: int, seed: int, conditions: int, progress: Progress | None
    ) -> None:
        self.game = game
        self.blocks = -(-checks.integer("games", games, 1, MAX_GAMES) // game.players)
        self.games = self.blocks * game.players
        self.seed = checks.seed(seed)
        self._progress, self._total = progress, conditions * self.games
        self._played = self.truncated = 0
        self.invalid_replies = Counter[str]()  # by name, for agents that count them
        self._marks: dict[str, dict[str, Any]] = {}  # by their key, and then by an agent's name

    def wins(
        self,
        subject: AgentLike,
        rival: AgentLike,
        game: Game | None = None,
        watcher: Watcher | None = None,
        prepare: Prepare | None = None,
    ) -> Doubles:
        """As `returns`, but 1 where the subject came first and otherwise 0."""
        return np.array(self.returns(subject, rival, game, watcher, prepare) == 1, np.float64)

    def returns(
        self,
        subject: AgentLike,
        rival: AgentLike,
        game: Game | None = None,
        watcher: Watcher | None = None,
        prepare: Prepare | None = None,
        seed: int | None = None,
    ) -> Doubles:
        """(blocks, players): the subject's, from each seat in turn. A `seed` gives other dice."""
        game, watcher = game or self.game, watcher or Watcher()
        seed = self.seed if seed is None else seed
        tables = StateBatch(game, min(self.games, GAMES_PER_ROUND))
        tables.restart(seed)
        runner = _Watched(tables, watcher)
        own, other = runner.admit([subject, rival])
        watcher.handle = runner.handle(own)
        handles = [runner.handle(number) for number in dict.fromkeys([own, other])]
        for handle in handles:
            for key, mark in handle.marks.items():
                self._marks.setdefault(key, {})[handle.name] = mark
        returns = np.zeros(self.games)
        for round_, start in enumerate(range(0, self.games, GAMES_PER_ROUND)):
            numbers = np.arange(start, min(start + GAMES_PER_ROUND, self.games))
            rows, (blocks, seats) = numbers - start, np.divmod(numbers, game.players)
            starts = simulator_of(game).blank.repeat(len(rows))
            if prepare:
                prepare(starts, seats)
            watcher.begin(tables, seats, blocks)
            runner.start(derive_seed(seed, round_))
            occupants = np.where(np.arange(game.players) == seats[:, None], own, other)
            with counting_invalid_replies(handles) as invalid_replies:
                runner.deal(rows, blocks, occupants, starts)
            for place, count in invalid_replies.items():
                self.invalid_replies[handles[place].name] += count
            returns[numbers] = tables.returns()[rows, seats]
            self.truncated += int(tables.states["truncated"][rows].sum())
            self._played += len(rows)
            if self._progress:
                self._progress(self._played, self._total)
        return returns.reshape(self.blocks, game.players)

    def heading(self, study: str) -> dict[str, Any]:
        return {
            **stamp(STUDY_FORMAT, "study"),
            "study": study,
            "game": self.game.id,
            "options": self.game.options,
            "seed": self.seed,
            "games": self.games,
            "truncated": self.truncated,
            **({"invalid_replies": dict(self.invalid_replies)} if self.invalid_replies else {}),
            **self._marks,
        }


def require_game_id(game: Game, study: str, game_id: str) -> None:
    require_game(game)
    if game.id != game_id:
        raise InputError(f"the {study} study is for {game_id}, not {game.id}")


class Wiped(Agent):
    """An agent that is started afresh for every turn, so that it forgets its own actions too.

    It gets no belief block. It is shown its own last action only if the game and the agent both
    would have it shown.
    """

    recall = "none"
    accepts_rivals_only = True

    def __init__(self, game: Game, agent: AgentLike) -> None:
        super().__init__(game)
        self._handle = AgentHandle(agent, game)
        if self._handle.recall == "rivals_only":
            self.recall = "rivals_only"
        self.__name__ = f"{name_of(agent)}, with its memory wiped and no belief block"

    @property
    def invalid_replies(self) -> int | None:
        return getattr(self._handle.agent, "invalid_replies", None)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        self._handle.start(len(slot), int(self.rng.integers(2**32)))
        turn = observation, mask, np.arange(len(slot)), np.ones_like(first)
        if isinstance(agent := self._handle.agent, Agent):
            agent.is_wiped = True
        try:
            with warnings.catch_warnings(action="ignore", category=UnknownPastWarning):  # the point
                actions: Ints = self._handle.call("act", *turn)
        finally:
            getattr(agent, "__dict__", {}).pop("is_wiped", None)
        return actions
