"""REINFORCE in JAX, with one network on all seats. Arrays pass both ways by DLPack.

    python examples/train_jax.py
    python examples/train_jax.py --device cuda

Needs JAX, and for a GPU its CUDA build and the [cuda] extra.
"""

import argparse
import os
from typing import Any

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # leave room for the games

import jax
import jax.numpy as jnp
import numpy as np

import ghostgames_env as gg
from ghostgames_experiments import match

TABLES, STEPS_PER_UPDATE, HIDDEN, LEARNING_RATE = 512, 32, 64, 0.01

parser = argparse.ArgumentParser(description="REINFORCE in JAX.")
parser.add_argument("--device", default="cpu", help="cpu or cuda")
parser.add_argument("--updates", type=int, default=150)
args = parser.parse_args()
jax.config.update("jax_default_device", jax.devices(args.device)[0])

# This network has no memory, so the observation remembers for it.
game = gg.load("spooky_stairs", players=2, steps=7, recall="perfect")
key, for_weights = jax.random.split(jax.random.key(0))
first_layer = 0.2 * jax.random.normal(for_weights, (game.observation_size, HIDDEN))
weights = [first_layer, jnp.zeros((HIDDEN, game.num_actions))]


def log_probs(weights: Any, observation: Any, mask: Any) -> Any:
    logits = jax.nn.relu(observation @ weights[0]) @ weights[1]
    return jax.nn.log_softmax(jnp.where(mask, logits, -1e9))


def sample(weights: Any, key: Any, observation: Any, mask: Any) -> Any:
    key, for_actions = jax.random.split(key)
    return jax.random.categorical(for_actions, log_probs(weights, observation, mask)), key


def updated(weights: Any, *rollout: Any) -> Any:
    observations, masks, seats, actions, rewards, ended = rollout

    def going_back(returns: Any, outcome: Any) -> Any:
        returns = jnp.where(outcome[1][:, None], outcome[0], returns)
        return returns, returns

    # Each decision gets its own seat's return, or 0 if its game is still going on.
    _, returns = jax.lax.scan(going_back, 0 * rewards[0], (rewards, ended), reverse=True)
    own = jnp.take_along_axis(returns, seats[..., None], axis=2)

    def gain(weights: Any) -> Any:
        chosen = jnp.take_along_axis(log_probs(weights, observations, masks), actions[..., None], 2)
        return (own * chosen).mean()

    pairs = zip(weights, jax.grad(gain)(weights), strict=True)
    return [w + LEARNING_RATE * g / (g.std() + 1e-12) for w, g in pairs]


sample, updated = jax.jit(sample), jax.jit(updated)
batch = game.batch(TABLES, seed=0, device=args.device)
step = batch.reset()
for _ in range(args.updates):
    rollout = []
    for _ in range(STEPS_PER_UPDATE):
        observation, mask, seat = map(
            jnp.from_dlpack, (step.observation, step.action_mask, step.seat)
        )
        actions, key = sample(weights, key, observation, mask)
        step = batch.step(actions)
        outcome = map(jnp.from_dlpack, (step.rewards, step.terminated | step.truncated))
        rollout.append((observation, mask, seat, actions, *outcome))
    weights = updated(weights, *map(jnp.stack, zip(*rollout, strict=True)))


def learner(observation: Any, mask: Any) -> Any:
    first, second = map(np.asarray, weights)
    return np.where(mask, np.maximum(observation @ first, 0) @ second, -np.inf).argmax(axis=1)


result = match(game, [learner, "random"], games=2000, seed=2026, luck=False)["agents"][0]
low, high = result["ci95"]
print(f"REINFORCE wins {result['win_rate']:.1%} against random ({low:.1%} to {high:.1%})")
