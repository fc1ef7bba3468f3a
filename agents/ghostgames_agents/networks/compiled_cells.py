"""The fast path for torch's own GRU and LSTM cells.

torch's fused layers cannot forget part-way, and its single cells spend most of their time on small
operations. So on a CPU the steps are compiled, and all that needs no order is one matrix product.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from ghostgames_agents.networks import cell_steps
from ghostgames_env.utils.errors import InputError


def can_compile(cell: Any, state: Tensor) -> bool:
    # Tracing, as for an export, sees only torch's own operations.
    is_watched = torch.jit.is_tracing() or torch.compiler.is_compiling()  # type: ignore[attr-defined, no-untyped-call]
    return (
        type(cell) in (nn.GRUCell, nn.LSTMCell)
        and cell.bias
        and state.is_cpu
        and state.dtype == cell.weight_hh.dtype == torch.float32
        and not is_watched
    )


def run_compiled(
    cell: Any, features: Tensor, state: Tensor, keeps: Tensor
) -> tuple[Tensor, Tensor]:
    """As `run_cell`."""
    is_lstm = isinstance(cell, nn.LSTMCell)
    # An LSTM only sums its two biases, so one addition serves all the steps.
    first, second = (cell.bias_ih + cell.bias_hh, None) if is_lstm else (cell.bias_ih, cell.bias_hh)
    given = nn.functional.linear(features, cell.weight_ih, first).float()
    return _Compiled.apply(is_lstm, given, state, keeps, cell.weight_hh, second)  # type: ignore[no-untyped-call, no-any-return]


def _arrays(*tensors: Tensor) -> list[Any]:
    return [tensor.detach().numpy() for tensor in tensors]


class _Compiled(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        is_lstm: bool,
        given: Tensor,
        memory: Tensor,
        keeps: Tensor,
        weight: Tensor,
        bias: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        # The kernels check no bounds, so the shapes all come from `given` and the weights.
        step: Any = cell_steps.lstm_step if is_lstm else cell_steps.gru_step
        size = weight.shape[1]
        shape = *given.shape[:2], size * (2 if is_lstm else 1)
        if memory.shape != shape[1:]:
            raise InputError(f"the memory must have shape {shape[1:]}, not {tuple(memory.shape)}")
        # An LSTM only sums the two, so it works in place, which spares the processor's cache.
        hidden = given if is_lstm else torch.empty_like(given)
        before, after = given.new_empty(shape), given.new_empty(shape[1:])
        outputs, (written,) = given.new_empty(*shape[:2], size), _arrays(after)
        for number, arrays in enumerate(zip(*_arrays(given, hidden, before), strict=True)):
            kept = torch.mul(memory, keeps[number], out=before[number])
            row = hidden[number]
            torch.addmm(row if bias is None else bias, kept[:, :size], weight.T, out=row)
            step(*arrays, written)
            memory, outputs[number] = after, after[:, :size]
        ctx.is_lstm = is_lstm
        ctx.save_for_backward(given, hidden, before, keeps, weight)
        return outputs, after

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outputs: Tensor, d_last: Tensor) -> tuple[Tensor | None, ...]:
        given, hidden, before, keeps, weight = ctx.saved_tensors
        step_back: Any = cell_steps.lstm_step_back if ctx.is_lstm else cell_steps.gru_step_back
        d_given, d_memory = torch.empty_like(given), torch.empty_like(before[0]).copy_(d_last)
        d_hidden = d_given if ctx.is_lstm else torch.empty_like(given)
        size = weight.shape[1]
        d_output, (carried,) = d_memory[:, :size], _arrays(d_memory)
        by_step = list(zip(*_arrays(given, hidden, before, d_given, d_hidden), strict=True))
        for number in reversed(range(len(given))):
            d_output += d_outputs[number]
            step_back(*by_step[number], carried)
            d_output.addmm_(d_hidden[number], weight)
            d_memory *= keeps[number]
        d_rows = d_hidden.flatten(0, 1)
        d_weight = d_rows.T @ before.flatten(0, 1)[:, :size]
        return None, d_given, d_memory, None, d_weight, None if ctx.is_lstm else d_rows.sum(0)
