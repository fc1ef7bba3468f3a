"""Any cell, run over sequences in which a game may start at any step."""

from typing import Any

import torch
from torch import Tensor, nn

from ghostgames_agents.networks.compiled_cells import can_compile, run_compiled
from ghostgames_agents.networks.inference import Weights, require_shapes
from ghostgames_env.engine import Floats, InputError, checks


def new_cell(kind: type[Any], input_size: int, hidden_size: int) -> nn.Module:
    """Tries a step, so that a cell that breaks the contract is refused at once."""
    name = f"the cell {kind.__name__}"
    if not issubclass(kind, nn.Module):
        raise checks.refuse(name, "a subclass of torch.nn.Module", kind)
    try:
        cell = kind(input_size, hidden_size).eval()
        width = checks.integer("state_size", state_size(cell, hidden_size), hidden_size, 2**31)
        with torch.no_grad():
            state = step(cell, torch.zeros(2, input_size), torch.zeros(2, width))
    except Exception as error:
        raise InputError(
            f"{name} must be built from (input_size, hidden_size), and called with "
            f"(features, state): {error!r}"
        ) from error
    if (found := getattr(state, "shape", type(state))) != (2, width):
        raise InputError(
            f"{name} must return its next state, one tensor of shape (rows, {width}), not {found}; "
            "a wider state needs the attribute state_size"
        )
    return cell.train()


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


class SavedCell:
    """A cell with a checkpoint's weights, as a step on NumPy arrays."""

    def __init__(
        self, kind: type[Any], weights: Weights, input_size: int, hidden_size: int
    ) -> None:
        # Building a cell draws first weights, which must not disturb a training run.
        with torch.random.fork_rng(devices=[]):
            self._cell = new_cell(kind, input_size, hidden_size).eval()
        self.state_size = state_size(self._cell, hidden_size)
        shapes = {name: tuple(values.shape) for name, values in self._cell.state_dict().items()}
        require_shapes(weights, shapes)
        self._cell.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    @torch.no_grad()
    def __call__(self, features: Floats, state: Floats) -> Floats:
        if not len(features):
            return state
        return step(self._cell, torch.tensor(features), torch.tensor(state)).numpy()
