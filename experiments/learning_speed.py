"""How long `ghostgames train` takes on a config, and how its agent then does against `optimal`.

Further arguments go to that command. Run it once beforehand, so that nothing is compiled.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from ghostgames_env import load
from ghostgames_experiments import match
from ghostgames_experiments.speed.start_up import seconds_of
from ghostgames_experiments.speed.timing import spread_of

SEEDS, GAMES, FRESH_SEED = (1, 2, 3), 20_000, 2026


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("config", type=click.Path(exists=True, resolve_path=True))
@click.argument("flags", nargs=-1)
@click.option("--python", default=sys.executable, help="That of another installed version.")
def main(config: str, flags: tuple[str, ...], python: str) -> None:
    train = str(Path(python).absolute()), "-m", "ghostgames_experiments", "train", "--out=run"
    game, seconds, percents = load("spooky_stairs", players=2), [], []
    for seed in SEEDS:
        with TemporaryDirectory() as folder:
            words = *train, f"--config={config}", f"--seed={seed}", "--evaluations=0", *flags
            seconds.append(seconds_of(words, folder))
            played = match(game, [Path(folder, "run"), "optimal"], GAMES, FRESH_SEED)
            percents.append(100 * played["agents"][0]["win_rate"])
    for what, values in (("seconds", seconds), ("win rate, %", percents)):
        print("{}: {median:.1f} ({min:.1f} to {max:.1f})".format(what, **spread_of(values)))


if __name__ == "__main__":
    main()
