"""Any cell, run over sequences in which a game may start at any step."""

import torch
from torch import Tensor, nn

from ghostgames_agents.networks.compiled_cells import can_compile, run_compiled


def state_size(cell: nn.Module, hidden_size: int) -> int:
    """An LSTM's output and cell state lie side by side."""
    return getattr(cell, "state_size", hidden_size * (2 if isinstance(cell, nn.LSTMCell) else 1))


def step(cell: nn.Module, features: Tensor, state: Tensor) -> Tensor:
    if isinstance(cell, nn.LSTMCell):
        return torch.cat(cell(features, state.chunk(2, dim=1)), dim=1)
    return cell(features, state)  # type: ignore[no-any-return]


def run_cell(
    cell: nn.Module, features: Tensor, state: Tensor, keeps: Tensor, hidden_size: int
) -> tuple[Tensor, Tensor]:
    """The (steps, sequences, hidden_size) outputs, and the state after the last step.

    features: (steps, sequences, input_size).
    keeps: (steps, sequences, 1), and 0 where the state is cleared before the step.
    """
    # A fast path never calls the cell, so it would miss a subclass's `forward`, or a hook.
    hooks = (value for name, value in vars(cell).items() if name.endswith("_hooks"))
    if not ("forward" in vars(cell) or any(hooks)):
        if can_compile(cell, state):
            return run_compiled(cell, features, state, keeps)
        if _unrolls_its_own_forward(type(cell)):
            return cell.unroll(features, state, keeps)  # type: ignore[no-any-return, operator]
    return run_by_steps(cell, features, state, keeps, hidden_size)


def _unrolls_its_own_forward(kind: type[nn.Module]) -> bool:
    nearest = next(base for base in kind.__mro__ if {"forward", "unroll"} & vars(base).keys())
    return "unroll" in vars(nearest)


def run_by_steps(
    cell: nn.Module, features: Tensor, state: Tensor, keeps: Tensor, hidden_size: int
) -> tuple[Tensor, Tensor]:
    outputs = []
    for row, keep in zip(features, keeps, strict=True):
        state = step(cell, row, state * keep)
        outputs.append(state[:, :hidden_size])
    return torch.stack(outputs), state
