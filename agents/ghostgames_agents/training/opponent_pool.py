"""Past selves to play against, and the trainers of policies that may keep them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch

from ghostgames_agents.networks.cell_check import weights_of
from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.training.loop import Task, Trainer
from ghostgames_agents.training.settings import PolicySettings, PoolSettings
from ghostgames_env import Agent, Game
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.utils.types import Floats

OwnSettings = TypeVar("OwnSettings", bound=PolicySettings)


class OpponentPool:
    """The newest self, and an even sample of all earlier ones, so that old tricks stay in play."""

    def __init__(self, game: Game, settings: PoolSettings, seed: int) -> None:
        self._game, self._size, self._every = game, settings.pool_size, settings.pool_every
        self._rng = np.random.default_rng(seed)
        self.members: list[tuple[Checkpoint, Agent]] = []  # oldest first
        self.added, self.last_at = 0, -self._every

    def is_due(self, steps: int) -> bool:
        return steps - self.last_at >= self._every

    def add(self, checkpoint: Checkpoint) -> None:
        if len(self.members) == self._size:
            # Reservoir sampling: the one that was newest until now may take an older one's place.
            del self.members[min(int(self._rng.integers(self.added)), self._size - 1)]
        self.members.append((checkpoint, checkpoint.agent(self._game)))
        self.added += 1

    def opponents(self, fixed: Sequence[AgentLike]) -> list[AgentLike]:
        """Half are fixed agents, if there are any. Of the rest, half are the newest self."""
        *older, newest = (agent for _, agent in self.members)
        selves = [*older, *[newest] * max(len(older), 1)]
        return among(selves, fixed)


def among(selves: list[Any], fixed: Sequence[Any]) -> list[Any]:
    """A list to draw from, in which each kind takes half of the seats."""
    return [*selves * max(len(fixed), 1), *[*fixed] * len(selves)]


class PolicyTrainer(Trainer[OwnSettings]):
    """One step is one decision of the learner's."""

    def __init__(self, task: Task[OwnSettings]) -> None:
        super().__init__(task)
        task.require_room(3 * 4 * task.settings.frames * task.game.observation_size)
        self.pool = None
        if task.self_play and isinstance(task.settings, PoolSettings):
            self.pool = OpponentPool(task.game, task.settings, task.seed)

    def set_opponents(self, opponents: list[AgentLike]) -> None:
        raise NotImplementedError

    def iterate(self, total_steps: int) -> dict[str, float]:
        if self.pool and self.pool.is_due(self.steps):
            self._add_to_pool(self.checkpoint())
            self.pool.last_at = self.steps
        return super().iterate(total_steps)

    def _add_to_pool(self, checkpoint: Checkpoint) -> None:
        assert self.pool
        self.pool.add(replace(checkpoint, deterministic=False))
        self.set_opponents(self.pool.opponents(self.task.against))

    def state(self) -> dict[str, Any]:
        if not self.pool:
            return super().state()
        members = [
            {name: torch.tensor(values) for name, values in checkpoint.weights.items()}
            for checkpoint, _ in self.pool.members
        ]
        pool = {"members": members, "added": self.pool.added, "last_at": self.pool.last_at}
        return super().state() | {"pool": pool}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        if self.pool and "pool" in state:
            for member in state["pool"]["members"]:
                weights = {name: values.numpy() for name, values in member.items()}
                self._add_to_pool(replace(self.checkpoint(), weights=weights))
            self.pool.added, self.pool.last_at = state["pool"]["added"], state["pool"]["last_at"]

    def checkpoint_of(
        self,
        kind: str,
        layers: Mapping[str, torch.nn.Module],
        cell: Mapping[str, Floats],
        **memory: Any,
    ) -> Checkpoint:
        """`layers`: by its name in a checkpoint, a dense layer, or several with their ReLUs."""
        weights, settings = dict(cell), self.settings
        for part, module in layers.items():
            for name, values in weights_of(module).items():
                place, _, role = name.rpartition(".")
                weights[f"{part}.{int(place) // 2}.{role}" if place else f"{part}.{role}"] = values
        recall = self.game.options.get("recall", "none")
        views = {recall} if isinstance(recall, str) else set(recall)
        view = views.pop() if len(views) == 1 else None  # it went by seat
        shown = settings.frames, settings.deterministic
        return Checkpoint(self.game, view, kind, weights, *shown, **memory)
