"""Building a cell: anew, after checking all that training relies on, or from saved weights."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ghostgames_agents.networks.cell_names import SHIPPED
from ghostgames_agents.networks.inference import Weights, require_shapes
from ghostgames_agents.networks.recurrence import run_by_steps, run_cell, state_size, step
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Floats

# By step and row: games start at the first step, at later ones, and not at all.
_KEEPS = [[1, 1, 0], [1, 1, 1], [1, 0, 1], [1, 1, 0], [1, 1, 1]]


def new_cell(kind: type[Any], input_size: int, hidden_size: int) -> nn.Module:
    """Refuses a user's cell that breaks the contract of docs/cells.md."""
    name = f"the cell {kind.__name__}"
    if not issubclass(kind, nn.Module):
        raise checks.refuse(name, "a subclass of torch.nn.Module", kind)
    try:
        if f"{kind.__module__}:{kind.__qualname__}" not in SHIPPED.values():
            with torch.random.fork_rng(devices=[]), torch.no_grad():
                _check(kind, input_size, hidden_size)
        return kind(input_size, hidden_size)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except Exception as error:
        raise InputError(
            f"{name} must be built from (input_size, hidden_size), and called with "
            f"(features, state): {error!r}"
        ) from error


def _check(kind: type[Any], input_size: int, size: int) -> None:
    cell = kind(input_size, size).eval()
    width = checks.integer("state_size", state_size(cell, size), size, 2**31)
    for weights in cell.parameters():  # as training would; some start at 0, which hides faults
        weights += 0.01 * torch.rand_like(weights)
    keeps = torch.tensor(_KEEPS, dtype=torch.float32)[..., None]
    features, blank = torch.rand(*keeps.shape[:2], input_size), torch.zeros(3, width)
    state = step(cell, features[0], blank)
    if (found := getattr(state, "shape", type(state))) != blank.shape:
        raise InputError(
            f"it must return its next state, one tensor of shape (rows, {width}), not {found}; "
            "a wider state needs the attribute state_size"
        )
    inputs = features, state, keeps, size
    outputs, last = expected = run_by_steps(cell, *inputs)
    if not last.dtype == state.dtype == torch.float32:
        raise InputError(f"its state must be float32, not {state.dtype}")
    if not (outputs.isfinite().all() and last.isfinite().all()):
        raise InputError("its state must be finite, but it holds NaN or infinity")

    def require(found: tuple[Tensor, Tensor], wanted: tuple[Tensor, Tensor], rule: str) -> None:
        try:
            torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-3)
        except (AssertionError, TypeError):
            raise InputError(rule) from None

    require(
        run_by_steps(cell, features[:, 1:], state[1:], keeps[:, 1:], size),
        (outputs[:, 1:], last[1:]),
        "a row's next state must depend on that row's features and state alone, and not on "
        "other rows, earlier calls or chance (dropout may be on while self.training)",
    )
    require(
        run_cell(cell, *inputs),
        expected,
        "its unroll must agree with its forward, and clear the state wherever keeps is 0",
    )
    require(
        run_by_steps(_loaded(kind(input_size, size), weights_of(cell)), *inputs),
        expected,
        "it is another function once it is saved and loaded; make each tensor that it draws or "
        "learns a parameter or a buffer",
    )


def weights_of(module: nn.Module) -> dict[str, NDArray[Any]]:
    """Copies. A complex number is a pair of reals, on a last axis."""
    return {name: as_real(each).cpu().numpy().copy() for name, each in module.state_dict().items()}


def as_real(tensor: Tensor) -> Tensor:
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def _loaded(cell: nn.Module, weights: Weights) -> nn.Module:
    own = {name: as_real(tensor) for name, tensor in cell.state_dict().items()}
    shapes = {name: tuple(tensor.shape) for name, tensor in own.items()}
    require_shapes(weights, shapes, may_be_infinite=dict(cell.named_buffers()))  # such as a mask
    for name, tensor in own.items():
        tensor.copy_(torch.from_numpy(np.array(weights[name])))
    return cell.eval()


class SavedCell:
    """A cell with a checkpoint's weights, as a step on NumPy arrays."""

    def __init__(
        self, kind: type[Any], weights: Weights, input_size: int, hidden_size: int
    ) -> None:
        # Building a cell draws first weights, which must not disturb a training run.
        with torch.random.fork_rng(devices=[]):
            self._cell = _loaded(new_cell(kind, input_size, hidden_size), weights)
        self.state_size = state_size(self._cell, hidden_size)

    @torch.no_grad()
    def __call__(self, features: Floats, state: Floats) -> Floats:
        if not len(features):
            return state
        return step(self._cell, torch.tensor(features), torch.tensor(state)).numpy()
