"""Whole games through Tianshou's PettingZoo wrapper, with a masked policy in every seat."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv

import ghostgames_env as gg

TABLES = 4
ROOM_PER_GAME = 3000  # steps; a full buffer would overwrite its oldest games


def collect(game: gg.Game, games: int, seed: int = 0) -> Any:
    """Returns the replay buffer. Table t takes its dice from `seed + t`."""

    def make_env() -> Any:
        module = getattr(gg, game.id.replace("-", "_"))
        return PettingZooEnv(module.env(on_illegal="raise", **game.options))

    env = make_env()
    seats = [MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space) for _ in env.agents]
    tables = DummyVectorEnv([make_env] * TABLES)
    buffer = VectorReplayBuffer(games * ROOM_PER_GAME, TABLES)
    collector = Collector(MultiAgentOffPolicyAlgorithm(algorithms=seats, env=env), tables, buffer)
    np.random.seed(seed)  # noqa: NPY002 - Tianshou's policy draws from the global generator
    tables.seed(seed)
    collector.reset()
    collector.collect(n_episode=games)
    return buffer


def whole_games(buffer: Any) -> Iterator[Any]:
    """Each game's steps. `rew` has a column for every seat, whoever moved."""
    for table in buffer.buffers:
        steps, start = table[: len(table)], 0
        for end in (np.flatnonzero(steps.done) + 1).tolist():
            yield steps[start:end]
            start = end


if __name__ == "__main__":
    for name in ("spooky_stairs", "casper"):
        for steps in whole_games(collect(gg.load(name, players=3), games=4)):
            print(f"{name}: {len(steps)} decisions, returns {steps.rew.sum(axis=0)}")
