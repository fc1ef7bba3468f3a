"""Trains the baselines that `ghostgames compare` shows. Run it again to go on after a stop."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import click
from filelock import FileLock

from ghostgames_agents.networks.checkpoint import runs_in
from ghostgames_env.utils.files import write_json
from ghostgames_experiments import train
from ghostgames_experiments.benchmarks.exact import EXACT_PARTS, EXACT_SUITE
from ghostgames_experiments.benchmarks.suites import BASELINES, game_of
from ghostgames_experiments.cli.options import PATH
from ghostgames_experiments.comparison.runs import Entry, entry_of, runs_at
from ghostgames_experiments.training.protocol import PROTOCOLS

SEEDS = 1, 2, 3
SELF_PLAY = Path(__file__).parent / "configs/self-play"
# The protocols' own cell is the LSTM. Each `memory_size` gives memory-v2's network as many
# parameters. Each learning rate was chosen on the short rung, with seed 0 and other dice.
CELLS = {
    "lstm": (48, 0.02),
    "gru": (59, 0.02),
    "mingru": (128, 0.02),
    "complex": (128, 0.01),
    "delta": (128, 0.005),
    "transformer": (33, 0.005),
}
# Where two cores did not allow all six.
FEWER = {
    "memory-v2/two-players": ("lstm", "gru", "mingru"),
    "memory-v2/four-players": ("lstm",),
    "tracking-v0/easy": ("lstm", "mingru", "complex"),
    "tracking-v0/hard": ("lstm",),
}
PARTS = *PROTOCOLS, f"{EXACT_SUITE}/tiny", f"{EXACT_SUITE}/medium"


def methods_of(part: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each one's name, and its arguments of `train`."""
    if part in EXACT_PARTS:
        for config in sorted(SELF_PLAY.glob("*.toml")):
            yield config.stem, {"config": config, "options": {"preset": EXACT_PARTS[part]}}
        return
    for cell in FEWER.get(part, CELLS):
        size, rate = CELLS[cell]
        own = {"cell": cell, "memory_size": size}
        own |= {"learning_rate": rate} if part.startswith("memory") else {}
        yield cell, {"config": part, "settings": {} if cell == "lstm" else own}


def ship(part: str, name: str, entries: Sequence[Entry]) -> None:
    with FileLock(Path(gettempdir(), "ghostgames-baselines.lock")):  # for two of these at once
        parts = json.loads(BASELINES.read_bytes())["parts"]
        parts.setdefault(part, {})[name] = list(entries)
        write_json(BASELINES, {"format": 1, "parts": parts})


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--only", multiple=True, metavar="METHOD", help="Such as lstm. Repeatable.")
@click.option("--runs", type=PATH, default="runs/baselines", show_default=True)
def main(parts: Sequence[str], only: Sequence[str], runs: Path) -> None:
    methods = [(part, *method) for part in parts or PARTS for method in methods_of(part)]
    if unknown := {*only} - {name for _, name, _ in methods}:
        raise click.ClickException(f"these parts have no {' or '.join(unknown)}")
    for part, name, arguments in methods:
        if name in only or not only:
            out = runs / part / name
            train(game_of(part).id, out, seeds=SEEDS, resume=bool(runs_in(out)), **arguments)
            ship(part, name, [entry_of(run, part, None, 1, None) for run in runs_at(str(out))])


if __name__ == "__main__":
    main()
