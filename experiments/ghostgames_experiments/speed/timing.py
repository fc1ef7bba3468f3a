"""Rates of work, measured in turn so that a slow spell of the machine hits them all alike."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Doubles

PLAYERS = 4
TABLES = 1024
SECONDS_PER_MEASUREMENT = 0.4

# Does a short burst of work, and returns the decisions made and the seconds that they took.
Burst = Callable[[], tuple[int, float]]
# Of one of the report's tables.
Row = dict[str, Any]


@dataclass(frozen=True)
class Work:
    game: str
    work: str
    threads: int
    observation_size: int | None
    burst: Burst


# A function that sets up some work, with its arguments.
Recipe = tuple[Callable[..., Work], *tuple[Any, ...]]


class Spread(TypedDict):
    median: float
    min: float
    max: float


def spread_of(values: Iterable[float]) -> Spread:
    numbers = list(map(float, values))
    return {"median": statistics.median(numbers), "min": min(numbers), "max": max(numbers)}


def timed(work: Callable[[], int]) -> Burst:
    def burst() -> tuple[int, float]:
        start = time.perf_counter()
        decisions = work()
        return decisions, time.perf_counter() - start

    return burst


def rate_of(burst: Burst) -> float:
    decisions, elapsed = 0, 0.0
    while elapsed < SECONDS_PER_MEASUREMENT:
        made, took = burst()
        decisions, elapsed = decisions + made, elapsed + took
    return decisions / elapsed


def rates_of(works: Mapping[Any, Work], repeats: int, progress: Progress) -> dict[Any, Doubles]:
    """Decisions a second in each repeat, after a burst of each that compiles and warms up."""
    rates, total = {key: np.empty(repeats) for key in works}, (repeats + 1) * len(works)
    for repeat in range(repeats + 1):
        for number, (key, work) in enumerate(works.items(), 1):
            if repeat:
                rates[key][repeat - 1] = rate_of(work.burst)
            else:
                work.burst()
            progress(repeat * len(works) + number, total)
    return rates
