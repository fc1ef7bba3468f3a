"""The tables that one thread plays, as tensors: on the GPU if they can be, or else on the host."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ghostgames_agents.training.loop import Task
from ghostgames_agents.training.opponent_pool import among
from ghostgames_agents.training.teacher import Teacher
from ghostgames_env.play.learner import ITSELF, LearnerBatch

GPU = "cuda"  # the kind of device that can play games


class Seen(NamedTuple):
    """The decision that is due at each table, and any game that the last step ended."""

    observation: Tensor
    mask: Tensor
    first: Tensor
    seat: Tensor
    labels: Tensor
    rewards: Tensor  # by seat
    terminated: Tensor
    truncated: Tensor


class Shard:
    def __init__(
        self, task: Task[Any], tables: slice, seed: int, agents_turn: AbstractContextManager[Any]
    ) -> None:
        """`tables`: their place among all. `agents_turn`: a lock, as agents may share a state."""
        self.tables, self._device = tables, torch.device(task.device)
        self.generator = torch.Generator(task.device).manual_seed(seed)
        plays_itself = task.settings.plays_itself
        opponents = among([ITSELF], task.against) if plays_itself else [*task.against]
        count = tables.stop - tables.start
        self.learner = learner = LearnerBatch(task.game, count, opponents or None, None, "raise")
        is_hosted = task.teacher and not learner.runner.teaches_in_the_step(task.teacher)
        self._teacher = Teacher(task.teacher, learner, seed) if task.teacher and is_hosted else None
        has_pool = task.self_play and not plays_itself
        is_compiled = learner.runner.is_all_compiled and not is_hosted and not has_pool
        self._agents_turn = nullcontext() if is_compiled else agents_turn
        learner.reset(seed)

        out: Any = learner.runner.out
        seating, self.on_gpu = learner.runner.stepper.seating, None
        if is_compiled and self._device.type == GPU:
            self.on_gpu, out = learner.moved_to(str(self._device))
            seating = self.on_gpu.seating
        self._out, self._advice = out, torch.as_tensor(seating.advice)
        seen = out.observation, out.action_mask, out.first, out.seat, seating.labels
        ended = out.rewards, out.terminated, out.truncated
        self._seen = [torch.as_tensor(array) for array in (*seen, *ended)]

    def seen(self) -> Seen:
        """The next step may write over it."""
        return Seen._make(each.to(self._device) for each in self._seen)

    def advice(self, played: Tensor) -> Tensor:
        """What the teacher would do. Ask once before each step."""
        if not self._teacher:
            return self._advice.to(self._device)
        with self._agents_turn:
            return torch.as_tensor(self._teacher.advise(played.cpu().numpy()), device=self._device)

    def step(self, actions: Tensor) -> None:
        if self.on_gpu:
            self.on_gpu.raise_faults()
            self.on_gpu.step(actions, self._out)
            return
        with self._agents_turn:
            self.learner.step_and_deal(actions.cpu().numpy())
