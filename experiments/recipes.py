"""Times `ghostgames train` on three seeds, and plays each agent on fresh games.

Name some of the rows, or none for all. Run nothing else meanwhile, and on Linux.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from ghostgames_agents.networks.checkpoint import opening
from ghostgames_experiments import match
from ghostgames_experiments.speed.timing import spread_of

SEEDS, GAMES, FRESH_SEED = (1, 2, 3), 10_000, 2026
DUEL = "spooky_stairs -o players=2"
TD = "casper -o players=2 --evaluations 0 --algorithm td"
# By name: the arguments of `train`, and the rivals.
ROWS = {
    "stairs": ("spooky_stairs", "random greedy"),
    "duel": (DUEL, "random optimal"),
    "casper": ("casper", "heuristic"),
    "shell": ("shell_game", "random"),
    "duel-soap": (f"{DUEL} -s optimizer=soap -s learning_rate=0.01", "random optimal"),
    "td-muon": (TD, "heuristic"),
    "td-soap": (f"{TD} -s optimizer=soap -s learning_rate=0.005", "heuristic"),
}


def trained(arguments: str, seed: int, out: Path) -> dict[str, float]:
    """The whole command, from starting Python."""
    words = sys.executable, "-m", "ghostgames_experiments", "train", *arguments.split()
    began, output = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen(
        [*words, f"--seed={seed}", f"--out={out}"], stdout=output, stderr=output
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"`ghostgames train {arguments}` failed")
    return {"seconds": time.monotonic() - began, "MB": usage.ru_maxrss / 1000}


def measured(arguments: str, rivals: str, seed: int) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        found = trained(arguments, seed, Path(folder))
        with opening(folder) as saved:
            game = saved.game
        for rival in rivals.split():
            played = match(
                game, [folder, *[rival] * (game.players - 1)], GAMES, FRESH_SEED, luck=False
            )
            found[f"% against {rival}"] = 100 * played["agents"][0]["win_rate"]
    return found


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)))
def main(names: tuple[str, ...]) -> None:
    for arguments, rivals in map(ROWS.__getitem__, names or ROWS):
        runs = [measured(arguments, rivals, seed) for seed in SEEDS]
        print(f"train {arguments}")
        for what in runs[0]:
            spread = spread_of(run[what] for run in runs)
            print("  {median:.1f} ({min:.1f} to {max:.1f}) {}".format(what, **spread), flush=True)


if __name__ == "__main__":
    main()
