"""Self-play through `Batch` alone, with memory for each seat: a frame for your own trainer.

One linear policy plays every seat of Spooky Stairs, and learns by REINFORCE. Its memory is a
fading trace of what that seat has seen; a recurrent network would keep its state in the same way.
"""

import numpy as np
from numpy.typing import NDArray

import ghostgames_env as gg

LEARNING_RATE = 0.003
FADING = 0.5


def self_play(game: gg.Game, tables: int = 256, steps: int = 1500) -> NDArray[np.float64]:
    """Returns the policy's weights, (2 * observation_size, num_actions)."""
    rng = np.random.default_rng(0)
    rows = np.arange(tables)
    weights = np.zeros((2 * game.observation_size, game.num_actions))
    memory = np.zeros((tables, game.players, game.observation_size))
    # A seat's decisions are credited only when its game ends, so they too wait by table and seat.
    gradients = np.zeros((tables, game.players, *weights.shape), np.float32)

    batch = game.batch(tables, seed=0)
    step = batch.reset()
    for _ in range(steps):
        slots = rows, step.seat
        memory[rows[step.first], step.seat[step.first]] = 0
        features = np.hstack([step.observation, memory[slots]])
        memory[slots] = FADING * memory[slots] + (1 - FADING) * step.observation

        logits = np.where(step.action_mask, features @ weights, -np.inf)
        actions = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        surprise = np.eye(game.num_actions)[actions] - chances / chances.sum(axis=1, keepdims=True)
        gradients[slots] += features[:, :, None] * surprise[:, None, :]

        step = batch.step(actions)
        # Rewards are for all seats of the game that just ended; the table has begun its next.
        ended = step.terminated | step.truncated
        weights += LEARNING_RATE * np.tensordot(step.rewards[ended], gradients[ended], axes=2)
        gradients[ended] = 0
    return weights


if __name__ == "__main__":
    learnt = self_play(gg.load("spooky_stairs", players=2, steps=9))
    print(f"Learnt {learnt.size:,} weights; the largest is {np.abs(learnt).max():.2f}")
