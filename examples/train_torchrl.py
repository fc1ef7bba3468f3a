"""TorchRL's PPO with masks, on the vector environment: one learner against random opponents."""

from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import ghostgames_env as gg
from ghostgames_experiments import match

GAME = gg.load("spooky_stairs", players=2, steps=9, recall="perfect")
TABLES, STEPS_PER_ROUND, MINIBATCH, EPOCHS = 128, 4096, 512, 4


class WithoutEpisodes(gymnasium.vector.VectorWrapper):
    """Before Gymnasium 1.4 our infos hold a nested "episode", which TorchRL's specs cannot."""

    autoreset_mode = gymnasium.vector.AutoresetMode.SAME_STEP

    def step(self, actions: Any) -> Any:
        *outcome, infos = self.env.step(actions)
        return *outcome, {key: x for key, x in infos.items() if not key.endswith("episode")}


class MaskedWrapper(GymWrapper):  # type: ignore[misc]
    """TorchRL plays at random to find and check an environment's specs: keep that play legal."""

    def rand_action(self, tensordict: Any = None) -> Any:
        tensordict = TensorDict(batch_size=self.batch_size) if tensordict is None else tensordict
        legal = torch.tensor(self._env.unwrapped.action_masks(), dtype=torch.float32)
        return tensordict.set("action", torch.multinomial(legal, 1).squeeze(-1))


def make_env(game: gg.Game, tables: int) -> Any:
    name = f"ghostgames/{game.name.title().replace('_', '')}-v0"
    envs = gymnasium.make_vec(name, tables, on_illegal="raise", **game.options)
    return MaskedWrapper(WithoutEpisodes(envs), categorical_action_encoding=True)


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 128), nn.Tanh(), nn.Linear(128, outputs))


def train(game: gg.Game, rounds: int = 30, seed: int = 0) -> nn.Module:
    """Returns the network that gives an observation's logits."""
    torch.manual_seed(seed)
    env = make_env(game, TABLES)
    env.set_seed(seed)
    logits = network(game.observation_size, game.num_actions)
    actor = ProbabilisticActor(
        TensorDictModule(
            lambda observation, mask: (logits(observation), mask.bool()),  # the info's is int8
            in_keys=["observation", "action_mask"],
            out_keys=["logits", "mask"],
        ),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(network(game.observation_size, 1))
    advantages = GAE(gamma=1.0, lmbda=0.9, value_network=critic, average_gae=True)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.02, functional=False)
    optimizer = torch.optim.Adam([*logits.parameters(), *critic.parameters()], lr=3e-3)

    collector = Collector(
        env,
        actor,
        frames_per_batch=STEPS_PER_ROUND,
        total_frames=rounds * STEPS_PER_ROUND,
        auto_register_policy_transforms=False,
    )
    for rollout in collector:
        with torch.no_grad():
            steps = advantages(rollout).reshape(-1)
        for _ in range(EPOCHS):
            for rows in torch.randperm(STEPS_PER_ROUND).view(-1, MINIBATCH):
                losses = ppo(steps[rows])
                loss = losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
    return logits


def against_random(logits: nn.Module) -> dict[str, Any]:
    @torch.no_grad()
    def best(observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.int64]:
        scores = torch.where(torch.tensor(mask), logits(torch.tensor(observation)), -torch.inf)
        return scores.argmax(-1).numpy()

    return dict(match(GAME, [best, "random"], games=4000, seed=2026)["agents"][0])


if __name__ == "__main__":
    result = against_random(train(GAME))
    print(
        "Wins {:.1%} against random ({:.1%} to {:.1%})".format(result["win_rate"], *result["ci95"])
    )
