"""The responder, and how it learns: Q(λ) on the outlook after each action. Needs [train]."""

from collections import deque
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ghostgames_agents.spooky_stairs.beliefs.events import rolls_in
from ghostgames_agents.spooky_stairs.responder.outlook import FEATURES, OpenGame, outlook
from ghostgames_agents.spooky_stairs.responder.worlds import Worlds
from ghostgames_agents.training.loop import Task, Trainer
from ghostgames_agents.training.settings import Settings
from ghostgames_env import Agent, Game
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

_SETTINGS = Settings(tables=1024, batch_size=512, optimizer="adam", learning_rate=2e-3)
_LAMBDA = 0.5
_EXPLORATION = 0.1
_ROUNDS_KEPT = 6


class _Decisions(NamedTuple):
    tables: Ints
    turns: Ints
    features: Floats  # after the action that was played
    value: Doubles  # of those
    best: Doubles  # the worth of the best action


class Responder(Agent):
    """It sees only its own observations, but may ask a copy of its rivals what they would do."""

    recall = "none"
    accepts_rivals_only = True
    games = ("spooky_stairs-v0",)

    def __init__(self, game: Game, rival: AgentLike) -> None:
        super().__init__(game)
        self._worlds = Worlds(game, rival)
        self._open_game = OpenGame.of(game)
        layers = nn.Linear(FEATURES, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU()
        self.network = nn.Sequential(*layers, last := nn.Linear(64, 1))
        last.weight.data.zero_()
        self.decisions: list[_Decisions] | None = None  # while it learns

    def start(self, slots: int, seed: int) -> None:
        super().start(slots, seed)
        self._worlds.start(slots, seed)

    def values(self, features: Tensor) -> Tensor:
        """The network has only to learn how this differs from the open game."""
        values: Tensor = features[:, 0] + self.network(features)[:, 0]
        return values

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        worlds, rows = self._worlds, np.arange(len(slot))
        worlds.catch_up(observation, slot, first, rolls_in(observation) - 1)
        ahead, worth = outlook(worlds, self._open_game, slot, mask), np.full(mask.shape, -np.inf)
        with torch.no_grad():
            values = self.values(torch.from_numpy(ahead.features)).double().numpy().clip(-1, 1)
        worth[mask] = ahead.ends + ahead.goes_on * values
        actions: Ints = worth.argmax(axis=1)
        if self.decisions is not None:
            anything = np.where(mask, self.rng.random(mask.shape), -1).argmax(axis=1)
            actions = np.where(self.rng.random(len(rows)) < _EXPLORATION, anything, actions)
            played = np.cumsum(mask).reshape(mask.shape)[rows, actions] - 1
            turns = worlds.states["turns"][slot, 0]
            noted = ahead.features[played], values[played], worth.max(axis=1)
            self.decisions.append(_Decisions(slot // self.game.players, turns, *noted))
        worlds.play(slot, actions)
        return actions


class ResponderTrainer(Trainer[Settings]):
    """A rollout is one game at each table. It learns from the last few."""

    def __init__(self, game: Game, rival: AgentLike, seed: int) -> None:
        super().__init__(Task(game, _SETTINGS, derive_seed(seed)))
        self.responder, tables = Responder(game, rival), StateBatch(game, _SETTINGS.tables)
        self.network, self._runner = self.responder.network, AgentRunner(tables)
        tables.restart(self.task.seed)
        self._seats, self._recent = tables.rows % game.players, deque[Tensor](maxlen=_ROUNDS_KEPT)
        numbers = self._runner.admit([self.responder, rival])
        self._occupants = np.take(numbers, 1 * (self._seats[:, None] != range(game.players)))

    def collect(self) -> int:
        runner, tables = self._runner, self._runner.tables
        self.responder.decisions = decisions = list[_Decisions]()
        runner.start(derive_seed(self.task.seed, self.steps))
        runner.deal(tables.rows, tables.next_game_ids(tables.rows), self._occupants)
        self.responder.decisions = None
        returns = tables.returns()[tables.rows, self._seats]
        self._recent.append(_examples(decisions, returns, tables.states["turns"]))
        self._rollouts = torch.cat(list(self._recent))
        self.steps += sum(len(each.tables) for each in decisions)
        return len(self._rollouts)

    def loss(self, examples: Ints) -> dict[str, Tensor]:
        batch = self._rollouts[examples]
        return {"loss": nn.functional.mse_loss(self.responder.values(batch[:, :-1]), batch[:, -1])}


def _examples(decisions: list[_Decisions], returns: Doubles, last_turns: Ints) -> Tensor:
    """Features, with their target in a last column."""
    ahead, examples = returns.copy(), []
    for tables, turns, features, value, best in reversed(decisions):
        # Where its own action ended the game, the outlook had that as it is.
        went_on = turns < last_turns[tables]
        examples.append(np.column_stack([features, ahead[tables]])[went_on])
        ahead[tables] = best + _LAMBDA * went_on * (ahead[tables] - value)
    return torch.from_numpy(np.vstack(examples, dtype=np.float32))
