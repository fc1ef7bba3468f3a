"""Seconds from starting Python to the end of a first game, and to the command's help."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from ghostgames_experiments.speed.timing import Row, spread_of

_FIRST_GAME = """
import sys
import ghostgames_env as gg

env = getattr(gg, sys.argv[1] + "_v0").env()
env.reset(seed=0)
for agent in env.agent_iter():
    observation, _, terminated, truncated, _ = env.last()
    over = terminated or truncated
    env.step(None if over else env.action_space(agent).sample(observation["action_mask"]))
"""


def seconds_of(command: Sequence[str], folder: str | None = None, **variables: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, check=True)
    return time.perf_counter() - start


def measure_first_game(name: str, repeats: int) -> list[Row]:
    command, cold, warm = (sys.executable, "-c", _FIRST_GAME, name), [], []
    for _ in range(repeats):
        with TemporaryDirectory() as cache:
            cold.append(seconds_of(command, NUMBA_CACHE_DIR=cache))
            warm.append(seconds_of(command, NUMBA_CACHE_DIR=cache))
    return [
        {"what": f"first game of {name}, compiling", "seconds": spread_of(cold)},
        {"what": f"first game of {name}, afterwards", "seconds": spread_of(warm)},
    ]


def measure_help(repeats: int) -> list[Row]:
    command = sys.executable, "-m", "ghostgames_experiments", "--help"
    seconds = (seconds_of(command) for _ in range(repeats))
    return [{"what": "ghostgames --help", "seconds": spread_of(seconds)}]
