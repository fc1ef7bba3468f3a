"""One step of torch's GRU and LSTM cells, and its gradient, each as one compiled pass.

Rows are sequences. `given` and `hidden` are the cell's two linear layers, on its input and on its
last output, with the gates side by side. `d_x` is the gradient of the loss by `x`.
"""

import numpy as np
from numpy.polynomial import Polynomial

from ghostgames_env.simulation.jit.compiler import as_index, inlined, kernel
from ghostgames_env.utils.types import Floats

_ONE, _HALF = np.float32(1), np.float32(0.5)
# From here on, tanh is 1 in float32.
_SATURATED = np.float32(9)


def _lambert_fraction() -> list[tuple[np.float32, ...]]:
    """tanh(x) / x = 1 / (1 + x² / (3 + x² / (5 + ... / 25))), as two polynomials in x²."""
    above, below = Polynomial([0]), Polynomial([1])
    for odd in range(25, 0, -2):
        above, below = below, odd * below + Polynomial([0, 1]) * above
    return [tuple((side.coef / below.coef[0]).astype(np.float32)) for side in (above, below)]


_ABOVE, _BELOW = _lambert_fraction()


@inlined
def _polynomial(coefficients: tuple[np.float32, ...], x: np.float32) -> np.float32:
    """Written out, since a loop here would keep the loop around it from being vectorised."""
    a, b, c, d, e, f, g = coefficients
    return a + x * (b + x * (c + x * (d + x * (e + x * (f + x * g)))))


@inlined
def _within(bound: np.float32, x: np.float32) -> np.float32:
    """Unlike min and max, it keeps a NaN."""
    return bound if x > bound else -bound if x < -bound else x


@inlined
def _tanh(x: np.float32) -> np.float32:
    """Plain arithmetic, which the compiler does for many units at once."""
    x = _within(_SATURATED, x)
    return _within(_ONE, x * _polynomial(_ABOVE, x * x) / _polynomial(_BELOW, x * x))


@inlined
def _sigmoid(x: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * x)


@inlined
def _places(unit: int, size: int) -> tuple[int, int, int, int]:
    return unit, size + unit, 2 * size + unit, 3 * size + unit


@inlined
def _gru_gates(given: Floats, hidden: Floats, unit: int, size: int) -> tuple[np.float32, ...]:
    r, z, n, _ = _places(unit, size)
    reset, update = _sigmoid(given[r] + hidden[r]), _sigmoid(given[z] + hidden[z])
    return reset, update, _tanh(given[n] + reset * hidden[n])


@kernel
def gru_step(given: Floats, hidden: Floats, before: Floats, after: Floats) -> None:
    size = as_index(before.shape[1])
    for row in range(len(before)):
        for unit in range(size):
            _, update, candidate = _gru_gates(given[row], hidden[row], unit, size)
            after[row, unit] = candidate + update * (before[row, unit] - candidate)


@kernel
def gru_step_back(
    given: Floats,
    hidden: Floats,
    before: Floats,
    d_given: Floats,
    d_hidden: Floats,
    d_memory: Floats,
) -> None:
    """Takes `d_memory` from after the step to before it, apart from the way through `hidden`."""
    size = as_index(before.shape[1])
    for row in range(len(before)):
        for unit in range(size):
            r, z, n, _ = _places(unit, size)
            reset, update, candidate = _gru_gates(given[row], hidden[row], unit, size)
            d_after = d_memory[row, unit]
            d_candidate = d_after * (_ONE - update) * (_ONE - candidate * candidate)
            d_reset = d_candidate * hidden[row, n] * reset * (_ONE - reset)
            d_update = d_after * (before[row, unit] - candidate) * update * (_ONE - update)
            d_given[row, r] = d_hidden[row, r] = d_reset
            d_given[row, z] = d_hidden[row, z] = d_update
            d_given[row, n], d_hidden[row, n] = d_candidate, d_candidate * reset
            d_memory[row, unit] = d_after * update


@kernel
def lstm_step(_: Floats, gates: Floats, before: Floats, after: Floats) -> None:
    """A memory is the output, then the cell state. `gates` holds the two layers' sum at first."""
    size = as_index(before.shape[1] // 2)
    for row in range(len(before)):
        for unit in range(2 * size):
            gates[row, unit] = _sigmoid(gates[row, unit])
        for unit in range(size):
            g, o = 2 * size + unit, 3 * size + unit
            gates[row, g], gates[row, o] = _tanh(gates[row, g]), _sigmoid(gates[row, o])
        for unit in range(size):
            write, keep, candidate, read = _lstm_gates(gates[row], unit, size)
            state = keep * before[row, size + unit] + write * candidate
            after[row, unit], after[row, size + unit] = read * _tanh(state), state


@inlined
def _lstm_gates(gates: Floats, unit: int, size: int) -> tuple[np.float32, ...]:
    i, f, g, o = _places(unit, size)
    return gates[i], gates[f], gates[g], gates[o]


@kernel
def lstm_step_back(
    given: Floats,
    gates: Floats,
    before: Floats,
    d_given: Floats,
    d_hidden: Floats,
    d_memory: Floats,
) -> None:
    """As `gru_step_back`. The two layers are summed, so `d_hidden` must be `d_given` itself."""
    size = as_index(before.shape[1] // 2)
    for row in range(len(before)):
        # In two loops, since the compiler vectorises none that writes to many places.
        for unit in range(size):
            write, keep, candidate, read = _lstm_gates(gates[row], unit, size)
            squashed = _tanh(keep * before[row, size + unit] + write * candidate)
            d_output = d_memory[row, unit]
            d_memory[row, size + unit] += d_output * read * (_ONE - squashed * squashed)
            d_given[row, 3 * size + unit] = d_output * squashed * read * (_ONE - read)
        for unit in range(size):
            i, f, g, _ = _places(unit, size)
            write, keep, candidate, _ = _lstm_gates(gates[row], unit, size)
            d_state = d_memory[row, size + unit]
            d_given[row, i] = d_state * candidate * write * (_ONE - write)
            d_given[row, f] = d_state * before[row, size + unit] * keep * (_ONE - keep)
            d_given[row, g] = d_state * write * (_ONE - candidate * candidate)
            d_memory[row, unit], d_memory[row, size + unit] = 0, d_state * keep
