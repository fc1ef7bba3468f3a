"""What is timed of our games. Chance steps are played but never counted."""

from itertools import count
from typing import Any

import numpy as np
import pettingzoo

from ghostgames_env import Batch, Game, Step
from ghostgames_experiments.speed.timing import TABLES, Burst, Work, timed

_DECISIONS_PER_BURST = 2_000_000
STEPS_PER_BURST = 100
# Several games a table, so that openings weigh no more than they should.
_STEPS_TO_MIX = 1500


def playouts(game: Game, threads: int) -> Work:
    seeds = count()
    games = int(threads * _DECISIONS_PER_BURST / game.playouts(100).decisions.mean())

    def play() -> int:
        return int(game.playouts(games, next(seeds), threads).decisions.sum())

    return Work(game.name, "playouts", threads, None, timed(play))


def stepping(batch: Batch, steps: int, out: Step | None = None) -> Burst:
    def play() -> int:
        for _ in range(steps):
            batch.step(batch.random_actions(), out=out)
        return steps * len(batch)

    return timed(play)


def mixed_batch(game: Game, threads: int, tables: int = TABLES, device: str = "cpu") -> Batch:
    batch = game.batch(tables, threads=threads, device=device)
    stepping(batch, _STEPS_TO_MIX, batch.reset())()
    return batch


def batch_work(tables: int) -> str:
    return "batch steps" + f" of {tables:,} tables" * (tables != TABLES)


def batch_steps(game: Game, threads: int, tables: int = TABLES, reuses: bool = False) -> Work:
    batch, name = mixed_batch(game, threads, tables), batch_work(tables) + " with out=" * reuses
    burst = stepping(batch, STEPS_PER_BURST, batch.step(batch.random_actions()) if reuses else None)
    return Work(game.name, name, threads, game.observation_size, burst)


def output_arrays(game: Game) -> Work:
    """The limit of `Batch.step`: making and filling the arrays that it returns, with no game."""
    arrays = [(array.shape, array.dtype) for array in vars(game.batch(TABLES).reset()).values()]

    def fill() -> int:
        for _ in range(STEPS_PER_BURST):
            for shape, dtype in arrays:
                np.empty(shape, dtype).fill(0)
        return STEPS_PER_BURST * TABLES

    return Work(game.name, "output arrays", 1, game.observation_size, timed(fill))


def aec_games(env: Any) -> Burst:
    """PettingZoo's usual loop, for any environment with masks."""
    seeds, rng = count(), np.random.default_rng(0)

    def play() -> int:
        decisions = 0
        env.reset(seed=next(seeds))
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(legal[int(rng.random() * len(legal))])
                decisions += 1
        return decisions

    return timed(play)


def aec_loop(game: Game) -> Work:
    env = pettingzoo.make("aec", f"ghostgames/{game.id}", **game.options)
    return Work(game.name, "AEC loop", 1, game.observation_size, aec_games(env))
