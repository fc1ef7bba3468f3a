"""The scales of sight-v0, and what memory is worth there. Run it again to go on after a stop."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from ghostgames_agents.networks.checkpoint import RUN_FILE
from ghostgames_agents.networks.shipped import WEIGHTS
from ghostgames_env.games.casper.board import FULL_SIGHT
from ghostgames_env.utils.types import Ints, Structs
from ghostgames_experiments import train
from ghostgames_experiments.benchmarks.suites import SUITES, parts_of
from ghostgames_experiments.cli.options import PATH
from ghostgames_experiments.reporting.estimate import cell
from ghostgames_experiments.reporting.terminal import print_table, say
from ghostgames_experiments.studies.arena import Arena
from ghostgames_experiments.studies.estimates import mean_of, win_rate

GAMES, FRESH_SEED = 10_000, 2026


def _let_it_see(starts: Structs, subject: Ints) -> None:
    starts["sight"][np.arange(len(starts)), subject] = FULL_SIGHT


@click.command(help=__doc__)
@click.option("--runs", type=PATH, default="runs/floor/sight", show_default=True)
def main(runs: Path) -> None:
    """The floor is `scout`, trained as long again with a belief that uses only what it sees now."""
    config, start = Path(__file__).parent / "configs/scout-2.toml", WEIGHTS / "scout-2.json"
    keys: Any = {"start_from": start, "settings": {"remembers": False}, "evaluations": 0}
    train("casper", runs, config=config, resume=(runs / RUN_FILE).exists(), **keys)
    for part in parts_of("sight-v0"):
        arena, rows = Arena(SUITES[part].game, GAMES, FRESH_SEED, 1, None), []
        for rival in SUITES[part].opponents:
            scout, floor = (arena.wins(agent, rival) for agent in ("scout", runs))
            ceiling = arena.wins("value", rival, prepare=_let_it_see)
            rates = (cell(win_rate(wins), "%") for wins in (floor, scout, ceiling))
            rows.append([rival, *rates, cell(mean_of(scout - floor), "points")])
        say(f"\n{part}")
        print_table(["against", "floor ", "scout ", "ceiling ", "memory's worth "], rows)


if __name__ == "__main__":
    main()
