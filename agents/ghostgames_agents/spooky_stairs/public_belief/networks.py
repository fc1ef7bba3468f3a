"""The policy and value networks. The same code runs on NumPy's arrays and on torch's tensors.

Each has a *trunk*, which reads the onlooker's view once, and small *heads*, which read each type.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ghostgames_agents.networks.inference import Weights, require_shapes
from ghostgames_agents.spooky_stairs.public_belief.features import PUBLIC_FEATURES, TYPE_FEATURES
from ghostgames_env.games.spooky_stairs.board import ACTIONS, GHOST

Array: TypeAlias = Any


class _Head(NamedTuple):
    widths: tuple[int, ...]  # its own, then that of each block
    outputs: int


_TRUNK_INPUTS = {"policy": PUBLIC_FEATURES + GHOST, "value": PUBLIC_FEATURES}
_HEADS = {
    "logits": _Head((64, 64, 64), ACTIONS),
    "waiters": _Head((32, 32), 1),
    "movers": _Head((32, 32), 1),
}


def shapes_for(hidden: Sequence[int]) -> dict[str, tuple[int, int]]:
    """Inputs and outputs of each matrix. `hidden`: a trunk's width, then that of each block."""
    shapes: dict[str, tuple[int, int]] = {}
    for name, inputs in _TRUNK_INPUTS.items():
        shapes |= _shapes_of_stack(name, inputs, hidden)
    for name, (widths, outputs) in _HEADS.items():
        shapes |= _shapes_of_stack(name, TYPE_FEATURES, widths)
        shapes |= {f"{name}.{part}": (hidden[0], widths[0]) for part in ("gain", "shift")}
        shapes[f"{name}.output"] = widths[0], outputs
    return shapes


def _shapes_of_stack(name: str, inputs: int, widths: Sequence[int]) -> dict[str, tuple[int, int]]:
    width, *blocks = widths
    shapes = {f"{name}.input": (inputs, width)}
    for index, inner in enumerate(blocks):
        shapes |= {f"{name}.{part}.{index}": (width, inner) for part in ("gate", "up")}
        shapes[f"{name}.down.{index}"] = inner, width
    return shapes


class Networks(NamedTuple):
    """They have no biases: each input holds chances that add up to 1, which serve as one."""

    weights: Mapping[str, Array]

    def trunk(self, name: str, public: Array) -> Array:
        return self._blocks(name, public @ self.weights[f"{name}.input"])

    def head(self, name: str, trunk: Array, types: Array) -> Array:
        """(beliefs, types, outputs). The trunk scales and shifts what it reads of each type."""
        gain, shift, first, last = (
            self.weights[f"{name}.{part}"] for part in ("gain", "shift", "input", "output")
        )
        rows, width = types.shape[:2], first.shape[1]
        read = (types.reshape(-1, TYPE_FEATURES) @ first).reshape(*rows, width)
        read = read * (1 + trunk @ gain)[:, None]
        read += (trunk @ shift)[:, None]
        return (self._blocks(name, read.reshape(-1, width)) @ last).reshape(*rows, last.shape[1])

    def values(self, side: str, trunk: Array, types: Array) -> Array:
        """Expected returns of the "waiters" or the "movers", by belief and type."""
        return self.head(side, trunk, types)[:, :, 0].clip(-1, 1)

    def _blocks(self, name: str, values: Array) -> Array:
        """Residual blocks of gated linear units."""
        index = 0
        while f"{name}.gate.{index}" in self.weights:
            gate, up, down = (self.weights[f"{name}.{p}.{index}"] for p in ("gate", "up", "down"))
            gates = values @ gate
            values = values + (gates / (1 + abs(gates)) * (values @ up)) @ down
            index += 1
        return values


def hidden_of(weights: Weights) -> tuple[int, ...]:
    """The setting that they were trained with."""
    names = ["value.input", *sorted(name for name in weights if name.startswith("value.gate."))]
    return tuple(np.atleast_1d(weights.get(name, 0)).shape[-1] for name in names)


def checked_networks(weights: Weights) -> Networks:
    require_shapes(weights, shapes_for(hidden_of(weights)))
    return Networks({name: array.astype(np.float32) for name, array in weights.items()})
