"""Recurrent PPO: `recurrent` learns in one seat, and `mmd` in every seat.

`mmd` is magnetic mirror descent (Sokota et al., 2023). It pulls the policy towards uniform play,
by a large entropy bonus, and towards the policy that played the rollout. Without these pulls,
self-play circles an equilibrium for ever.
"""

from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from threading import Lock
from typing import Any

import torch
from torch import Tensor

from ghostgames_agents.networks.actor_critic import ActorCritic, Shape
from ghostgames_agents.networks.cell_check import weights_of
from ghostgames_agents.networks.cell_names import MEMORYLESS, SHIPPED, cell_name
from ghostgames_agents.networks.checkpoint import MAX_WIDTH, Checkpoint
from ghostgames_agents.networks.inference import DENSE, IN_CELL, NUMPY_CELLS
from ghostgames_agents.training.algorithms import register_algorithm
from ghostgames_agents.training.loop import Task
from ghostgames_agents.training.opponent_pool import PolicyTrainer
from ghostgames_agents.training.optimizers import require_room
from ghostgames_agents.training.ppo_loss import label_loss, normalised, ppo_terms, weighted_sum
from ghostgames_agents.training.rollout import Decisions, Rollout
from ghostgames_agents.training.settings import (
    PolicySettings,
    PoolSettings,
    count,
    optional,
    setting,
    weight,
    widths,
)
from ghostgames_agents.training.shard import Shard
from ghostgames_env import Game
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.views import hides_own_actions
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Ints

_LEAST_SHARD = 64  # with fewer tables, a thread costs more than it saves
# A checkpoint's names for the weights of torch's GRU and LSTM.
_IN_NUMPY = {"weight_ih": "input.weight", "weight_hh": "hidden.weight"}
_IN_NUMPY |= {"bias_ih": "input.bias", "bias_hh": "hidden.bias"}


@dataclass(frozen=True)
class PPOSettings(PolicySettings):
    plays_on_a_gpu = True

    hidden: tuple[int, ...] = (128,)
    cell: str = setting(
        "gru",
        cell_name,
        "'gru', 'lstm', 'mingru', 'complex', 'delta', 'transformer', 'memoryless' or your own "
        "'module:Class'",
    )
    memory_size: int = setting(64, partial(count, high=MAX_WIDTH), "the cell's units")
    trunk: tuple[int, ...] = setting((128, 64), widths, "widths of the dense layers after it")
    last_ent_coef: float | None = setting(
        None, optional(weight), "what ent_coef moves to as the learning rate falls"
    )
    kl_coef: float = setting(0.0, weight, "the pull towards the policy of the last rollout")
    aux_coef: float = setting(0.0, weight, "the weight of the loss for predicting the labels")
    teacher: str | None = setting(None, optional(checks.text), "an agent that it also imitates")
    teacher_coef: float = setting(0.1, weight, "the weight of the loss for that")

    def require_fit(self, game: Game) -> None:
        if self.aux_coef and not simulator_of(game).ruleset.labels:
            raise InputError(f"{game.id} has no labels for an auxiliary loss; drop aux_coef")
        if self.aux_coef and self.cell == MEMORYLESS:
            raise InputError("aux_coef trains the memory, which the cell 'memoryless' lacks")
        if self.teacher is None and self.teacher_coef != PPOSettings.teacher_coef:
            raise InputError("teacher_coef needs a teacher")


@dataclass(frozen=True)
class RecurrentSettings(PPOSettings, PoolSettings):
    hidden: tuple[int, ...] = (128,)


@dataclass(frozen=True)
class MMDSettings(PPOSettings):
    plays_itself = True

    gae_lambda: float = 0.8
    ent_coef: float = 0.2
    last_ent_coef: float | None = 0.2
    kl_coef: float = 1.0


class PPOTrainer(PolicyTrainer[PPOSettings]):
    """An example is a sequence: one memory's decisions in the rollout."""

    network: ActorCritic
    network_class: type[ActorCritic] = ActorCritic
    max_gradient_norm = 0.5

    def __init__(self, task: Task[PPOSettings]) -> None:
        super().__init__(task)
        game, settings = self.game, self.settings
        inputs = settings.frames * game.observation_size
        body = settings.hidden, settings.cell, settings.memory_size, settings.trunk
        knows_last_action = hides_own_actions(game.options) and settings.cell != MEMORYLESS
        shape = Shape(inputs, *body, game.num_actions * knows_last_action)
        require_room(shape.layers(), settings, getattr(settings, "pool_size", 0) * task.self_play)
        label_shape = simulator_of(game).ruleset.label_shape if task.has_labels else None
        self.network = self.network_class(shape, game.num_actions, label_shape).to(task.device)
        # A user's cell may draw numbers or keep statistics, which threads would put out of order.
        if settings.cell in SHIPPED and torch.device(task.device).type == "cpu":
            self.shards = max(min(task.threads, settings.tables // _LEAST_SHARD), 1)
        seats = game.players if settings.plays_itself else 1
        ends, lock = [settings.tables * n // self.shards for n in range(self.shards + 1)], Lock()
        shards = [
            Shard(task, slice(*tables), derive_seed(task.seed, number), lock)
            for number, tables in enumerate(pairwise(ends))
        ]
        self.rollout = Rollout(shards, seats, self.network, settings)
        self.examples_per_batch = -(-settings.batch_size // settings.n_steps)

    def set_opponents(self, opponents: list[AgentLike]) -> None:
        for shard in self.rollout.shards:
            shard.learner.set_opponents(opponents)

    def collect(self) -> int:
        rollout = self.rollout
        rollout.collect(self.side_by_side)
        self.steps += self.settings.tables * self.settings.n_steps * rollout.seats
        if len(rollout.returns) and not self.settings.plays_itself:
            self.metrics["rollout/mean_return"] = float(rollout.returns.mean())
        self._in_use = rollout.is_example.any(dim=0).nonzero()[:, 0]
        return len(self._in_use)

    def loss(self, examples: Ints) -> dict[str, Tensor]:
        rollout, settings, sequences = self.rollout, self.settings, self._in_use[examples]
        rows, advantages = rollout.rows[:, sequences], rollout.advantages[:, sequences].flatten()
        columns = (each.flatten(0, 1) for each in rollout.decisions)
        made = Decisions(*(each.index_select(0, rows.flatten()) for each in columns))
        inputs = made.observations, made.masks, rollout.first_memory[sequences]
        new, values, remembered, _ = self.network(*inputs, made.starts.view_as(rows), made.actions)
        if rollout.seats > 1:
            kept = rollout.is_example[:, sequences].flatten().nonzero()[:, 0]
            new, values, remembered, advantages, *others = (
                each.index_select(0, kept) for each in (new, values, remembered, advantages, *made)
            )
            made = Decisions(*others)

        probabilities, change = new.softmax(dim=1), new - made.log_probs
        terms = ppo_terms(
            change.gather(1, made.actions[:, None])[:, 0],
            normalised(advantages),
            values - made.values - advantages,
            -(probabilities * new).sum(dim=1),
            settings.clip_range,
        )
        if settings.kl_coef:
            terms["kl_loss"] = (probabilities * change).sum(dim=1).mean()
        if settings.aux_coef:
            terms["aux_loss"] = label_loss(self.network.label_logits(remembered), made.labels)
        if self.task.teacher:
            terms["teacher_loss"] = -new.gather(1, made.advice[:, None]).mean()
        ent_coef = self.annealed(settings.ent_coef, settings.last_ent_coef)
        return terms | {"loss": weighted_sum(terms, vars(settings) | {"ent_coef": ent_coef})}

    def checkpoint(self) -> Checkpoint:
        network, shape = self.network, self.network.shape
        if shape.cell == MEMORYLESS:
            return self._dense_checkpoint()
        cell = {
            IN_CELL + (_IN_NUMPY[name] if shape.cell in NUMPY_CELLS else name): values
            for name, values in weights_of(network.cell).items()
        }
        layers = {"encoder": network.encoder, "trunk": network.trunk, "actions": network.action_net}
        memory = {"memory_size": shape.memory_size, "last_action": shape.last_action > 0}
        return self.checkpoint_of(shape.cell, layers, cell, **memory)

    def _dense_checkpoint(self) -> Checkpoint:
        """Less the weights that read the cell's zeros, so that it plays without torch."""
        network = deepcopy(self.network)
        reader: Any = [*network.trunk, network.action_net][0]
        reader.weight = torch.nn.Parameter(reader.weight[:, : -network.shape.memory_size])
        layers = {"encoder": network.encoder + network.trunk, "actions": network.action_net}
        return self.checkpoint_of(DENSE, layers, {})


register_algorithm("recurrent", RecurrentSettings, PPOTrainer)
register_algorithm("mmd", MMDSettings, PPOTrainer)
