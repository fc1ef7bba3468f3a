"""Self-play with RLlib's PPO, through its PettingZoo wrapper: one policy for every seat.

RLlib does no masking by itself, so the module does it. The env runner and the learner are driven
here, in one process. `config.build_algo()` takes the same config, but starts a Ray cluster.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from torch import nn

import ghostgames_env as gg
from ghostgames_experiments import match

GAME = gg.load("spooky_stairs", players=2, steps=9, recall="perfect")
FORBIDDEN = -1e9  # not -inf, which would make the entropy NaN


class MaskedModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    def setup(self) -> None:
        (size,) = self.observation_space["observation"].shape
        self.body = nn.Sequential(nn.Linear(size, 128), nn.Tanh())
        self.actor, self.critic = nn.Linear(128, self.action_space.n), nn.Linear(128, 1)

    def logits(self, observation: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return torch.where(mask.bool(), self.actor(self.body(observation)), FORBIDDEN)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        seen = batch[Columns.OBS]
        return {Columns.ACTION_DIST_INPUTS: self.logits(seen["observation"], seen["action_mask"])}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        return self.critic(self.body(batch[Columns.OBS]["observation"])).squeeze(-1)


def ppo_config(game: gg.Game, seed: int) -> Any:
    module = getattr(gg, game.id.replace("-", "_"))
    register_env(game.id, lambda _: PettingZooEnv(module.env(on_illegal="raise", **game.options)))
    return (
        PPOConfig()
        # RLlib's check plays an action without looking at the mask.
        .environment(game.id, disable_env_checking=True)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
        .training(lr=3e-3, gamma=1.0, lambda_=0.9, entropy_coeff=0.02, use_kl_loss=False)
        .training(train_batch_size_per_learner=2048, minibatch_size=256, num_epochs=4)
        .debugging(seed=seed)
    )


def train(game: gg.Game, rounds: int = 15, seed: int = 0) -> MaskedModule:
    config = ppo_config(game, seed)
    runner = MultiAgentEnvRunner(config)
    learner = config.build_learner(spaces=runner.get_spaces())
    steps = 0
    for _ in range(rounds):
        runner.module.set_state(learner.module.get_state())
        episodes = runner.sample(num_timesteps=config.train_batch_size_per_learner)
        steps += sum(map(len, episodes))
        learner.update(
            episodes=episodes,
            timesteps={"num_env_steps_sampled_lifetime": steps},
            num_epochs=config.num_epochs,
            minibatch_size=config.minibatch_size,
            shuffle_batch_per_epoch=True,
        )
        runner.get_metrics()  # or it keeps every finished episode
    trained: MaskedModule = learner.module["shared"]
    return trained


def against_random(module: MaskedModule) -> dict[str, Any]:
    @torch.no_grad()
    def best(observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.int64]:
        return module.logits(torch.tensor(observation), torch.tensor(mask)).argmax(-1).numpy()

    return dict(match(GAME, [best, "random"], games=4000, seed=2026)["agents"][0])


if __name__ == "__main__":
    result = against_random(train(GAME))
    print(
        "Wins {:.1%} against random ({:.1%} to {:.1%})".format(result["win_rate"], *result["ci95"])
    )
