"""`belief-td`: TD(λ) for Casper's value network, from a seat's own observations.

At each decision, a seat plans the rest of its spin over its belief about the unseen discs. The
value of that plan's end learns from that of the seat's next plan.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ghostgames_agents.casper.evaluation import FOG_SHAPES, network_judge
from ghostgames_agents.casper.scout import MEMORYLESS_SCOUT, SCOUT, BeliefSearcher
from ghostgames_agents.casper.self_play import Trail
from ghostgames_agents.casper.td import TDSettings, ValueTrainer
from ghostgames_agents.networks.cell_check import weights_of
from ghostgames_agents.networks.checkpoint import opening
from ghostgames_agents.networks.shipped import shipped_path
from ghostgames_agents.training.algorithms import register_algorithm
from ghostgames_agents.training.loop import Task
from ghostgames_agents.training.opponent_pool import among
from ghostgames_agents.training.settings import setting
from ghostgames_env import TERMINAL, Game, load
from ghostgames_env.games.casper.options import MAX_SIGHT
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.learner import ITSELF, LearnerBatch
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Bools, Doubles, Ints, Structs


def _sights(name: str, value: object) -> tuple[int, ...]:
    return tuple(checks.integers(name, value, range(MAX_SIGHT + 2), 0, MAX_SIGHT))


@dataclass(frozen=True)
class BeliefTDSettings(TDSettings):
    plays_itself, takes_opponents = False, True

    td_lambda: float = 0.8
    sights: tuple[int, ...] = setting((), _sights, "further values of sight to train under")
    remembers: bool = setting(True, checks.flag, "false: its belief uses only what it sees now")

    def require_fit(self, game: Game) -> None:
        if game.id != "casper-v0":
            raise InputError(f"algorithm 'belief-td' is for casper-v0, not {game.id}")
        if self.tables <= len(self.sights):
            raise InputError("tables must be more than the number of sights")


class _Tables:
    """Those of one sight."""

    def __init__(self, task: Task[BeliefTDSettings], game: Game, count: int, seed: int) -> None:
        opponents = among([ITSELF], task.against) if task.self_play else [*task.against]
        self._learner = LearnerBatch(game, count, opponents or None, None, "raise")
        self._learner.reset(seed)
        self._searcher = BeliefSearcher(game, np.empty(0), task.settings.remembers)
        self._searcher.start(count * game.players, seed)

    def play(self, judge: Structs) -> tuple[Structs, Structs, Doubles, Ints, Bools, Doubles]:
        """One decision each: its plan's `Trail`, its seat, whether the game ended, the returns."""
        learner, searcher, out = self._learner, self._searcher, self._learner.runner.out
        searcher.judge, seats = judge, learner.seats.copy()
        slots = learner.tables.rows * learner.game.players + seats
        learner.step_and_deal(searcher.act(out.observation, out.action_mask, slots, out.first))
        return *searcher.plans, seats, out.terminated | out.truncated, out.rewards.copy()


class BeliefTDTrainer(ValueTrainer[BeliefTDSettings]):
    """One step is one decision. The dice explore, so a seat simply plays its best."""

    shapes = FOG_SHAPES

    def __init__(self, task: Task[BeliefTDSettings]) -> None:
        super().__init__(task)
        game, settings = self.game, self.settings
        self.kind = SCOUT if settings.remembers else MEMORYLESS_SCOUT
        others = (load(game.id, **game.options | {"sight": sight}) for sight in settings.sights)
        games = [game, *others]
        counts = map(len, np.array_split(range(settings.tables), len(games)))
        seeds = map(partial(derive_seed, task.seed), range(len(games)))
        self._tables = list(map(partial(_Tables, task), games, counts, seeds))

    def collect(self) -> int:
        settings, judge = self.settings, network_judge(weights_of(self.network))
        turns = [
            [*map(np.concatenate, zip(*(each.play(judge) for each in self._tables), strict=True))]
            for _ in range(settings.n_steps)
        ]
        *plans, seats, ended, returns = map(np.stack, zip(*turns, strict=True))
        self._trail = trail = Trail(*plans)
        chances = trail.chances[..., : self.game.players]
        self._targets, is_known = seat_targets(chances, seats, ended, returns, settings.td_lambda)
        self._in_play = np.argwhere(is_known & (trail.positions["player"] != TERMINAL))
        self.steps += settings.tables * settings.n_steps
        return len(self._in_play)


class TDResponderTrainer(BeliefTDTrainer):
    """Goes on from a shipped network, against one agent alone."""

    def __init__(self, game: Game, rival: AgentLike, seed: int) -> None:
        settings = BeliefTDSettings(tables=1024, batch_size=8192, learning_rate=0.0003)
        super().__init__(Task(game, settings, derive_seed(seed), [rival]))
        name = "value" if game.options["sight"] is None else "scout"
        with opening(shipped_path(name, game)) as saved:
            self.network.load_state_dict({n: self.tensor(x) for n, x in saved.weights.items()})

    @property
    def responder(self) -> BeliefSearcher:
        return BeliefSearcher(self.game, network_judge(weights_of(self.network)))


def seat_targets(
    chances: Doubles, seats: Ints, ended: Bools, returns: Doubles, td_lambda: float
) -> tuple[Doubles, Bools]:
    """λ-returns along each seat's own decisions, and which decisions have a sequel in the rollout.

    All go by turn and table. `chances` and the targets then go by seat, counted from the mover.
    """
    _, tables, players = chances.shape
    rows, rotations = np.arange(tables), np.add.outer(range(players), range(players)) % players
    targets, is_known = np.zeros_like(chances), np.zeros_like(ended)
    ahead, has_ahead = np.zeros((tables, players, players)), np.zeros((tables, players), np.bool_)
    for turn in reversed(range(len(chances))):
        over, own = ended[turn], (rows, seats[turn])
        ahead[over] = (returns[turn, over][:, rotations] * (players - 1) + 1) / players
        has_ahead[over] = True
        is_known[turn] = has_ahead[own]
        targets[turn] = np.where(is_known[turn, :, None], ahead[own], chances[turn])
        ahead[own] = (1 - td_lambda) * chances[turn] + td_lambda * targets[turn]
        has_ahead[own] = True
    return targets, is_known


register_algorithm("belief-td", BeliefTDSettings, BeliefTDTrainer)
