"""Muon (Jordan et al., 2024) in float32.

The libraries' versions multiply in bfloat16, which is twenty times slower on most processors.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
_LIKE_ADAM = 0.2  # the usual size of an entry in Adam's step, so that one rate suits both


class Muon(torch.optim.Adam):
    """Each of the `matrices` follows its orthogonalised momentum. Adam has the `others`."""

    def __init__(self, matrices: Sequence[nn.Parameter], others: Sequence[nn.Parameter]) -> None:
        groups = [{"params": matrices}, {"params": others}]
        super().__init__(groups, betas=(0.9, 0.95), eps=1e-10)

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> Any:
        group = self.param_groups[0]
        for weights in (each for each in group["params"] if each.grad is not None):
            gradient, weights.grad = weights.grad, None  # so that Adam passes it by
            state = self.state[weights]
            if not state:
                state |= {"step": torch.zeros(()), "momentum": torch.zeros_like(weights)}
            ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
            direction = _orthogonalised(ahead.flatten(1))
            rate = group["lr"] * _LIKE_ADAM * max(direction.shape) ** 0.5
            weights.sub_(direction.reshape_as(weights), alpha=rate)
            state["step"] += 1
        return super().step(closure)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix, (linear, cubic, quintic) = matrix / (matrix.norm() + 1e-7), _NEWTON_SCHULZ
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix
