"""Self-play with Stable-Baselines3: the learner has one seat, and its own network plays the rest.

    python examples/self_play_sb3.py spooky_stairs
    python examples/self_play_sb3.py casper

Needs the [train] extra.
"""

import argparse
from typing import Any

import torch
from pytorch_optimizer import SOAP
from sb3_contrib import MaskablePPO

import ghostgames_env as gg
from ghostgames_env.sb3 import make_vec_env
from ghostgames_experiments import match

# This network has no memory, so in Spooky Stairs the observation remembers for it.
OPTIONS = {"spooky_stairs": {"recall": "perfect"}, "casper": {}}
BASELINES = {"spooky_stairs": "greedy", "casper": "heuristic"}

parser = argparse.ArgumentParser(description="Self-play with Stable-Baselines3.")
parser.add_argument("game", choices=OPTIONS)
parser.add_argument("--players", type=int, default=2)
parser.add_argument("--steps", type=int, default=1_000_000, help="the learner's decisions")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--games", type=int, default=2000, help="in each final match")
args = parser.parse_args()

torch.set_num_threads(1)  # more only slow a network this small down
game = gg.load(args.game, players=args.players, **OPTIONS[args.game])
env = make_vec_env(game, n_envs=512)
model = MaskablePPO(
    "MlpPolicy",
    env,
    n_steps=16,
    batch_size=2048,
    n_epochs=1,  # new games cost less than a second pass
    learning_rate=lambda remaining: 1e-2 * min(1, max(0, 1.5 * remaining)),
    gamma=1.0,
    gae_lambda=0.4,  # the dice make a game's result far noisier than the critic's next estimate
    ent_coef=0.01,
    vf_coef=2.0,
    policy_kwargs={
        "net_arch": [128, 64],
        "activation_fn": torch.nn.ReLU,
        "optimizer_class": SOAP,
        "optimizer_kwargs": {"weight_decay": 0, "precondition_frequency": 20},
    },
    seed=args.seed,
)
env.set_opponents(model)  # the live model, so the opponents improve with every update
model.learn(args.steps)

for rival in ("random", BASELINES[args.game]):
    agents: list[Any] = [model] + [rival] * (game.players - 1)
    result = match(game, agents, games=args.games, seed=args.seed + 2026, luck=False)["agents"][0]
    low, high = result["ci95"]
    print(f"MaskablePPO wins {result['win_rate']:.1%} against {rival} ({low:.1%} to {high:.1%})")
