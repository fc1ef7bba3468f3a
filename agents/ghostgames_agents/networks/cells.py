"""The shipped cells that torch lacks. They keep the contract of docs/cells.md, as a user's does."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class Memoryless(nn.Module):
    """It holds nothing, so that the same network shows what memory is worth."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()

    def forward(self, features: Tensor, state: Tensor) -> Tensor:
        return state


class MinGRU(nn.Module):
    """A GRU whose gate and candidate read the input alone (arXiv 2410.01201)."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.project = nn.Linear(input_size, 2 * hidden_size)

    def forward(self, features: Tensor, state: Tensor) -> Tensor:
        gate, candidate = torch.chunk(self.project(features), 2, dim=1)
        return state + gate.sigmoid() * (candidate - state)


class ComplexDiagonal(nn.Module):
    """Each unit is a complex number, which the input turns, shrinks and adds to.

    It is the linear recurrent unit (arXiv 2303.06349), with eigenvalues that depend on the input.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        units = math.ceil(hidden_size / 2)
        self.state_size = 2 * units
        self.project = nn.Linear(input_size, 4 * units)
        with torch.no_grad():  # long memories, at every angle
            self.project.bias[:units].uniform_(2, 5)
            self.project.bias[units : 2 * units].uniform_(0, math.pi)

    def forward(self, features: Tensor, state: Tensor) -> Tensor:
        keep, angle, new_real, new_imaginary = self.project(features).chunk(4, dim=1)
        real, imaginary = state.chunk(2, dim=1)
        # Their squares add up to 1, so that the state stays about as large as what is written.
        radius, write = ((functional.logsigmoid(gate) / 2).exp() for gate in (keep, -keep))
        cos, sin = radius * angle.cos(), radius * angle.sin()
        parts = (
            cos * real - sin * imaginary + write * new_real,
            sin * real + cos * imaginary + write * new_imaginary,
        )
        return torch.cat(parts, dim=1)


class DeltaRule(nn.Module):
    """Each head is a matrix from keys to values, which the input corrects along one key.

    A correction may overshoot up to twice, so a step's eigenvalues reach down to -1 and it can
    be a reflection, such as a swap (arXiv 2411.12537).
    """

    heads, key_size = 8, 8

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        value_size = math.ceil(hidden_size / self.heads)
        self._parts = [self.key_size, self.key_size, value_size, 1]
        self._outputs = self.heads * value_size
        self.state_size = self._outputs * (1 + self.key_size)
        self.project = nn.Linear(input_size, self.heads * sum(self._parts))

    def forward(self, features: Tensor, state: Tensor) -> Tensor:
        # Heads go last, since torch is slow along a short last axis that it must broadcast.
        by_head = self.project(features).unflatten(1, (-1, self.heads))
        query, key, value, rate = by_head.split(self._parts, dim=1)
        key = functional.normalize(key, dim=1)[:, :, None]
        matrix = torch.unflatten(state[:, self._outputs :], 1, (self.key_size, -1, self.heads))
        correction = 2 * rate.sigmoid() * (value - (key * matrix).sum(dim=1))
        matrix = matrix + key * correction[:, None]
        output = (query[:, :, None] * matrix).sum(dim=1)
        return torch.cat([output.flatten(1), matrix.flatten(1)], dim=1)


class _AttentionLayer(nn.Module):
    """Heads share their keys and values, which keeps the state small (arXiv 1911.02150)."""

    def __init__(self, width: int, heads: int, head_size: int, window: int) -> None:
        super().__init__()
        self._head_size = head_size
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, (heads + 2) * head_size))
        self.bias_by_age = nn.Parameter(torch.zeros(heads, window))
        self.merge = nn.Linear(heads * head_size, width)
        self.dense = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(
        self, tokens: Tensor, cache: Tensor, ages: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The new tokens, and the cache of keys and values with theirs added."""
        projected, size = self.project(tokens), self._head_size
        cache = torch.cat([cache, projected[..., : 2 * size]], dim=1)
        keys, values = cache[:, None].chunk(2, dim=3)
        queries = projected[..., 2 * size :].unflatten(2, (-1, size)).flatten(1, 2)[:, None]
        bias = self.bias_by_age[:, ages].transpose(0, 1) + mask[:, :, None]
        read = functional.scaled_dot_product_attention(
            queries, keys, values, bias.flatten(1, 2)[:, None]
        )
        tokens = tokens + self.merge(read.reshape(*tokens.shape[:2], -1))
        return tokens + self.dense(tokens), cache


class WindowedTransformer(nn.Module):
    """Each layer attends to the last `window` steps of the game, with a learnt bias by age."""

    depth, heads, head_size, window = 2, 4, 16, 32

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.embed, self.norm = nn.Linear(input_size, hidden_size), nn.LayerNorm(hidden_size)
        shape = hidden_size, self.heads, self.head_size, self.window
        self.layers = nn.ModuleList(_AttentionLayer(*shape) for _ in range(self.depth))
        # The output, which past steps are of this game, and each layer's cache.
        past = self.window - 1
        self._parts = [hidden_size, past, *[past * 2 * self.head_size] * self.depth]
        self.state_size = sum(self._parts)

    def forward(self, features: Tensor, state: Tensor) -> Tensor:
        return self.unroll(features[None], state, state.new_ones(1, len(state), 1))[1]

    def unroll(self, features: Tensor, state: Tensor, keeps: Tensor) -> tuple[Tensor, Tensor]:
        _, is_filled, *caches = torch.split(state, self._parts, dim=1)
        steps, past = len(features), self.window - 1
        games = torch.cat([is_filled.detach() - 1, (1 - keeps[..., 0].T).cumsum(dim=1)], dim=1)
        times = torch.arange(past + steps, device=state.device)
        ages = times[past:, None] - times
        is_seen = (games[:, past:, None] == games[:, None]) & (ages >= 0) & (ages <= past)
        mask = torch.where(is_seen, 0, -torch.inf).to(state.dtype)
        is_filled = (games == games[:, -1:])[:, steps:].to(state.dtype)

        tokens, kept = self.embed(features.transpose(0, 1)), []
        for layer, cache in zip(self.layers, caches, strict=True):
            by_age = torch.unflatten(cache, 1, (past, -1))
            tokens, cache = layer(tokens, by_age, ages.clamp(0, past), mask)
            kept.append((cache[:, steps:] * is_filled[..., None]).flatten(1))
        outputs = self.norm(tokens).transpose(0, 1)
        return outputs, torch.cat([outputs[-1], is_filled, *kept], dim=1)
