"""This version's speed beside another's, with their runs interleaved.

python experiments/compare.py ../older-checkout/.venv/bin/python
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np

from ghostgames_env.engine import Doubles
from ghostgames_experiments.speed.start_up import seconds_of
from ghostgames_experiments.speed.timing import Burst, rate_of, spread_of

COMMANDS = (
    "match casper heuristic random",
    "tournament spooky_stairs optimal greedy forgetful random",
)
GAMES = "spooky_stairs", "casper"
RATES = {
    "Casper games with luck": "timed(lambda: match('casper', ['value', 'heuristic'])['games'])",
    **{f"{game} playouts": f"playouts(load('{game}'), 1).burst" for game in GAMES},
    **{f"{game} Batch.step": f"batch_steps(load('{game}'), 1).burst" for game in GAMES},
    **{f"{game} AEC loop": f"aec_loop(load('{game}')).burst" for game in GAMES},
}
# Each version runs this. For each line that names some work, it does a burst of that work.
SERVER = """
import functools, json, sys
from ghostgames_env import load
from ghostgames_experiments import match
from ghostgames_experiments.speed.own_work import aec_loop, batch_steps, playouts, timed

burst_of = functools.cache(lambda line: eval(line, globals()))
for line in sys.stdin:
    print(json.dumps(burst_of(line)()), flush=True)
"""


def first_and_later_seconds(python: str, command: str) -> Iterator[float]:
    """With empty caches, and then twice with full ones. Each run has a new working folder."""
    with TemporaryDirectory() as cache:
        for _ in range(3):
            with TemporaryDirectory() as folder:
                words = python, "-m", "ghostgames_experiments", *command.split()
                yield seconds_of(words, folder, NUMBA_CACHE_DIR=cache, GHOSTGAMES_CACHE=cache)


def burst_in(server: Any, work: str) -> Burst:
    def burst() -> tuple[int, float]:
        print(work, file=server.stdin, flush=True)
        count, seconds = json.loads(server.stdout.readline())
        return count, seconds

    return burst


def report(what: str, ours: Doubles, theirs: Doubles, speed_up: Doubles) -> None:
    def shown(values: Doubles) -> str:
        digits = 0 if values.min() > 100 else 2
        return "{median:,.{0}f} ({min:,.{0}f} to {max:,.{0}f})".format(digits, **spread_of(values))

    print(f"{what}: {shown(ours)} beside {shown(theirs)}; {shown(speed_up)} times as fast")


def compare_commands(pythons: list[str], repeats: int) -> None:
    for command in COMMANDS:
        runs = [
            list(zip(*(first_and_later_seconds(each, command) for each in pythons), strict=True))
            for _ in range(repeats)
        ]
        for when, seconds in zip(("first", "later"), np.split(np.array(runs), [1], 1), strict=True):
            ours, theirs = seconds.reshape(-1, 2).T
            report(f"{command}, {when}, seconds", ours, theirs, theirs / ours)


def compare_rates(pythons: list[str], repeats: int) -> None:
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        # Elsewhere, or both would import the checkout that this is run from.
        pipes["cwd"] = stack.enter_context(TemporaryDirectory())
        servers = [
            stack.enter_context(subprocess.Popen([p, "-c", SERVER], **pipes)) for p in pythons
        ]
        for what, work in RATES.items():
            bursts = [burst_in(server, work) for server in servers]
            for burst in bursts:
                burst()  # compiles, and warms up
            ours, theirs = np.array([list(map(rate_of, bursts)) for _ in range(repeats)]).T
            report(f"{what}, a second", ours, theirs, ours / theirs)


@click.command(help=__doc__)
@click.argument("other_python", type=click.Path(exists=True, dir_okay=False, executable=True))
@click.option("--repeats", type=click.IntRange(1), default=3, help="Rates get three times as many.")
def main(other_python: str, repeats: int) -> None:
    pythons = [sys.executable, str(Path(other_python).absolute())]
    compare_rates(pythons, 3 * repeats)
    compare_commands(pythons, repeats)


if __name__ == "__main__":
    main()
