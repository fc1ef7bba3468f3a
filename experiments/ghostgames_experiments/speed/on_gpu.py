"""What `ghostgames bench --device cuda` measures."""

import os
from collections.abc import Callable
from itertools import product

import torch

from ghostgames_agents.training.loop import Task
from ghostgames_agents.training.ppo import PPOTrainer, RecurrentSettings
from ghostgames_env import Game
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.extras import require_extra
from ghostgames_experiments.speed import learning, peers
from ghostgames_experiments.speed.own_work import STEPS_PER_BURST, batch_work, mixed_batch
from ghostgames_experiments.speed.timing import Burst, Recipe, Work, timed

TABLE_COUNTS = 1024, 16_384, 262_144
TRAINING_TABLES = {"cuda": 16_384, "cpu": 1024}  # those of the recipe on each
_PGX_GAMES = {"spooky_stairs": "leduc_holdem", "casper": "backgammon"}


def plan(
    games: list[Game], device: str
) -> tuple[list[tuple[Recipe, Recipe]], list[Recipe], dict[str, str]]:
    """The pairs to compare, the work to list, and the machine."""
    require_extra("train")
    _require_pgx()
    pairs: list[tuple[Recipe, Recipe]] = []
    for game, tables in product(games, TABLE_COUNTS):
        ours = _steps, game, tables, device
        pairs.append((ours, (peers.pgx_steps, _PGX_GAMES[game.name], tables, "gpu")))
        pairs.append((ours, (_filling, game, tables, device)))
    pairs.append(((_training, games[0], device), (_training, games[0], "cpu")))
    listed = list(dict.fromkeys(ours for ours, _ in pairs))
    return pairs, listed, {"gpu": torch.cuda.get_device_name(device)}


def _require_pgx() -> None:
    require_extra("bench")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the card
    import jax

    if jax.default_backend() != "gpu":
        raise InputError("Pgx needs JAX's build for a GPU: pip install 'jax[cuda13]'")


def _graphed(step: Callable[[], object], tables: int, device: str) -> Burst:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.device(device), torch.cuda.graph(graph):
        for _ in range(STEPS_PER_BURST):
            step()

    # A graph does not keep alive the arrays that it writes to, but `step` does.
    def play(_: object = step) -> int:
        graph.replay()
        torch.cuda.synchronize(device)
        return STEPS_PER_BURST * tables

    return timed(play)


def _steps(game: Game, tables: int, device: str) -> Work:
    batch = mixed_batch(game, 1, tables, device)
    out = batch.step(batch.random_actions())
    burst = _graphed(lambda: batch.step(batch.random_actions(), out=out), tables, device)
    return Work(game.name, batch_work(tables), 1, game.observation_size, burst)


def _filling(game: Game, tables: int, device: str) -> Work:
    """The limit of a step. Our rate over this one is the share of the time that it would take."""
    step = vars(game.batch(1).reset()).items()
    size = sum(array.nbytes for name, array in step if name != "final_observation")
    outputs = torch.empty(tables * size, dtype=torch.uint8, device=device)
    burst = _graphed(outputs.zero_, tables, device)
    return Work(game.name, "output arrays", 1, game.observation_size, burst)


def _training(game: Game, device: str) -> Work:
    torch.set_num_threads(1)
    tables = TRAINING_TABLES[device.partition(":")[0]]
    settings = RecurrentSettings(cell="lstm", memory_size=128, tables=tables, batch_size=4 * tables)
    return learning.training(PPOTrainer(Task(game, settings, device=device)), f" on {device}")
