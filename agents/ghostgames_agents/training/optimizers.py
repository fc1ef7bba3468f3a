"""The optimisers, and the devices and the memory that they need."""

from collections.abc import Sequence
from math import prod

import torch
from pytorch_optimizer import SOAP
from torch import nn

from ghostgames_agents.training.muon import Muon
from ghostgames_agents.training.settings import Settings
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

# SOAP is Adam in the gradients' principal axes, which cost the square of a layer's width to find.
WIDEST_FOR_SOAP = 2048  # enough for stacked frames
_HEADS = ("action_net", "value_net", "label_net")
# Saving the state makes a copy of it, and safetensors two more.
_WHILE_SAVING = 4


def new_optimizer(network: nn.Module, kind: str, widest: int) -> torch.optim.Optimizer:
    """`widest`: the widest side of a layer that SOAP finds axes for."""
    weights = list(network.parameters())
    if kind == "adam":
        return torch.optim.Adam(weights, eps=1e-5)
    if kind == "muon":
        hidden = [
            each
            for name, each in network.named_parameters()
            if each.dim() > 1 and not (name.startswith(_HEADS) or each.is_complex())
        ]
        return Muon(hidden, [each for each in weights if id(each) not in map(id, hidden)])
    if any(each.is_complex() for each in weights):
        raise InputError("optimizer 'soap' cannot train complex weights; set it to 'muon'")
    return SOAP(weights, weight_decay=0, precondition_frequency=20, max_precondition_dim=widest)


def require_room(layers: Sequence[tuple[int, int]], settings: Settings, copies: float = 0) -> None:
    """`layers`: each one's inputs and outputs. `copies`: how often a pool holds them all again."""
    weights = sum(map(prod, layers))
    state = int((3 + copies) * weights)  # with the optimiser's two moments
    if settings.optimizer == "soap":
        state += sum(2 * side**2 for layer in layers for side in layer if side <= WIDEST_FOR_SOAP)
    rows = max(min(settings.batch_size, settings.tables * settings.n_steps), settings.tables)
    activations = 2 * rows * sum(outputs for _, outputs in layers)
    floats = weights + max(_WHILE_SAVING * state, state + activations)
    checks.fits_in_ram(f"training a network of {weights:,} weights", 4 * floats)


def usable_device(name: str, settings: Settings) -> torch.device:
    """SB3 would fall back on the CPU in silence."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=name).item()
    except Exception as error:  # each backend has its own way to be missing
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"torch cannot use the device {name!r}: {cause}") from error
    try:
        if settings.optimizer == "soap":
            torch.linalg.qr(torch.linalg.eigh(torch.eye(2, device=name))[1])
    except NotImplementedError as error:
        raise InputError(f"SOAP cannot run on {name!r}; set optimizer to 'muon'") from error
    return torch.device(name)
