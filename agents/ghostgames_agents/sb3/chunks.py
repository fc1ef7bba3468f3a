"""A rollout, cut into equal chunks of one table's steps. Games may start anywhere in a chunk."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.type_aliases import PyTorchObs
from torch import Tensor


class Chunks(NamedTuple):
    """Rows go by step, then by chunk."""

    memory: Tensor  # (chunks, memory_width), before the first step
    starts: Tensor  # (steps, chunks)
    observations: PyTorchObs
    masks: Tensor
    actions: Tensor
    old_values: Tensor
    old_log_prob: Tensor
    advantages: Tensor
    returns: Tensor
    labels: Tensor | None


class ChunkedRollout:
    """Keeps beside sb3-contrib's buffer what a replay needs: memories, and any labels."""

    def __init__(self, buffer: MaskableRolloutBuffer, chunk_length: int) -> None:
        self.buffer, self.chunk_length = buffer, chunk_length
        self.memories: list[Tensor] = []  # at each chunk's first step
        self.labels: list[NDArray[Any]] = []  # at each step

    def batches(self, size: int | None) -> Iterator[Chunks]:
        """All chunks in random order, in batches of at most `size` steps; None is one batch."""
        memories, labels = torch.cat(self.memories), np.array(self.labels)
        order = torch.randperm(len(memories))
        for chosen in torch.split(order, size // self.chunk_length if size else len(order)):
            yield self._gather(chosen.numpy(), memories[chosen], labels)

    def _gather(self, chosen: NDArray[Any], memory: Tensor, labels: NDArray[Any]) -> Chunks:
        buffer = self.buffer
        parts, tables = np.divmod(chosen, buffer.n_envs)
        steps = parts * self.chunk_length + np.arange(self.chunk_length)[:, None]

        def rows(values: NDArray[Any]) -> Tensor:
            return torch.as_tensor(values[steps, tables], device=buffer.device).flatten(0, 1)

        seen = buffer.observations
        return Chunks(
            memory,
            rows(buffer.episode_starts).view(steps.shape),
            {key: rows(seen[key]) for key in seen} if isinstance(seen, dict) else rows(seen),
            rows(buffer.action_masks),
            rows(buffer.actions),
            rows(buffer.values),
            rows(buffer.log_probs),
            rows(buffer.advantages),
            rows(buffer.returns),
            rows(labels) if len(labels) else None,
        )
