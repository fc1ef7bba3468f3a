"""Tensors within plain data, as one safetensors file, so that resuming runs no pickle either."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ghostgames_agents.networks.cell_check import as_real
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import write_atomically

FORMAT = 1
_TENSOR, _COMPLEX = "__tensor__", "__complex__"


def write_state(path: Path, state: Mapping[str, Any]) -> None:
    tensors: dict[str, torch.Tensor] = {}

    def set_aside(tensor: torch.Tensor) -> dict[str, str]:
        name = str(len(tensors))
        tensors[name] = as_real(tensor).detach().cpu().clone(memory_format=torch.contiguous_format)
        return {_COMPLEX if tensor.is_complex() else _TENSOR: name}

    outline = json.dumps(state, default=set_aside)
    metadata = {"format": str(FORMAT), "state": outline, "sha256": _digest(outline, tensors)}
    write_atomically(path, save(tensors, metadata))


def read_state(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path.name} is damaged ({error})") from error
    if metadata.get("format", str(FORMAT)) != str(FORMAT):
        raise InputError(
            f"{path.name} has format {metadata['format']}, but this ghostgames reads {FORMAT}"
        )
    outline = metadata.get("state", "")
    if metadata.get("sha256") != _digest(outline, tensors):
        raise InputError(f"{path.name} is damaged (its checksum is wrong)")

    def put_back(item: dict[str, Any]) -> Any:
        if _COMPLEX in item:
            return torch.view_as_complex(tensors[item[_COMPLEX]])
        return tensors.get(item.get(_TENSOR, ""), item)

    return dict(json.loads(outline, object_hook=put_back))


def _digest(outline: str, tensors: Mapping[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(outline.encode())
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()
