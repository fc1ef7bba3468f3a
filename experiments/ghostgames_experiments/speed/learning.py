"""The speed of training with Stable-Baselines3, on one thread."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import MlpExtractor
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from ghostgames_agents.sb3 import MaskableRecurrentPolicy, MaskableRecurrentPPO
from ghostgames_env import Game
from ghostgames_env.sb3 import make_vec_env
from ghostgames_experiments.speed.timing import Work, timed

_TABLES, _ROLLOUT = 256, 16_384
# MaskableRecurrentPPO's defaults.
_RECURRENT: dict[str, Any] = {"n_steps": 32, "batch_size": 2048, "n_epochs": 2}
_MEMORY, _HEAD = 96, [64]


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


class _PeersNetwork(MaskableRecurrentPolicy):
    """The heads read the memory alone, as RecurrentPPO's do, and not the observation too."""

    def _build_mlp_extractor(self) -> None:
        super()._build_mlp_extractor()
        self.mlp_extractor = MlpExtractor(_MEMORY, _HEAD, self.activation_fn, self.device)

    def _latent(self, encoded: torch.Tensor, remembered: torch.Tensor) -> torch.Tensor:
        return remembered


def own_recurrent(game: Game) -> Work:
    network = {"cell": "lstm", "memory_size": _MEMORY, "encoder": [], "trunk": []}
    env = make_vec_env(game, _TABLES)
    learn = _rollouts(MaskableRecurrentPPO, _PeersNetwork, env, policy_kwargs=network, **_RECURRENT)
    return Work(game.name, "masked recurrent PPO", 1, game.observation_size, timed(learn))


def peer_recurrent(game: Game) -> Work:
    shared = {"lstm_hidden_size": _MEMORY, "shared_lstm": True, "enable_critic_lstm": False}
    network = shared | {"net_arch": _HEAD, "activation_fn": torch.nn.ReLU}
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
