"""What every trainer offers to a training run."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import torch
from pytorch_optimizer import SOAP

from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.training.settings import Settings
from ghostgames_env.engine import Floats, InputError, PlayError

_FALLING_SHARE = 2 / 3
_LAST_RATE = 0.02
# SOAP is Adam in the gradients' principal axes, which cost the square of a layer's width to find.
WIDEST_FOR_SOAP = 2048  # enough for stacked frames
_SOAP = {"weight_decay": 0.0, "precondition_frequency": 20}


class Trainer(ABC):
    """Its randomness comes from the seed that it is built with."""

    steps = 0
    annealing = 1.0  # held for a third of the run, then falling to almost 0
    network: torch.nn.Module
    optimizer: torch.optim.Optimizer

    def __init__(self, settings: Settings) -> None:
        self._full_rate = self.learning_rate = settings.learning_rate

    def iterate(self, total_steps: int) -> dict[str, float]:
        """Play one rollout and learn from it. Returns figures to log."""
        share = (1 - self.steps / total_steps) / _FALLING_SHARE
        self.annealing = min(max(share, _LAST_RATE), 1)
        self.learning_rate = self._full_rate * self.annealing
        try:
            return self._iterate() | {"train/learning_rate": self.learning_rate}
        finally:
            if self.has_diverged():
                raise PlayError("training diverged; start again with a lower learning_rate")

    @abstractmethod
    def _iterate(self) -> dict[str, float]: ...

    @abstractmethod
    def checkpoint(self) -> Checkpoint:
        """A copy of the agent as it is now."""

    def has_diverged(self) -> bool:
        return not all(weights.isfinite().all() for weights in self.network.parameters())

    def state(self) -> dict[str, Any]:
        """All that it needs to go on, as tensors in plain data. Games in play are left out."""
        optimizer = self.optimizer.state_dict()
        return {
            "steps": self.steps,
            "network": dict(self.network.state_dict()),
            "optimizer_groups": optimizer["param_groups"],
            "optimizer_state": list(optimizer["state"].items()),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.steps = state["steps"]
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(
            {"param_groups": state["optimizer_groups"], "state": dict(state["optimizer_state"])}
        )


def optimizer_of(
    settings: Settings, widest: int = WIDEST_FOR_SOAP
) -> tuple[type[torch.optim.Optimizer], dict[str, Any]]:
    """`widest`: the widest side of a layer that SOAP finds axes for."""
    if settings.optimizer == "soap":
        return SOAP, _SOAP | {"max_precondition_dim": widest}
    return torch.optim.Adam, {"eps": 1e-5}


def copy_of(weights: torch.Tensor) -> Floats:
    return weights.detach().cpu().numpy().copy()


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
        raise InputError(f"SOAP cannot run on {name!r}; set optimizer to 'adam'") from error
    return torch.device(name)
