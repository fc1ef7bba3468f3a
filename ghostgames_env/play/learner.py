"""A learner at each of many tables, against agents: what Gymnasium, SB3 and `train` all see."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ghostgames_env.api.action_log import record_of
from ghostgames_env.api.game import Game
from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.play.illegal_actions import IllegalActions
from ghostgames_env.simulation.chance import derive_seed, fresh_seed
from ghostgames_env.simulation.kernels import MAX_REDEALS, OUTSIDER
from ghostgames_env.simulation.options import RECALLS
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import ActionLog, Observed, StateBatch, no_decision_error
from ghostgames_env.simulation.state_struct import TERMINAL
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

# None is "random", or nobody in a game for one player.
Opponents: TypeAlias = AgentLike | Sequence[AgentLike] | None
MAX_RECORDS = 1_000_000
# Among the opponents, it stands for a further seat of the learner's.
ITSELF: Any = object()


class Outcome(NamedTuple):
    rewards: Doubles
    terminated: Bools
    truncated: Bools
    illegal: Bools
    finished: Ints  # the rows whose game ended


class LearnerBatch:
    """Between calls, each table waits for the learner or has ended.

    `seats` has the learner's seat at each table or, if it has several, the one that is to move.
    """

    def __init__(
        self,
        game: Game,
        count: int,
        opponents: Opponents,
        seat: int | None,
        on_illegal: str,
        threads: int = 1,
        keep_records: int = 0,
    ) -> None:
        self.game = game
        self.set_seat(seat)
        self.illegal_actions = IllegalActions(on_illegal)
        self.tables = StateBatch(game, count, threads)
        self.seats = np.zeros(len(self.tables), np.int64)
        self._runner = AgentRunner(self.tables)
        kept = checks.integer("keep_records", keep_records, 0, MAX_RECORDS)
        self._finished: deque[tuple[ActionLog, list[str]]] = deque(maxlen=kept)
        self.tables.logged = range(len(self.tables) if kept else 0)
        self._rng: np.random.Generator | None = None
        self._ready = False
        self.set_opponents(opponents)

    def set_seat(self, seat: int | None) -> None:
        self.fixed_seat = checks.optional_integer("seat", seat, 0, self.game.players - 1)

    def set_opponents(self, opponents: Opponents) -> None:
        ruleset = simulator_of(self.game).ruleset
        if opponents is None:
            opponents = () if ruleset.is_solo else "random"
        agents = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        if agents:
            ruleset.require_rivals("opponents")
        elif not ruleset.is_solo:
            raise InputError("opponents is an empty list; give at least one agent")
        others = self._runner.admit([agent for agent in agents if agent is not ITSELF])  # type: ignore[misc]
        self._pool = others + [OUTSIDER] * (len(agents) - len(others))
        self._runner.keep_only([*self._pool, *np.unique(self._runner.occupants).tolist()])
        self.opponents = opponents

    @property
    def is_seeded(self) -> bool:
        return self._rng is not None

    def reset(self, seed: int | None, starts: Structs | None = None) -> None:
        """`starts`: one for all tables, or one each."""
        if seed is not None or self._rng is None:
            seed = fresh_seed() if seed is None else checks.seed(seed)
            self._ready = False
            self.tables.restart(seed)
            self._rng = np.random.default_rng(derive_seed(seed))
            self._runner.occupants[:] = OUTSIDER
            self._runner.keep_only(self._pool)
            self._runner.start(seed)
        self.deal(self.tables.rows, starts)

    def deal(self, rows: Ints, starts: Structs | None = None) -> None:
        """Start these tables' next games, passing over any that end before the learner decides."""
        tables = self.tables
        self._ready = False
        for _ in range(MAX_REDEALS):
            if len(rows):
                game_ids = tables.next_game_ids(rows)
                self.seats[rows] = self._learner_seats(rows, game_ids)
                own = starts if starts is None or len(starts) == 1 else starts[rows]
                self._runner.deal(rows, game_ids, self._draw_occupants(self.seats[rows]), own)
                rows = rows[tables.states["player"][rows] == TERMINAL]
                tables.dice["redealt"][rows] += 1
            if not len(rows):
                self._follow_the_turn()
                self._ready = True
                return
        if starts is not None:
            raise PlayError("from this position the game ends before the learner has a decision")
        raise no_decision_error(self.game, "the learner")

    def _follow_the_turn(self) -> None:
        movers = self.tables.states["player"]
        np.copyto(self.seats, movers, where=movers != TERMINAL)

    def _learner_seats(self, rows: Ints, game_ids: Ints) -> Ints | int:
        if self.fixed_seat is not None:
            return self.fixed_seat
        # The seed counts too, so that the seat also rotates for those who seed every game.
        players = self.game.players
        return (int(self.tables.seed) % players + rows + game_ids // len(self.tables)) % players

    def _draw_occupants(self, seats: Ints) -> Ints:
        """Deal the other seats from the shuffled pool, going round it again if it is short."""
        assert self._rng is not None
        others = self.game.players - 1
        occupants = np.full((len(seats), self.game.players), OUTSIDER)
        if others:
            shuffled = self._rng.permuted(np.tile(self._pool, (len(seats), 1)), axis=1)
            rival_seats = np.arange(self.game.players) != seats[:, None]
            occupants[rival_seats] = shuffled[:, np.arange(others) % len(self._pool)].ravel()
        return occupants

    def step(self, actions: ArrayLike) -> Outcome:
        """Play the learner's actions, then the opponents', up to its next decision or the end."""
        self.require_reset()
        tables, states = self.tables, self.tables.states
        if (states["player"] == TERMINAL).any():
            raise PlayError("the game is over: call reset()")
        chosen = checks.index_array("actions", actions, len(tables), self.game.num_actions)
        illegal = states["legal"] >> chosen & 1 == 0
        offenders = illegal.nonzero()[0]
        if len(offenders):
            self.illegal_actions.raise_or_warn(tables, offenders[0], chosen[offenders[0]])

        self._ready = False  # stays so if an opponent fails part-way
        tables.forfeit(offenders)
        rows = tables.rows[~illegal]
        tables.play(rows, chosen[rows])
        self._runner.play(rows)
        self._follow_the_turn()
        self._ready = True

        ended, truncated = states["player"] == TERMINAL, states["truncated"].copy()
        rewards = states["returns"][tables.rows, self.seats]
        finished = ended.nonzero()[0]
        if tables.logged:
            self._finished += map(self._logged, finished.tolist())
        return Outcome(rewards, ended & ~truncated, truncated, illegal, finished)

    def view(self, rows: Ints | None = None) -> Observed:
        self.require_reset()
        rows = self.tables.rows if rows is None else rows
        return self.tables.view(rows, self.seats[rows])

    def keep_beliefs(self) -> None:
        """From each table's next game on, so that `view_under` can give recall="perfect"."""
        self._runner.outsiders_recall = "perfect"

    def view_under(self, recall: str | Sequence[str] | None) -> Observed:
        """The view that the learner would have with this value of the option `recall`."""
        if recall is None:
            return self.view()
        by_seat = [recall] * self.game.players if isinstance(recall, str) else recall
        codes = np.array(list(map(RECALLS.index, by_seat)))
        recalls, own = self.tables.states["recall"], (self.tables.rows, self.seats)
        dealt, recalls[own] = recalls[own], codes[self.seats]
        view, recalls[own] = self.view(), dealt
        return view

    def action_masks(self) -> Bools:
        self.require_reset()
        legal = self.tables.states["legal"][:, None] >> np.arange(self.game.num_actions)
        masks: Bools = legal & 1 == 1
        return masks

    def labels(self) -> Floats:
        labels_of = simulator_of(self.game).ruleset.labels
        if labels_of is None:
            raise InputError(f"{self.game.id} has no labels for an auxiliary loss")
        self.require_reset()
        return labels_of(self.tables.states, self.seats)

    def _logged(self, row: int) -> tuple[ActionLog, list[str]]:
        occupants = self._runner.occupants[row].tolist()
        names = ["learner" if n == OUTSIDER else self._runner.handle(n).name for n in occupants]
        return self.tables.logs[row], names

    def record(self, row: int) -> GameRecord:
        self.require_reset()
        return record_of(self.game, *self._logged(row))

    def records(self) -> list[GameRecord]:
        if not self.tables.logged:
            raise InputError("records() needs an environment made with keep_records=N")
        return [record_of(self.game, *finished) for finished in self._finished]

    def require_reset(self) -> None:
        if not self._ready:
            raise PlayError("the environment has no game in play: call reset() first")
