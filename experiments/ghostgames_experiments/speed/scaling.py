"""Rate and memory of `Batch.step`, by the number of tables."""

import tracemalloc

from ghostgames_env import Game
from ghostgames_experiments.speed.own_work import stepping
from ghostgames_experiments.speed.timing import Row, rate_of, spread_of

TABLE_COUNTS = tuple(10**power for power in range(7))
_STEPS_TO_MIX = 30


def measure_scaling(game: Game, tables: int, repeats: int) -> list[Row]:
    tracemalloc.start()  # NumPy reports to it, and compiled code allocates nothing
    batch = game.batch(tables)
    step = batch.reset()
    step = batch.step(batch.random_actions())  # while the last step is held, as in a user's loop
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    del step
    stepping(batch, _STEPS_TO_MIX)()
    burst = stepping(batch, max(1, 10_000 // (tables + 100)))
    rate = spread_of(rate_of(burst) for _ in range(repeats))
    return [{"game": game.name, "tables": tables, "decisions_per_second": rate, "bytes": peak}]
