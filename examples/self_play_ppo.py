"""PPO on all seats at once, in the style of CleanRL: one file that reads from top to bottom.

    python examples/self_play_ppo.py spooky_stairs
    python examples/self_play_ppo.py casper

One network plays every seat, and learns from each seat's own transitions. Needs the [train] extra.
"""

import argparse
import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_optimizer import SOAP
from torch import nn
from torch.distributions import Categorical

import ghostgames_env as gg
from ghostgames_env.transitions import SeatBatch
from ghostgames_experiments import match

TABLES, STEPS_PER_UPDATE, MINIBATCHES = 512, 16, 4
LEARNING_RATE, CLIP, ENTROPY, VALUE = 1e-2, 0.2, 0.01, 2.0
# Low, since the dice make a game's result far noisier than the critic's next estimate.
GAE_LAMBDA = 0.4
# This network has no memory, so in Spooky Stairs the observation remembers for it.
OPTIONS = {"spooky_stairs": {"recall": "perfect"}, "casper": {}}
BASELINES = {"spooky_stairs": "greedy", "casper": "heuristic"}

parser = argparse.ArgumentParser(description="PPO on all seats at once.")
parser.add_argument("game", choices=OPTIONS)
parser.add_argument("--players", type=int, default=2)
parser.add_argument("--steps", type=int, default=3_000_000, help="decisions, of all seats")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--games", type=int, default=2000, help="in each final match")
args = parser.parse_args()

torch.manual_seed(args.seed)
torch.set_num_threads(1)  # more only slow a network this small down
game = gg.load(args.game, players=args.players, **OPTIONS[args.game])


def network(outputs: int) -> nn.Sequential:
    layers = nn.Linear(game.observation_size, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU()
    return nn.Sequential(*layers, nn.Linear(64, outputs))


actor, critic = network(game.num_actions), network(1)
parameters = [*actor.parameters(), *critic.parameters()]
optimizer = SOAP(parameters, lr=LEARNING_RATE, weight_decay=0, precondition_frequency=20)


def policy(observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> Any:
    logits = actor(torch.from_numpy(observation)).masked_fill(~torch.from_numpy(mask), -1e9)
    return Categorical(logits=logits, validate_args=False)


def value(observation: NDArray[np.float32]) -> torch.Tensor:
    return torch.flatten(critic(torch.from_numpy(observation)))


seats = SeatBatch(game.batch(TABLES, seed=args.seed))
step = seats.reset()
updates = math.ceil(args.steps / (TABLES * STEPS_PER_UPDATE))
for update in range(updates):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1, 1.5 * (1 - update / updates))

    with torch.no_grad():
        # Play. Whatever is given by keyword comes back with that decision's transition.
        for _ in range(STEPS_PER_UPDATE):
            chances = policy(step.observation, step.action_mask)
            actions = chances.sample()
            step = seats.step(actions.numpy(), log_prob=chances.log_prob(actions).numpy())
        rollout = seats.collect()

        # Advantages follow each seat's own decisions. A game that runs out of turns is a draw.
        values = value(rollout.observation).numpy()
        goes_on = ~(rollout.terminated | rollout.truncated)
        errors = rollout.reward + goes_on * value(rollout.next_observation).numpy() - values
        advantages = errors
        for _ in range(STEPS_PER_UPDATE):  # each pass looks one decision further ahead
            ahead = np.where(rollout.next_row >= 0, advantages[rollout.next_row], 0)
            advantages = errors + GAE_LAMBDA * ahead
        returns = values + advantages
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

    # Learn, in one pass over the rollout: new games cost less than a second pass.
    for rows in np.array_split(torch.randperm(len(rollout)).numpy(), MINIBATCHES):
        chances = policy(rollout.observation[rows], rollout.action_mask[rows])
        log_prob = chances.log_prob(torch.from_numpy(rollout.action[rows]))
        ratio = (log_prob - torch.from_numpy(rollout.extras["log_prob"][rows])).exp()
        advantage = torch.from_numpy(advantages[rows])
        gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        error = (value(rollout.observation[rows]) - torch.from_numpy(returns[rows])).square().mean()
        optimizer.zero_grad()
        (VALUE * error - gain - ENTROPY * chances.entropy().mean()).backward()
        nn.utils.clip_grad_norm_(parameters, 0.5)
        optimizer.step()
    if update % 50 == 0:
        print(f"update {update} of {updates}: the critic's loss is {error.item():.4f}")


# Any function of observations and masks is an agent.
@torch.no_grad()
def learner(observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.asarray(policy(observation, mask).sample())


for rival in ("random", BASELINES[args.game]):
    agents: list[Any] = [learner] + [rival] * (game.players - 1)
    result = match(game, agents, games=args.games, seed=args.seed + 2026, luck=False)["agents"][0]
    low, high = result["ci95"]
    print(f"PPO wins {result['win_rate']:.1%} against {rival} ({low:.1%} to {high:.1%})")
