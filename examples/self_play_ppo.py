"""PPO on all seats at once, in the style of CleanRL: one file that reads from top to bottom.

    python examples/self_play_ppo.py spooky_stairs
    python examples/self_play_ppo.py casper --device cuda

One network plays every seat, and learns from each seat's own decisions. Needs the [train] extra.
"""

import argparse
import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_optimizer import SOAP
from torch import Tensor, nn
from torch.distributions import Categorical

import ghostgames_env as gg
from ghostgames_experiments import match

STEPS_PER_UPDATE, MINIBATCHES = 16, 4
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
parser.add_argument("--tables", type=int, default=512, help="a GPU wants thousands")
parser.add_argument("--device", default="cpu", help="cpu or cuda")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--games", type=int, default=2000, help="in each final match")
args = parser.parse_args()

torch.manual_seed(args.seed)
torch.set_num_threads(1)  # more only slow a network this small down
game = gg.load(args.game, players=args.players, **OPTIONS[args.game])


def network(outputs: int) -> nn.Sequential:
    layers = nn.Linear(game.observation_size, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU()
    return nn.Sequential(*layers, nn.Linear(64, outputs)).to(args.device)


actor, critic = network(game.num_actions), network(1)
parameters = [*actor.parameters(), *critic.parameters()]
optimizer = SOAP(parameters, lr=LEARNING_RATE, weight_decay=0, precondition_frequency=20)


def tensor(array: Any) -> Tensor:
    """A step's arrays are NumPy's on the CPU, and already torch's on a GPU. Neither is copied."""
    return torch.as_tensor(array, device=args.device)


def policy(observation: Tensor, mask: Tensor) -> Any:
    return Categorical(logits=actor(observation).masked_fill(~mask, -1e9), validate_args=False)


batch = game.batch(args.tables, seed=args.seed, device=args.device)
step, seats = batch.reset(), tensor(np.arange(game.players))
updates = math.ceil(args.steps / (args.tables * STEPS_PER_UPDATE))
for update in range(updates):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1, 1.5 * (1 - update / updates))

    with torch.no_grad():
        # Play.
        decisions, outcomes = [], []
        for _ in range(STEPS_PER_UPDATE):
            seen, mask, seat = map(tensor, (step.observation, step.action_mask, step.seat))
            chances = policy(seen, mask)
            chosen = chances.sample()
            step = batch.step(chosen)
            decisions.append((seen, mask, chosen, chances.log_prob(chosen), critic(seen)[:, 0]))
            outcomes.append((seat, tensor(step.rewards), tensor(step.terminated | step.truncated)))
        observations, masks, actions, log_probs, values = map(
            torch.stack, zip(*decisions, strict=True)
        )

        # Going back, `ahead` has for each table and seat what its latest decision led to: the
        # value of its own next decision, or its return. That is NaN while it is not yet known.
        returns, is_due = torch.empty_like(values), tensor(step.seat)[:, None] == seats
        ahead = critic(tensor(step.observation)).where(is_due, torch.nan)
        for turn, (seat, rewards, ended) in reversed(list(enumerate(outcomes))):
            ahead = rewards.float().where(ended[:, None], ahead)
            returns[turn] = ahead.gather(1, seat[:, None])[:, 0]
            blend = values[turn] + GAE_LAMBDA * (returns[turn] - values[turn]).nan_to_num()
            ahead.scatter_(1, seat[:, None], blend[:, None])
        known = ~returns.isnan()
        observations, masks, actions, log_probs, values, returns = (
            each[known] for each in (observations, masks, actions, log_probs, values, returns)
        )
        advantages = (returns - values - (returns - values).mean()) / (returns - values).std()

    # Learn, in one pass over the rollout: new games cost less than a second pass.
    for rows in torch.randperm(len(actions), device=args.device).chunk(MINIBATCHES):
        chances, advantage = policy(observations[rows], masks[rows]), advantages[rows]
        ratio = (chances.log_prob(actions[rows]) - log_probs[rows]).exp()
        gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        error = (critic(observations[rows])[:, 0] - returns[rows]).square().mean()
        optimizer.zero_grad()
        (VALUE * error - gain - ENTROPY * chances.entropy().mean()).backward()
        nn.utils.clip_grad_norm_(parameters, 0.5)
        optimizer.step()
    if update % 50 == 0:
        print(f"update {update} of {updates}: the critic's loss is {error.item():.4f}")


# Any function of observations and masks is an agent.
@torch.no_grad()
def learner(observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.asarray(policy(tensor(observation), tensor(mask)).sample().cpu())


for rival in ("random", BASELINES[args.game]):
    agents: list[Any] = [learner] + [rival] * (game.players - 1)
    result = match(game, agents, games=args.games, seed=args.seed + 2026, luck=False)["agents"][0]
    low, high = result["ci95"]
    print(f"PPO wins {result['win_rate']:.1%} against {rival} ({low:.1%} to {high:.1%})")
