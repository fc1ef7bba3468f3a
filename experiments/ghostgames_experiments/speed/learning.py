"""The speed of training: of our own core, and of Stable-Baselines3 on our games."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from torch import Tensor, nn

from ghostgames_agents.networks.actor_critic import ActorCritic, Shape
from ghostgames_agents.training.loop import Task
from ghostgames_agents.training.ppo import PPOTrainer, RecurrentSettings
from ghostgames_agents.training.settings import MAX_STEPS
from ghostgames_env import Game
from ghostgames_env.sb3 import make_vec_env
from ghostgames_experiments.speed.timing import Work, timed

_TABLES, _ROLLOUT = RecurrentSettings.tables, 16_384
_RECURRENT: dict[str, Any] = {
    name: getattr(RecurrentSettings, name) for name in ("n_steps", "batch_size", "n_epochs")
}
_MEMORY, _HEAD = 96, 64
_SHARED = 4  # times as many tables and steps in a batch, so that two threads have enough to do


class _Forgiving(VecEnvWrapper):
    """Plays a legal action for an illegal one, so that a learner without masks has whole games."""

    def reset(self) -> Any:
        return self.venv.reset()

    def step_async(self, actions: Any) -> None:
        masks = np.array(self.venv.env_method("action_masks"))
        is_legal = masks[np.arange(len(masks)), actions]
        self.venv.step_async(np.where(is_legal, actions, masks.argmax(axis=1)))

    def step_wait(self) -> Any:
        return self.venv.step_wait()


class _Stopwatch(VecEnvWrapper):
    """Adds up the time spent in the environment: its steps, its opponents and its masks."""

    seconds = 0.0

    def _clocked(self, call: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        start = time.perf_counter()
        result = call(*arguments, **named)
        self.seconds += time.perf_counter() - start
        return result

    def reset(self) -> Any:
        return self._clocked(self.venv.reset)

    def step_wait(self) -> Any:
        return self._clocked(self.venv.step_wait)

    def env_method(self, *arguments: Any, **named: Any) -> Any:
        return self._clocked(self.venv.env_method, *arguments, **named)


def _rollouts(algorithm: Any, policy: object, env: VecEnv, **settings: Any) -> Callable[[], int]:
    torch.set_num_threads(1)
    model = algorithm(policy, env, seed=0, device="cpu", **settings)
    model.set_logger(Logger(None, []))

    def learn() -> int:
        model.learn(1, reset_num_timesteps=False, log_interval=None)
        return int(model.n_steps * env.num_envs)

    return learn


class _PeersNetwork(ActorCritic):
    """Each head has a layer of its own, and reads the memory alone, as RecurrentPPO's do."""

    def __init__(self, shape: Shape, actions: int, label_shape: Any) -> None:
        super().__init__(shape, actions, label_shape)
        for name, outputs in (("action_net", actions), ("value_net", 1)):
            layers = nn.Linear(_MEMORY, _HEAD), nn.ReLU(), nn.Linear(_HEAD, outputs)
            self.add_module(name, nn.Sequential(*layers))

    def _latent(self, encoded: Tensor, remembered: Tensor) -> Tensor:
        return remembered


class _Core(PPOTrainer):
    network_class = _PeersNetwork


def core_trainer(game: Game, threads: int = 1, is_large: bool = False) -> PPOTrainer:
    torch.set_num_threads(1)
    scale = _SHARED if is_large else 1
    sizes: dict[str, Any] = _RECURRENT | {
        "tables": _TABLES * scale,
        "batch_size": _RECURRENT["batch_size"] * scale,
    }
    settings = RecurrentSettings(
        cell="lstm", memory_size=_MEMORY, hidden=(), trunk=(), optimizer="adam", **sizes
    )
    return _Core(Task(game, settings, threads=threads))


def training(trainer: PPOTrainer, where: str = "") -> Work:
    def learn() -> int:
        before = trainer.steps
        trainer.iterate(MAX_STEPS)
        return trainer.steps - before

    game, work = trainer.game, f"recurrent PPO, {trainer.settings.tables:,} tables{where}"
    return Work(game.name, work, trainer.task.threads, game.observation_size, timed(learn))


def own_recurrent(game: Game, threads: int = 1, is_large: bool = False) -> Work:
    return training(core_trainer(game, threads, is_large))


def peer_recurrent(game: Game) -> Work:
    shared = {"lstm_hidden_size": _MEMORY, "shared_lstm": True, "enable_critic_lstm": False}
    network = shared | {"net_arch": [_HEAD], "activation_fn": nn.ReLU}
    env = _Forgiving(make_vec_env(game, _TABLES))
    learn = _rollouts(RecurrentPPO, "MlpLstmPolicy", env, policy_kwargs=network, **_RECURRENT)
    return Work("sb3-contrib RecurrentPPO", "training", 1, game.observation_size, timed(learn))


def environment_shares(game: Game, opponents: str, tables: int, repeats: int) -> list[float]:
    """Of MaskablePPO's wall time, with its default network and epochs."""
    env, shares = _Stopwatch(make_vec_env(game, tables, opponents=opponents)), []
    steps = _ROLLOUT // tables
    burst = timed(_rollouts(MaskablePPO, "MlpPolicy", env, n_steps=steps, batch_size=1024))
    for _ in range(repeats + 1):
        env.seconds = 0
        took = burst()[1]
        shares.append(env.seconds / took)
    return shares[1:]  # the first warmed up
