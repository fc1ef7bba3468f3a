"""`ppo`: sb3-contrib's MaskablePPO, which has no memory, and brings its own rollout and loop."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import torch

from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.networks.inference import DENSE
from ghostgames_agents.training.algorithms import register_algorithm
from ghostgames_agents.training.loop import Task
from ghostgames_agents.training.opponent_pool import PolicyTrainer
from ghostgames_agents.training.optimizers import require_room
from ghostgames_agents.training.settings import PoolSettings
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.sb3 import make_vec_env
from ghostgames_env.utils.errors import IllegalActionError, InputError

_PASSED_ON = "n_steps batch_size n_epochs gamma gae_lambda clip_range ent_coef vf_coef"
_RECENT_GAMES = 2000
_LEFT_OUT = ("train/n_updates", "train/clip_range", "train/loss")


@dataclass(frozen=True)
class MaskablePPOSettings(PoolSettings):
    optimizer: str = "soap"
    learning_rate: float = 1e-2

    def __post_init__(self) -> None:
        super().__post_init__()
        # MaskablePPO would divide by the spread of that one step's advantage.
        if self.tables * self.n_steps % self.batch_size == 1:
            raise InputError(f"batch_size={self.batch_size} leaves a last batch of one step")


class MaskablePPOTrainer(PolicyTrainer[MaskablePPOSettings]):
    # A mask is a large negative logit to SB3, and runaway logits can get below it.
    _has_outgrown_the_mask = False

    def __init__(self, task: Task[MaskablePPOSettings]) -> None:
        # Only here, since every run imports this file.
        from sb3_contrib import MaskablePPO
        from stable_baselines3.common.logger import Logger
        from stable_baselines3.common.vec_env import VecFrameStack

        super().__init__(task)
        game, settings = self.game, self.settings
        layers = [*pairwise([settings.frames * game.observation_size, *settings.hidden])]
        require_room(2 * layers, settings, settings.pool_size / 2 * task.self_play)  # and a critic
        opponents = [*task.against] or None
        self._env = env = make_vec_env(
            game, settings.tables, opponents=opponents, on_illegal="raise"
        )
        env.time_limit_is_draw = True  # as a match counts it
        env.seed(task.seed)  # the model's own `seed` would change torch's settings for good
        self.model = MaskablePPO(
            "MlpPolicy",
            VecFrameStack(env, settings.frames) if settings.frames > 1 else env,
            lambda _: self.learning_rate,
            policy_kwargs={"net_arch": list(settings.hidden), "activation_fn": torch.nn.ReLU},
            stats_window_size=_RECENT_GAMES,
            device=task.device,
            **{name: getattr(settings, name) for name in _PASSED_ON.split()},
        )
        self.model.set_logger(Logger(None, []))
        self.network = self.model.policy
        self.model.policy.optimizer = self.optimizer

    def set_opponents(self, opponents: list[AgentLike]) -> None:
        self._env.set_opponents(opponents)

    def learn(self) -> None:
        model = self.model
        try:
            model.learn(1, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        except IllegalActionError:
            self._has_outgrown_the_mask = True
            raise
        self.steps += model.n_steps * model.n_envs
        logged = model.logger.name_to_value
        self.metrics |= {name: float(x) for name, x in logged.items() if name not in _LEFT_OUT}
        if games := model.ep_info_buffer:
            self.metrics["rollout/mean_return"] = fmean(game["r"] for game in games)

    def has_diverged(self) -> bool:
        return self._has_outgrown_the_mask or super().has_diverged()

    def checkpoint(self) -> Checkpoint:
        policy = self.model.policy
        layers = {"encoder": policy.mlp_extractor.policy_net, "actions": policy.action_net}
        return self.checkpoint_of(DENSE, layers, {})


register_algorithm("ppo", MaskablePPOSettings, MaskablePPOTrainer)
