"""A checkpoint is NAME.json beside NAME.safetensors. Loading one runs no pickle."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ghostgames_agents.network import Layer, NetworkAgent
from ghostgames_env import Game
from ghostgames_env.core import checks
from ghostgames_env.core.errors import InputError
from ghostgames_env.core.files import write_atomically, write_json
from ghostgames_env.core.options import RECALLS

FORMAT = 1
NAME_IN_FOLDER = "agent.json"
MAX_FILE_BYTES = 1_000_000_000
_NETWORK = "dense-tanh"
_KEYS = ("format", "game", "recall", "observation_layout", "network", "weights_sha256")


def save_checkpoint(agent: NetworkAgent, folder: Path, steps: int) -> None:
    tensors = {
        f"{index}.{part}": values
        for index, layer in enumerate(agent.layers)
        for part, values in layer._asdict().items()
    }
    weights = save(tensors)
    path = folder / NAME_IN_FOLDER
    # The description goes last: a checkpoint exists once both files do.
    write_atomically(path.with_suffix(".safetensors"), weights)
    description = {
        "format": FORMAT,
        "game": agent.game.id,
        "options": agent.game.options,
        "recall": agent.recall,
        "steps": steps,
        "observation_layout": _layout_of(agent.game),
        "network": _NETWORK,
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
    }
    write_json(path, description)


def load_checkpoint(game: Game, location: str) -> NetworkAgent:
    """From a training folder, or from either file of a checkpoint."""
    path = Path(location)
    try:
        if path.is_dir():
            path /= NAME_IN_FOLDER
        elif path.suffix not in (".json", ".safetensors"):
            raise InputError("give a training folder, or a checkpoint's .json or .safetensors file")
        description = _description(_read(path.with_suffix(".json")), game)
        weights = _read(path.with_suffix(".safetensors"))
        if hashlib.sha256(weights).hexdigest() != description["weights_sha256"]:
            raise InputError("its weights are damaged, or belong to another checkpoint")
        return NetworkAgent(game, _layers(load(weights), game), description["recall"])
    except (InputError, OSError, SafetensorError) as error:
        raise InputError(f"cannot load the checkpoint {location!r}: {error}") from error


def _layout_of(game: Game) -> dict[str, list[int]]:
    return {name: [block.start, block.stop] for name, block in game.observation_layout.items()}


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"it has no {path.name}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    return path.read_bytes()


def _description(data: bytes, game: Game) -> Mapping[str, Any]:
    try:
        description = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"its JSON is damaged ({error})") from error
    version = description.get("format") if isinstance(description, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"its format is {version}, but this ghostgames reads {FORMAT}: upgrade")
    missing = [key for key in _KEYS if version != FORMAT or key not in description]
    if missing:
        raise InputError(f"its JSON is not a checkpoint's: it has no valid {missing[0]!r}")
    if description["game"] != game.id:
        raise InputError(f"it plays {checks.shown(description['game'])}, not {game.id!r}")
    if description["observation_layout"] != _layout_of(game):
        raise InputError(f"its observation layout is not that of {game.id}")
    checks.choice("its network", description["network"], [_NETWORK])
    if description["recall"] is not None:
        checks.choice("its recall", description["recall"], RECALLS)
    return dict(description)


def _layers(tensors: Mapping[str, Any], game: Game) -> list[Layer]:
    names = [[f"{index}.{part}" for part in Layer._fields] for index in range(len(tensors) // 2)]
    checks.mapping("its weights", tensors, [name for pair in names for name in pair])
    layers = [Layer(*(tensors[name].astype(np.float32) for name in pair)) for pair in names]
    width = game.observation_size
    for index, (weight, bias) in enumerate(layers):
        if weight.shape != (*bias.shape, width) or bias.ndim != 1:
            raise InputError(f"layer {index} has shape {weight.shape}, but gets {width} inputs")
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise InputError(f"layer {index} has weights that are not finite")
        width = len(bias)
    if width != game.num_actions:
        raise InputError(f"its network has {width} outputs, not {game.num_actions}")
    return layers
