"""Decisions a second. Chance steps are played but never counted, here or for the peer."""

import platform
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import psutil

from ghostgames_env import Game, load
from ghostgames_env.adapters.aec import AECGameEnv
from ghostgames_env.core import checks
from ghostgames_env.core.extras import require_extra
from ghostgames_env.core.ruleset import RULESETS

RESULT_FORMAT = 1
BATCH_TABLES = 1024
_PLAYERS = 4
_SECONDS_PER_MEASUREMENT = 0.25
_PLAYOUTS_PER_THREAD = 2000

# Does a short burst of work, and returns the decisions made and the seconds that they took.
Burst = Callable[[], tuple[int, float]]


@dataclass(frozen=True)
class _Work:
    game: str
    work: str
    threads: int
    observation_size: int | None
    burst: Burst


def measure_speed(
    threads: int, repeats: int, peers: bool, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    """Every kind of work in turn, `repeats` times, so that a slow spell hits them all alike."""
    repeats = checks.whole("repeats", repeats, 1, 1000)
    if peers:
        require_extra("openspiel")
    works = [work for name in RULESETS for work in _own_work(load(name, players=_PLAYERS), threads)]
    if peers:
        works.append(_Work("OpenSpiel maedn", "playouts", 1, None, _maedn_playouts()))
    rates = np.empty((repeats + 1, len(works)))
    for done, (repeat, index) in enumerate(np.ndindex(rates.shape), start=1):
        rates[repeat, index] = _rate(works[index].burst)
        progress(done, rates.size)
    rates = rates[1:]  # the first round compiled and warmed up

    return {
        "format": RESULT_FORMAT,
        "machine": {
            "system": platform.system(),
            "architecture": platform.machine(),
            "cores": psutil.cpu_count(),
            "python": platform.python_version(),
        },
        "players": _PLAYERS,
        "repeats": repeats,
        "results": [
            {
                "game": work.game,
                "work": work.work,
                "threads": work.threads,
                "observation_size": work.observation_size,
                "decisions_per_second": _summary(rates[:, index]),
                "ratio_to_peer": _summary(rates[:, index] / rates[:, -1])
                if peers and work.work == "playouts"
                else None,
            }
            for index, work in enumerate(works)
        ],
    }


def _summary(values: Any) -> dict[str, float]:
    numbers = values.tolist()
    return {"median": statistics.median(numbers), "min": min(numbers), "max": max(numbers)}


def _rate(burst: Burst) -> float:
    decisions, elapsed = 0, 0.0
    while elapsed < _SECONDS_PER_MEASUREMENT:
        made, took = burst()
        decisions, elapsed = decisions + made, elapsed + took
    return decisions / elapsed


def _timed(work: Callable[[], int]) -> tuple[int, float]:
    start = time.perf_counter()
    decisions = work()
    return decisions, time.perf_counter() - start


def _own_work(game: Game, threads: int) -> Iterator[_Work]:
    seeds, size = count(), game.observation_size
    batch, env = game.batch(BATCH_TABLES, threads=threads), AECGameEnv(game)
    rng = np.random.default_rng(0)

    def playouts() -> int:
        played = game.playouts(_PLAYOUTS_PER_THREAD * threads, next(seeds), threads)
        return int(played.decisions.sum())

    def batch_steps() -> int:
        # Long enough for several games a table, so that openings weigh no more than they should.
        steps = 1000
        batch.reset()
        for _ in range(steps):
            batch.step(batch.random_actions())
        return steps * BATCH_TABLES

    def aec_game() -> int:
        decisions = 0
        env.reset(seed=next(seeds))
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if observation is None or terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(legal[int(rng.random() * len(legal))])
                decisions += 1
        return decisions

    yield _Work(game.name, "playouts", threads, None, partial(_timed, playouts))
    yield _Work(game.name, "batch steps", threads, size, partial(_timed, batch_steps))
    yield _Work(game.name, "AEC loop", 1, size, partial(_timed, aec_game))


def _maedn_playouts() -> Burst:
    import pyspiel

    game, seeds = pyspiel.load_game("maedn", {"players": _PLAYERS}), count()
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(_PLAYERS)]

    def burst() -> tuple[int, float]:
        state = game.new_initial_state()
        start = time.perf_counter()
        pyspiel.evaluate_bots(state, bots, next(seeds))
        took = time.perf_counter() - start
        # Counted off the clock, since counting in Python costs more than the game.
        return sum(move.player >= 0 for move in state.full_history()), took

    return burst
