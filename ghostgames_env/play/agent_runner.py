"""Agents at the seats of many tables: the loop under matches and under a learner's opponents."""

from collections.abc import Sequence

import numpy as np

from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike, name_of
from ghostgames_env.play.thoughts import Thinking
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.kernels import keep_agents_turns
from ghostgames_env.simulation.options import RECALLS
from ghostgames_env.simulation.seating import OUTSIDER
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Ints, Structs


class AgentRunner:
    """Each agent gets every one of its own turns, in its own view, and nothing else."""

    def __init__(self, tables: StateBatch) -> None:
        self.tables = tables
        self.occupants = np.full((len(tables), tables.game.players), OUTSIDER)
        self._handles: dict[int, AgentHandle] = {}
        self._seed: int | None = None
        self._starts = 0
        self.keeps_thoughts = False  # in the logs of the tables that have one

    def admit(self, agents: Sequence[AgentLike]) -> list[int]:
        """Number these agents. Equal names, and the same object, get the same number."""
        first_new = max(self._handles, default=-1) + 1
        # A name is loaded anew, since the file behind it may have changed.
        numbers = {
            _identity(handle.source): number
            for number, handle in self._handles.items()
            if _identity(handle.source) == id(handle.source)
        }
        newcomers: dict[int, AgentHandle] = {}
        for agent in agents:
            if _identity(agent) not in numbers:
                numbers[_identity(agent)] = number = first_new + len(newcomers)
                newcomers[number] = AgentHandle(agent, self.tables.game)
        for handle in newcomers.values():
            self._start(handle)
        self._handles |= newcomers
        return [numbers[_identity(agent)] for agent in agents]

    def handle(self, number: int) -> AgentHandle:
        return self._handles[number]

    def keep_only(self, numbers: Sequence[int]) -> None:
        self._handles = {number: self._handles[number] for number in numbers if number != OUTSIDER}

    def start(self, seed: int) -> None:
        self._seed, self._starts = seed, 0
        for handle in self._handles.values():
            self._start(handle)

    def _start(self, handle: AgentHandle) -> None:
        if self._seed is not None:
            self._starts += 1
            handle.start(self.occupants.size, derive_seed(self._seed, self._starts))

    def deal(
        self, rows: Ints, game_ids: Ints, occupants: Ints, starts: Structs | None = None
    ) -> None:
        """Start games with these (rows, players) occupants, and `play` them."""
        game = self.tables.game
        self.occupants[rows] = occupants
        recall = simulator_of(game).blank["recall"][:, : game.players].repeat(len(rows), axis=0)
        for number, handle in self._handles.items():
            if (view := handle.recall) is not None:
                recall[occupants == number] = RECALLS.index(view)
        self.tables.deal(rows, game_ids, starts, recall)
        self.play(rows)

    def play(self, rows: Ints) -> None:
        """Let the agents move until each of these games has ended or waits for an outsider."""
        rows = rows.copy()
        seats, due = np.empty_like(rows), np.empty_like(rows)
        while count := keep_agents_turns(self.tables.states, self.occupants, rows, seats, due):
            rows = rows[:count]
            for number, handle in self._handles.items():
                own = (due[:count] == number).nonzero()[0]
                if len(own):
                    self._ask(handle, rows[own], seats[own])

    def _ask(self, handle: AgentHandle, rows: Ints, seats: Ints) -> None:
        view = self.tables.view(rows, seats)
        slots = rows * self.tables.game.players + seats
        turn = view.observation, view.mask, slots, view.first
        logs = self.tables.logs if self.keeps_thoughts else None
        thinking = Thinking(handle, self.tables.game, logs, rows, turn) if logs else None
        answer = handle.call("act", *turn)
        try:
            actions = checks.int_array(
                "its actions, one for each row it is given,", answer, len(rows)
            )
            self.tables.check(rows, actions)
        except InputError as error:
            raise InputError(f"agent {handle.name!r}: {error}") from None
        if thinking:
            thinking.log()
        self.move(rows, seats, actions)

    def move(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        """Every action of every agent passes through here, for a subclass to watch."""
        self.tables.play(rows, actions)


def _identity(agent: AgentLike) -> str | int:
    return name_of(agent) if isinstance(agent, str) or hasattr(agent, "__fspath__") else id(agent)
