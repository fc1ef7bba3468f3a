"""A learner at each of many tables, against agents: what Gymnasium, SB3 and `train` all see."""

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ghostgames_env.api.action_log import record_of
from ghostgames_env.api.game import Game
from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.illegal_actions import IllegalActions
from ghostgames_env.play.opponents import OpponentSeats
from ghostgames_env.simulation.chance import fresh_seed
from ghostgames_env.simulation.options import RECALLS
from ghostgames_env.simulation.seating import OUTSIDER, ROTATING
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import ActionLog, Observed, StateBatch
from ghostgames_env.simulation.state_struct import TERMINAL
from ghostgames_env.simulation.table_step import DEAL, STAY
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Structs

if TYPE_CHECKING:
    from ghostgames_env.simulation.gpu_stepper import GpuStepper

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
        self.illegal_actions = IllegalActions(on_illegal)
        self.tables = StateBatch(game, count, threads)
        self.runner = OpponentSeats(self.tables)
        self.seats = self.runner.out.seat
        self.set_seat(seat)
        kept = checks.integer("keep_records", keep_records, 0, MAX_RECORDS)
        self._finished: deque[tuple[ActionLog, list[str]]] = deque(maxlen=kept)
        self.tables.logged = range(len(self.tables) if kept else 0)
        self.is_seeded = self._ready = False
        self.set_opponents(opponents)

    def set_seat(self, seat: int | None) -> None:
        self.fixed_seat = checks.optional_integer("seat", seat, 0, self.game.players - 1)
        self.runner.rearrange(fixed_seat=ROTATING if self.fixed_seat is None else self.fixed_seat)

    def set_opponents(self, opponents: Opponents) -> None:
        ruleset = simulator_of(self.game).ruleset
        if opponents is None:
            opponents = () if ruleset.is_solo else "random"
        agents = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        if agents:
            ruleset.require_rivals("opponents")
        elif not ruleset.is_solo:
            raise InputError("opponents is an empty list; give at least one agent")
        others = self.runner.admit([agent for agent in agents if agent is not ITSELF])  # type: ignore[misc]
        self.runner.set_pool(others + [OUTSIDER] * (len(agents) - len(others)))
        self.opponents = opponents

    def reset(self, seed: int | None, starts: Structs | None = None) -> None:
        """`starts`: one for all tables, or one each."""
        if seed is not None or not self.is_seeded:
            seed = fresh_seed() if seed is None else checks.seed(seed)
            self._ready, self.is_seeded = False, True
            self.tables.restart(seed)
            self.runner.start(seed)
        self.deal(self.tables.rows, starts)

    def deal(self, rows: Ints, starts: Structs | None = None) -> None:
        """Start these tables' next games, passing over any that end before the learner decides."""
        self._advance(rows, np.full(len(rows), DEAL), False, starts)

    def _advance(
        self, rows: Ints, actions: Ints, deals_again: bool, starts: Structs | None = None
    ) -> None:
        self._ready = False  # stays so if an opponent fails part-way
        self.runner.advance(rows, actions, deals_again, starts)
        self._ready = True

    def step(self, actions: ArrayLike) -> Outcome:
        """Play the learner's actions, then the opponents', up to its next decision or the end."""
        self.require_reset()
        tables, out = self.tables, self.runner.out
        if tables.states["player"].min() == TERMINAL:
            raise PlayError("the game is over: call reset()")
        chosen = checks.index_array("actions", actions, len(tables), self.game.num_actions)
        illegal = ~out.action_mask[tables.rows, chosen]
        if len(offenders := illegal.nonzero()[0]):
            self.illegal_actions.raise_or_warn(tables, offenders[0], chosen[offenders[0]])
            tables.dice["has_decided"][offenders, self.seats[offenders]] = True
            tables.forfeit(offenders)
            chosen = np.where(illegal, STAY, chosen)
        self._advance(tables.rows, chosen, False)

        finished = (out.terminated | out.truncated).nonzero()[0]
        if tables.logged:
            self._finished += map(self._logged, finished.tolist())
        rewards = out.rewards[tables.rows, self.seats]
        return Outcome(rewards, out.terminated.copy(), out.truncated.copy(), illegal, finished)

    def step_and_deal(self, actions: Ints) -> None:
        """As `Batch.step`, in one pass and with no records. The results are in `runner.out`."""
        self.require_reset()
        self.tables.check(self.tables.rows, actions)
        self._advance(self.tables.rows, actions, True)

    def moved_to(self, device: str) -> tuple["GpuStepper", Any]:
        """These games on a GPU, and their outputs there. All their agents must be compiled."""
        from ghostgames_env.simulation import gpu, gpu_stepper

        card = gpu.open_gpu(device)
        gpu_stepper.require_room(card, self.game, len(self.tables))
        stepper = gpu_stepper.checked_stepper(self.runner.stepper, card)
        return stepper, gpu.mapped(card.upload, self.runner.out)

    def view(self, rows: Ints | None = None) -> Observed:
        self.require_reset()
        seen = (out := self.runner.out).observation, out.action_mask, out.first
        return Observed._make(each.copy() if rows is None else each[rows] for each in seen)

    def keep_beliefs(self) -> None:
        """From each table's next game on, so that `view_under` can give recall="perfect"."""
        self.runner.outsiders_recall = "perfect"
        self.runner.set_pool(self.runner.pool)

    def view_under(self, recall: str | Sequence[str] | None) -> Observed:
        """The view that the learner would have with this value of the option `recall`."""
        if recall is None:
            return self.view()
        by_seat = [recall] * self.game.players if isinstance(recall, str) else recall
        codes = np.array(list(map(RECALLS.index, by_seat)))
        recalls, own = self.tables.states["recall"], (self.tables.rows, self.seats)
        dealt, recalls[own] = recalls[own], codes[self.seats]
        view, recalls[own] = self.tables.view(*own), dealt
        return view

    def action_masks(self) -> Bools:
        self.require_reset()
        return self.runner.out.action_mask.copy()

    def labels(self) -> Floats:
        if simulator_of(self.game).ruleset.labels is None:
            raise InputError(f"{self.game.id} has no labels for an auxiliary loss")
        self.require_reset()
        return self.runner.stepper.seating.labels.copy()

    def _logged(self, row: int) -> tuple[ActionLog, list[str]]:
        occupants = self.runner.occupants[row].tolist()
        names = ["learner" if n == OUTSIDER else self.runner.handle(n).name for n in occupants]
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
