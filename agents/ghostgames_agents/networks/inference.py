"""Trained policies that run with NumPy alone. Weights are laid out as torch has them."""

from collections.abc import Iterable, Mapping
from itertools import count, takewhile
from typing import TypeAlias

import numpy as np

from ghostgames_env.engine import Floats, InputError

Weights: TypeAlias = Mapping[str, Floats]
Shapes: TypeAlias = Mapping[str, tuple[int, ...]]

DENSE = "dense"
_GATES = {"gru": 3, "lstm": 4}
CELLS = tuple(_GATES)
KINDS = (DENSE, *CELLS)


class Network:
    """`encoder` layers; unless dense, a `cell` and then `trunk` layers on both; and `actions`."""

    def __init__(self, kind: str, weights: Weights, inputs: int, outputs: int) -> None:
        self._kind, self._weights = kind, weights
        self._encoder = _layer_names(weights, "encoder")
        self._trunk = [] if kind == DENSE else _layer_names(weights, "trunk")
        self._size = 0 if kind == DENSE else _length(weights, "cell.hidden.bias") // _GATES[kind]
        self.memory_width = self._size * (2 if kind == "lstm" else 1)
        require_shapes(weights, self._shapes(inputs, outputs))

    def _shapes(self, width: int, outputs: int) -> Shapes:
        layers: dict[str, tuple[int, int]] = {}

        def chain(names: Iterable[str], width: int) -> int:
            for name in names:
                layers[name] = _length(self._weights, f"{name}.bias"), width
                width = layers[name][0]
            return width

        width = chain(self._encoder, width)
        if self._kind != DENSE:
            layers["cell.input"] = _GATES[self._kind] * self._size, width
            layers["cell.hidden"] = _GATES[self._kind] * self._size, self._size
        layers["actions"] = outputs, chain(self._trunk, width + self._size)
        return {
            f"{name}.{part}": shape[:axes]
            for name, shape in layers.items()
            for part, axes in (("weight", 2), ("bias", 1))
        }

    def __call__(self, observation: Floats, memory: Floats) -> tuple[Floats, Floats]:
        values = self._rectified(self._encoder, observation)
        if self._kind != DENSE:
            memory = (self._gru if self._kind == "gru" else self._lstm)(values, memory)
            values = self._rectified(self._trunk, np.hstack([values, memory[:, : self._size]]))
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


def require_shapes(weights: Weights, shapes: Shapes) -> None:
    for name in weights.keys() - shapes.keys():
        raise InputError(f"its network has no place for the weights {name!r}")
    for name, shape in shapes.items():
        _length(weights, name)
        if weights[name].shape != shape:
            raise InputError(f"its weights {name!r} have shape {weights[name].shape}, not {shape}")
        if not np.isfinite(weights[name]).all():
            raise InputError(f"its weights {name!r} are not finite")
