"""The responder, and how it learns: Q(λ) on the outlook after each action. Needs [train]."""

from collections import deque
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ghostgames_agents.spooky_stairs.beliefs.events import rolls_in
from ghostgames_agents.spooky_stairs.responder.outlook import FEATURES, outlook
from ghostgames_agents.spooky_stairs.responder.worlds import Worlds
from ghostgames_agents.spooky_stairs.solver.perfect_play import perfect_play
from ghostgames_env import Agent, Game, load
from ghostgames_env.engine import (
    AgentLike,
    AgentRunner,
    Bools,
    Doubles,
    Floats,
    Ints,
    Progress,
    StateBatch,
    derive_seed,
)

_TABLES = 1024
_LAMBDA = 0.5
_EXPLORATION = 0.1
_ROUNDS_KEPT = 6
_BATCH_SIZE = 512
_LEARNING_RATE = 2e-3


class _Decisions(NamedTuple):
    tables: Ints
    turns: Ints
    features: Floats  # after the action that was played
    value: Doubles  # of those
    best: Doubles  # the worth of the best action


class Responder(Agent):
    """It sees only its own observations, but may ask a copy of its rival what that would do."""

    recall = "none"
    accepts_rivals_only = True
    games = ("spooky_stairs-v0",)

    def __init__(self, game: Game, rival: AgentLike) -> None:
        super().__init__(game)
        self._worlds = Worlds(game, rival)
        self._solved = perfect_play(load(game.id, **game.options | {"secret_swaps": False}))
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
        ahead, worth = outlook(worlds, self._solved, slot, mask), np.full(mask.shape, -np.inf)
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
            self.decisions.append(_Decisions(slot // 2, turns, *noted))
        worlds.play(slot, actions)
        return actions


def train_responder(
    game: Game, rival: AgentLike, steps: int, seed: int, progress: Progress | None = None
) -> tuple[Responder, int]:
    """Returns it, and the decisions that it took: `steps`, rounded up to whole rounds."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(derive_seed(seed))
        responder, tables = Responder(game, rival), StateBatch(game, _TABLES)
        optimizer = torch.optim.Adam(responder.network.parameters())
        runner, recent, taken = AgentRunner(tables), deque[Tensor](maxlen=_ROUNDS_KEPT), 0
        tables.restart(derive_seed(seed))
        seats = tables.rows % 2
        occupants = np.take(runner.admit([responder, rival]), seats[:, None] ^ np.arange(2))
        while taken < steps:
            responder.decisions = []
            runner.start(derive_seed(seed, taken))
            runner.deal(tables.rows, tables.next_game_ids(tables.rows), occupants)
            returns = tables.returns()[tables.rows, seats]
            recent.append(_examples(responder.decisions, returns, tables.states["turns"]))
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(2 * (1 - taken / steps), 1)
            examples = torch.cat(list(recent))
            for batch in torch.split(examples[torch.randperm(len(examples))], _BATCH_SIZE):
                optimizer.zero_grad()
                error = nn.functional.mse_loss(responder.values(batch[:, :-1]), batch[:, -1])
                torch.autograd.backward(error)
                optimizer.step()
            taken += sum(len(each.tables) for each in responder.decisions)
            if progress:
                progress(min(taken, steps), steps)
    responder.decisions = None
    return responder, taken


def _examples(decisions: list[_Decisions], returns: Doubles, last_turns: Ints) -> Tensor:
    """Features, with their target in a last column."""
    ahead, examples = returns.copy(), []
    for tables, turns, features, value, best in reversed(decisions):
        # Where its own action ended the game, the outlook had that as it is.
        went_on = turns < last_turns[tables]
        examples.append(np.column_stack([features, ahead[tables]])[went_on])
        ahead[tables] = best + _LAMBDA * went_on * (ahead[tables] - value)
    return torch.from_numpy(np.vstack(examples, dtype=np.float32))
