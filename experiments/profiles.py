"""Where the time goes in Casper's Batch.step and in recurrent PPO."""

from collections.abc import Callable

import torch

import ghostgames_env as gg
from ghostgames_experiments.speed import learning, own_work
from ghostgames_experiments.speed.timing import Burst, rate_of, spread_of, timed

REPEATS = 5


def report(what: str, measure: Callable[[], float]) -> None:
    measure()
    spread = spread_of(measure() for _ in range(REPEATS))
    print("{}: {median:.0f} ({min:.0f} to {max:.0f})".format(what, **spread))


def report_nanoseconds(what: str, burst: Burst) -> None:
    report(f"{what}, ns a decision", lambda: 1e9 / rate_of(burst))


def casper_steps() -> None:
    game = gg.load("casper")
    batch = own_work.mixed_batch(game, threads=1)
    seats = batch.step(batch.random_actions()).seat
    report_nanoseconds("Casper's Batch.step", own_work.batch_steps(game, 1).burst)
    report_nanoseconds("  its rules, dice and random choices", own_work.playouts(game, 1).burst)
    report_nanoseconds("  its observations", timed(lambda: len(batch.observe(seats))))


def recurrent_ppo() -> None:
    game = gg.load("spooky_stairs")
    for make in (learning.own_recurrent, learning.peer_recurrent):
        _report_training(make.__name__, make(game).burst)


def _report_training(what: str, burst: Burst) -> None:
    report(f"{what}, µs a step", lambda: 1e6 / rate_of(burst))
    report("  in matrix products", lambda: _in_matrix_products(burst))


def _in_matrix_products(burst: Burst) -> float:
    with torch.profiler.profile() as profile:
        steps, _ = burst()
    products = "mm", "addmm", "addmm_", "mkldnn_rnn_layer", "mkldnn_rnn_layer_backward"
    names = {f"aten::{product}" for product in products}
    spent = (each.self_cpu_time_total for each in profile.key_averages() if each.key in names)
    return float(sum(spent) / steps)


if __name__ == "__main__":
    casper_steps()
    recurrent_ppo()
