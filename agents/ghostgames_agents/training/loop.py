"""The one optimiser loop. An algorithm says what it collects, and what its loss is."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.training.optimizers import WIDEST_FOR_SOAP, new_optimizer
from ghostgames_agents.training.settings import Settings
from ghostgames_env import Game
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import PlayError
from ghostgames_env.utils.types import Ints

OwnSettings = TypeVar("OwnSettings", bound=Settings)

_FALLING_SHARE = 2 / 3
_LAST_RATE = 0.02


@dataclass(frozen=True)
class Task(Generic[OwnSettings]):
    """One stage of a run."""

    game: Game
    settings: OwnSettings
    seed: int = 0
    against: Sequence[AgentLike] = ()
    self_play: bool = False
    teacher: AgentLike | None = None
    has_labels: bool = False  # in any stage of the run, since all have the same network
    device: torch.device | str = "cpu"
    threads: int = 1

    def require_room(self, bytes_per_step: int) -> None:
        steps = self.settings.tables * self.settings.n_steps
        checks.fits_in_ram("a rollout of tables times n_steps steps", steps * bytes_per_step)


class Trainer(Generic[OwnSettings]):
    """A subclass sets `network`, and defines `collect`, `loss` and `checkpoint`."""

    network: nn.Module
    max_gradient_norm: float | None = None
    widest_for_soap = WIDEST_FOR_SOAP
    shards = 1  # the threads that call `loss` at once, each on a part of the batch

    def __init__(self, task: Task[OwnSettings]) -> None:
        self.task, self.game, self.settings = task, task.game, task.settings
        self.steps, self.examples_per_batch = 0, task.settings.batch_size
        self.annealing = 1.0  # held for a third of the run, then falling to almost 0
        self.metrics: dict[str, float] = {}  # for the log, beside the terms of the loss
        self.rng = np.random.default_rng([task.seed, 1])
        self._threads = ThreadPoolExecutor(task.threads)
        # Once a block this large is freed, glibc keeps such memory, and no longer maps it afresh
        # for each batch.
        np.empty(31 * 2**20, np.uint8)
        torch.default_generator.manual_seed(task.seed)
        if torch.device(task.device).type == "cuda":
            with torch.cuda.device(task.device):
                torch.cuda.manual_seed(task.seed)

    def collect(self) -> int:
        """Play a rollout, keep it, and add to `steps`. Returns its number of examples."""
        raise NotImplementedError

    def loss(self, examples: Ints) -> dict[str, Tensor]:
        """The "loss" on the examples with these numbers, and any terms to log."""
        raise NotImplementedError

    def checkpoint(self) -> Checkpoint:
        """A copy of the agent as it is now."""
        raise NotImplementedError

    @cached_property
    def optimizer(self) -> torch.optim.Optimizer:
        return new_optimizer(self.network, self.settings.optimizer, self.widest_for_soap)

    @property
    def learning_rate(self) -> float:
        return self.settings.learning_rate * self.annealing

    def annealed(self, first: float, last: float | None) -> float:
        """A value that moves as the learning rate falls."""
        return first if last is None else last + self.annealing * (first - last)

    def tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self.task.device)

    def iterate(self, total_steps: int) -> dict[str, float]:
        """Play one rollout and learn from it. Returns the metrics to log."""
        self.annealing = min(max((1 - self.steps / total_steps) / _FALLING_SHARE, _LAST_RATE), 1)
        self.metrics = {"train/learning_rate": self.learning_rate}
        try:
            self.learn()
        finally:
            if self.has_diverged():
                raise PlayError("training diverged; start again with a lower learning_rate")
        return self.metrics

    def learn(self) -> None:
        self.network.eval()
        with torch.no_grad():
            count, size = self.collect(), self.examples_per_batch
        self.network.train()
        for group in self.optimizer.param_groups:
            group["lr"] = self.learning_rate
        history = []
        for _ in range(self.settings.n_epochs):
            order = self.rng.permutation(count)
            for start in range(0, count, size):
                history += self._descend(order[start : start + size])
        for name in sorted(history[0].keys() - {"loss"}) if history else ():
            mean = torch.stack([terms[name] for terms in history]).mean()
            self.metrics[f"train/{name}"] = mean.item()

    def _descend(self, examples: Ints) -> list[dict[str, Tensor]]:
        """One gradient step. Returns the terms of each shard's loss."""
        weights = [each for each in self.network.parameters() if each.requires_grad]

        def gradient(part: Ints) -> tuple[dict[str, Tensor], tuple[Tensor, ...]]:
            terms = self.loss(part)
            share = terms["loss"] * (len(part) / len(examples))
            found = torch.autograd.grad(share, weights, materialize_grads=True)
            return {name: term.detach() for name, term in terms.items()}, found

        parts = np.array_split(examples, min(self.shards, len(examples)))
        terms, gradients = zip(*self.side_by_side(gradient, parts), strict=True)
        for each, first, *others in zip(weights, *gradients, strict=True):
            each.grad = sum(others, first)
        if self.max_gradient_norm:
            nn.utils.clip_grad_norm_(weights, self.max_gradient_norm)
        self.optimizer.step()
        return list(terms)

    def side_by_side(self, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """A thread for each item. Torch's own threads gain little on matrices as small as ours."""
        others = self._threads.map(work, items[1:])
        return [work(items[0]), *others]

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
        # Of a group's values only these change, and the others' tuples would come back as lists.
        groups = self.optimizer.state_dict()["param_groups"]
        for own, saved in zip(groups, state["optimizer_groups"], strict=True):
            own |= {key: saved[key] for key in ("lr", "step") if key in saved}
        kept = dict(state["optimizer_state"])
        self.optimizer.load_state_dict({"param_groups": groups, "state": kept})
