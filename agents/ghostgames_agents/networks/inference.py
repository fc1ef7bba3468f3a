"""Trained policies in NumPy, with weights as torch lays them out. Only other cells need torch."""

from collections.abc import Callable, Container, Iterable, Mapping
from itertools import count, takewhile
from typing import TypeAlias

import numpy as np

from ghostgames_agents.networks.cell_names import cell_class
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Floats

Weights: TypeAlias = Mapping[str, Floats]
Shapes: TypeAlias = Mapping[str, tuple[int, ...]]

DENSE = "dense"
_GATES = {"gru": 3, "lstm": 4}
NUMPY_CELLS = tuple(_GATES)
IN_CELL = "cell."


class Network:
    """`encoder` layers; unless dense, a `cell` and then `trunk` layers on both; and `actions`.

    memory_size: the cell's outputs. A GRU's or LSTM's weights tell it.
    last_action: whether the memory ends with its last action, one-hot, which the encoder reads.
    """

    def __init__(
        self,
        kind: str,
        weights: Weights,
        inputs: int,
        outputs: int,
        memory_size: int = 0,
        last_action: bool = False,
    ) -> None:
        self._weights, self.last_action = weights, last_action
        self._action_width = outputs * last_action
        self._encoder = _layer_names(weights, "encoder")
        self._trunk = [] if kind == DENSE else _layer_names(weights, "trunk")
        self._cell: Callable[[Floats, Floats], Floats] | None = None
        self._size = self._state_size = 0
        layers: dict[str, tuple[int, int]] = {}

        def chain(names: Iterable[str], width: int) -> int:
            for name in names:
                layers[name] = _length(weights, f"{name}.bias"), width
                width = layers[name][0]
            return width

        width = chain(self._encoder, inputs + self._action_width)
        if kind in _GATES:
            self._size = _length(weights, "cell.hidden.bias") // _GATES[kind]
            self._state_size = self._size * (2 if kind == "lstm" else 1)
            self._cell = self._gru if kind == "gru" else self._lstm
            layers["cell.input"] = _GATES[kind] * self._size, width
            layers["cell.hidden"] = _GATES[kind] * self._size, self._size
        elif kind != DENSE:
            self._use_torch_cell(kind, width, memory_size)
        layers["actions"] = outputs, chain(self._trunk, width + self._size)
        self.memory_width = self._state_size + self._action_width
        shapes = {
            f"{name}.{part}": shape[:axes]
            for name, shape in layers.items()
            for part, axes in (("weight", 2), ("bias", 1))
        }
        require_shapes(self._weights, shapes)

    def _use_torch_cell(self, name: str, input_size: int, hidden_size: int) -> None:
        kind = cell_class(name, "to its path the setting :")
        from ghostgames_agents.networks.cell_check import SavedCell

        own = {key: array for key, array in self._weights.items() if key.startswith(IN_CELL)}
        self._weights = {key: array for key, array in self._weights.items() if key not in own}
        weights = {key.removeprefix(IN_CELL): array for key, array in own.items()}
        self._cell = cell = SavedCell(kind, weights, input_size, hidden_size)
        self._size, self._state_size = hidden_size, cell.state_size

    def __call__(self, observation: Floats, memory: Floats) -> tuple[Floats, Floats]:
        if self.last_action:
            memory, action = np.hsplit(memory, [self._state_size])
            observation = np.hstack([observation, action])
        values = self._rectified(self._encoder, observation)
        if self._cell:
            memory = self._cell(values, memory)
            values = self._rectified(self._trunk, np.hstack([values, memory[:, : self._size]]))
        if self.last_action:
            memory = np.pad(memory, [(0, 0), (0, self._action_width)])
        return self._linear("actions", values), memory

    def _linear(self, name: str, values: Floats) -> Floats:
        outputs: Floats = values @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _rectified(self, names: Iterable[str], values: Floats) -> Floats:
        for name in names:
            values = np.maximum(self._linear(name, values), 0)
        return values

    def _gru(self, values: Floats, memory: Floats) -> Floats:
        new, old = self._linear("cell.input", values), self._linear("cell.hidden", memory)
        size = self._size
        gates = _sigmoid(new[:, : 2 * size] + old[:, : 2 * size])
        candidate = np.tanh(new[:, 2 * size :] + gates[:, :size] * old[:, 2 * size :])
        updated: Floats = candidate + gates[:, size:] * (memory - candidate)
        return updated

    def _lstm(self, values: Floats, memory: Floats) -> Floats:
        output, state = np.hsplit(memory, 2)
        gates = self._linear("cell.input", values) + self._linear("cell.hidden", output)
        write, keep, candidate, read = np.hsplit(gates, 4)
        state = _sigmoid(keep) * state + _sigmoid(write) * np.tanh(candidate)
        return np.hstack([_sigmoid(read) * np.tanh(state), state])


def _sigmoid(values: Floats) -> Floats:
    # Several times quicker than scipy's expit, and as free of overflow.
    squashed: Floats = 0.5 + 0.5 * np.tanh(0.5 * values)
    return squashed


def _layer_names(weights: Weights, part: str) -> list[str]:
    names = (f"{part}.{index}" for index in count())
    return list(takewhile(lambda name: f"{name}.weight" in weights, names))


def _length(weights: Weights, name: str) -> int:
    if name not in weights:
        raise InputError(f"its weights lack {name!r}")
    return weights[name].size


def require_shapes(weights: Weights, shapes: Shapes, may_be_infinite: Container[str] = ()) -> None:
    for name in weights.keys() - shapes.keys():
        raise InputError(f"its network has no place for the weights {name!r}")
    for name, shape in shapes.items():
        _length(weights, name)
        if weights[name].shape != shape:
            raise InputError(f"its weights {name!r} have shape {weights[name].shape}, not {shape}")
        if (
            np.isnan(weights[name]) | np.isinf(weights[name]) & (name not in may_be_infinite)
        ).any():
            raise InputError(f"its weights {name!r} are not finite")
