"""MaskablePPO and its recurrent kin on the batch engine, against fixed agents or past selves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack

from ghostgames_agents.networks.cell_names import cell_class
from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.networks.inference import DENSE, IN_CELL, NUMPY_CELLS
from ghostgames_agents.sb3 import MaskableRecurrentPolicy, MaskableRecurrentPPO
from ghostgames_agents.training.opponent_pool import OpponentPool
from ghostgames_agents.training.settings import MemorySettings, PPOSettings, RecurrentSettings
from ghostgames_agents.training.teacher import TaughtPPO, load_teacher
from ghostgames_agents.training.trainer import Trainer, copy_of, optimizer_of
from ghostgames_env import Game
from ghostgames_env.engine import (
    AgentLike,
    Floats,
    IllegalActionError,
    checks,
    hides_own_actions,
    load_agent,
)
from ghostgames_env.sb3 import make_vec_env

_PASSED_ON = (
    "n_steps",
    "batch_size",
    "n_epochs",
    "gamma",
    "gae_lambda",
    "clip_range",
    "ent_coef",
    "vf_coef",
)
_RECENT_GAMES = 2000
_LEFT_OUT = ("train/n_updates", "train/clip_range", "train/loss")


class PPOTrainer(Trainer):
    # A mask is a large negative logit to SB3, and runaway logits can get below it.
    _has_outgrown_the_mask = False

    def __init__(
        self,
        game: Game,
        settings: PPOSettings,
        seed: int,
        device: torch.device,
        against: Sequence[AgentLike],
        self_play: bool = False,
    ) -> None:
        super().__init__(settings)
        self._game, self._settings = game, settings
        inputs = settings.tables * settings.n_steps * settings.frames * game.observation_size
        checks.fits_in_memory("a rollout of tables times n_steps steps", 3 * 4 * inputs)
        self._env = make_vec_env(
            game, settings.tables, opponents=list(against) or None, on_illegal="raise"
        )
        stacked = VecFrameStack(self._env, settings.frames) if settings.frames > 1 else self._env
        self.model = self._new_model(stacked, seed, device)
        self.model.set_logger(Logger(None, []))
        self.network, self.optimizer = self.model.policy, self.model.policy.optimizer
        self._fixed = [load_agent(agent, game) for agent in against] if self_play else []
        self.pool = OpponentPool(game, settings.pool_size, seed) if self_play else None
        self._pooled_at = -settings.pool_every

    def _new_model(self, env: VecEnv, seed: int, device: torch.device) -> MaskablePPO:
        settings = self._settings
        optimizer, optimizer_arguments = optimizer_of(settings)
        policy = {"optimizer_class": optimizer, "optimizer_kwargs": optimizer_arguments}
        arguments: dict[str, Any] = {name: getattr(settings, name) for name in _PASSED_ON} | {
            "learning_rate": lambda _: self.learning_rate,
            "stats_window_size": _RECENT_GAMES,
            "seed": seed,
            "device": device,
        }
        if isinstance(settings, RecurrentSettings):
            shape = recurrent_shape(self._game, settings)
            arguments |= {"aux_coef": settings.aux_coef, "policy_kwargs": policy | shape}
            if settings.teacher is None:
                return MaskableRecurrentPPO("MlpPolicy", env, **arguments)
            model = TaughtPPO("MlpPolicy", env, **arguments)
            model.teacher = load_teacher(settings.teacher, self._game)
            model.teacher.start(settings.tables, seed)
            model.teacher_coef = settings.teacher_coef
            return model
        dense = {"net_arch": list(settings.hidden), "activation_fn": torch.nn.ReLU}
        return MaskablePPO("MlpPolicy", env, policy_kwargs=policy | dense, **arguments)

    def _iterate(self) -> dict[str, float]:
        model = self.model
        if self.pool and self.steps - self._pooled_at >= self._settings.pool_every:
            self._pooled_at = self.steps
            self._add_to_pool(self.checkpoint())
        try:
            model.learn(1, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        except IllegalActionError:
            self._has_outgrown_the_mask = True
            raise
        self.steps += model.n_steps * model.n_envs
        logged = model.logger.name_to_value
        figures = {name: float(value) for name, value in logged.items() if name not in _LEFT_OUT}
        if games := model.ep_info_buffer:
            figures["rollout/mean_return"] = float(np.mean([game["r"] for game in games]))
        return figures

    def has_diverged(self) -> bool:
        return self._has_outgrown_the_mask or super().has_diverged()

    def _add_to_pool(self, checkpoint: Checkpoint) -> None:
        assert self.pool
        self.pool.add(replace(checkpoint, deterministic=False))
        self._env.set_opponents(self.pool.opponents(self._fixed))

    def checkpoint(self) -> Checkpoint:
        settings = self._settings
        return checkpoint_of(self.model.policy, self._game, settings.frames, settings.deterministic)

    def state(self) -> dict[str, Any]:
        if not self.pool:
            return super().state()
        members = [
            {name: torch.tensor(values) for name, values in checkpoint.weights.items()}
            for checkpoint, _ in self.pool.members
        ]
        pool = {"members": members, "added": self.pool.added, "last_at": self._pooled_at}
        return super().state() | {"pool": pool}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        if self.pool:
            current = self.checkpoint()
            for member in state["pool"]["members"]:
                weights = {name: copy_of(values) for name, values in member.items()}
                self._add_to_pool(replace(current, weights=weights))
            self.pool.added, self._pooled_at = state["pool"]["added"], state["pool"]["last_at"]


def recurrent_shape(game: Game, settings: MemorySettings) -> dict[str, Any]:
    """As arguments of `MaskableRecurrentPolicy`."""
    cell_class(settings.cell, "-s ")  # a stored run's word is not enough to import one
    return {
        "cell": settings.cell,
        "memory_size": settings.memory_size,
        "encoder": settings.hidden,
        "trunk": settings.trunk,
        "last_action": hides_own_actions(game.options),
    }


def checkpoint_of(
    policy: MaskableActorCriticPolicy, game: Game, frames: int, deterministic: bool
) -> Checkpoint:
    head = policy.action_net.state_dict()
    weights = _layer("actions", head["weight"], head["bias"])
    kind, memory = DENSE, dict[str, Any]()
    if isinstance(policy, MaskableRecurrentPolicy):
        kind, cell = policy.cell_kind, policy.cell.state_dict()
        memory = {"memory_size": policy.memory_size, "last_action": policy.last_action}
        weights |= _dense_layers("encoder", policy.encoder) | _dense_layers("trunk", policy.trunk)
        if kind in NUMPY_CELLS:
            weights |= _layer("cell.input", cell["weight_ih"], cell["bias_ih"])
            weights |= _layer("cell.hidden", cell["weight_hh"], cell["bias_hh"])
        else:
            weights |= {IN_CELL + name: copy_of(values) for name, values in cell.items()}
    else:
        weights |= _dense_layers("encoder", policy.mlp_extractor.policy_net)
    return Checkpoint(game, _recall_of(game), kind, weights, frames, deterministic, **memory)


def _layer(name: str, weight: torch.Tensor, bias: torch.Tensor) -> dict[str, Floats]:
    return {f"{name}.weight": copy_of(weight), f"{name}.bias": copy_of(bias)}


def _dense_layers(part: str, modules: torch.nn.Sequential) -> dict[str, Floats]:
    weights: dict[str, Floats] = {}
    for index, layer in enumerate(each for each in modules if isinstance(each, torch.nn.Linear)):
        weights |= _layer(f"{part}.{index}", layer.weight, layer.bias)
    return weights


def _recall_of(game: Game) -> str | None:
    """The view that the learner had; None if that went by seat."""
    recall = game.options.get("recall", "none")
    views = {recall} if isinstance(recall, str) else set(recall)
    return views.pop() if len(views) == 1 else None
