"""The recurrent policy in torch, for `train` and for Stable-Baselines3 alike."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ghostgames_agents.networks.cell_check import new_cell
from ghostgames_agents.networks.cell_names import cell_class
from ghostgames_agents.networks.recurrence import run_cell, state_size
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

MASKED = -1e8  # an illegal action's logit, as in sb3-contrib


class Shape(NamedTuple):
    inputs: int
    encoder: Sequence[int]
    cell: str
    memory_size: int
    trunk: Sequence[int]
    last_action: int = 0  # the number of actions, if the memory carries the last one

    def layers(self) -> list[tuple[int, int]]:
        """Each one's inputs and outputs. Any other cell is taken to be as large as a GRU."""
        widths, size = [self.inputs + self.last_action, *self.encoder], self.memory_size
        gates, trunk = size * (4 if self.cell == "lstm" else 3), [widths[-1] + size, *self.trunk]
        return [*pairwise(widths), (widths[-1], gates), (size, gates), *pairwise(trunk)]


class RecurrentBody(nn.Module):
    """Features pass through `encoder` into the cell, and with its output through `trunk`."""

    def build_body(
        self,
        shape: Shape,
        label_shape: Sequence[int] | None,
        activation: Callable[[], nn.Module] = nn.ReLU,
        gain: float | None = 2**0.5,
    ) -> int:
        """Returns the width that the heads read. `gain` is that of orthogonal first weights."""

        def dense(*widths: int) -> tuple[nn.Sequential, int]:
            pairs = ((linear(*sides, gain), activation()) for sides in pairwise(widths))
            return nn.Sequential(*(layer for pair in pairs for layer in pair)), widths[-1]

        checks.fits_in_ram("the network", 4 * sum(map(prod, shape.layers())))
        self.shape, self.label_shape = shape, label_shape
        self.encoder, encoded = dense(shape.inputs + shape.last_action, *shape.encoder)
        self.cell = new_cell(cell_class(shape.cell, "-s "), encoded, shape.memory_size)
        self.trunk, latent = dense(encoded + shape.memory_size, *shape.trunk)
        return latent

    def build_label_net(self) -> None:
        # Even without labels it has its place, since a saved optimiser goes by the weights' order.
        self.register_module("label_net", None)
        if self.label_shape:
            self.label_net = nn.Linear(self.shape.memory_size, prod(self.label_shape))

    def blank_memory(self, sequences: int) -> Tensor:
        """The cell's state, and then any last action, one-hot."""
        width = state_size(self.cell, self.shape.memory_size) + self.shape.last_action
        return torch.zeros(sequences, width, device=next(self.parameters()).device)

    def remember(
        self, features: Tensor, memory: Tensor, starts: Tensor, actions: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Run sequences from `memory`, forgetting wherever the (steps, sequences) `starts` hold.

        Returns what the heads read and the cell's outputs, by step and then by sequence, and the
        last memory, which goes on through `after_acting`.
        """
        keeps, carried = 1 - starts.to(memory.dtype)[..., None], self.shape.last_action
        if carried:
            memory, last = memory.tensor_split([-carried], dim=1)
            if len(starts) > 1:
                if actions is None:
                    raise InputError("with last_action, a run of several steps needs its actions")
                last = torch.cat([last, self._one_hot(actions)[: -len(memory)]])
            features = torch.cat([features, last * keeps.flatten(0, 1)], dim=1)
        encoded = self.encoder(features)
        by_step = encoded.view(*starts.shape, -1)
        outputs, memory = run_cell(self.cell, by_step, memory, keeps, self.shape.memory_size)
        remembered = outputs.flatten(0, 1)
        memory = nn.functional.pad(memory, (0, carried)) if carried else memory
        return self._latent(encoded, remembered), remembered, memory

    def _latent(self, encoded: Tensor, remembered: Tensor) -> Tensor:
        latent: Tensor = self.trunk(torch.cat([encoded, remembered], dim=1))
        return latent

    def after_acting(self, memory: Tensor, actions: Tensor) -> Tensor:
        """The memory that a step returned, with the actions then taken if it carries them."""
        if not self.shape.last_action:
            return memory
        return torch.cat([memory[:, : -self.shape.last_action], self._one_hot(actions)], dim=1)

    def _one_hot(self, actions: Tensor) -> Tensor:
        return nn.functional.one_hot(actions.flatten().long(), self.shape.last_action).float()

    def label_logits(self, remembered: Tensor) -> Tensor:
        """(rows, targets, classes)."""
        assert self.label_shape
        logits: Tensor = self.label_net(remembered)
        return logits.view(-1, *self.label_shape)


class Output(NamedTuple):
    """Rows go by step, then by sequence."""

    log_probs: Tensor  # (rows, actions)
    values: Tensor  # (rows,)
    remembered: Tensor  # (rows, memory_size): the cell's output
    memory: Tensor  # (sequences, width), after the last step


class ActorCritic(RecurrentBody):
    def __init__(self, shape: Shape, actions: int, label_shape: Sequence[int] | None) -> None:
        super().__init__()
        latent = self.build_body(shape, label_shape)
        self.build_label_net()
        self.action_net, self.value_net = linear(latent, actions, 0.01), linear(latent, 1, 1)

    def forward(
        self,
        observations: Tensor,
        masks: Tensor,
        memory: Tensor,
        starts: Tensor,
        actions: Tensor | None = None,
    ) -> Output:
        latent, remembered, memory = self.remember(observations, memory, starts, actions)
        log_probs = self.action_net(latent).where(masks, MASKED).log_softmax(dim=1)
        return Output(log_probs, self.value_net(latent)[:, 0], remembered, memory)


def linear(inputs: int, outputs: int, gain: float | None) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    if gain:
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return layer
