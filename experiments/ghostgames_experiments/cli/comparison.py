"""`ghostgames compare`. Commands import what they need when run."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from ghostgames_experiments.cli.options import PATH, json_option, worker_options
from ghostgames_experiments.cli.output import show_and_save


def _named(text: str) -> tuple[str, str]:
    """A name, a folder and its settings may each hold a "=", so go by the folder that exists."""
    from ghostgames_env.play.agent_loading import split_path

    readings = [(str(split_path(text)[0]), text)]
    readings += [(text[:n], text[n + 1 :]) for n, letter in enumerate(text[:-1]) if letter == "="]
    existing = (each for each in readings if split_path(each[1])[0].is_dir())
    return next(existing, readings[:2][-1])


@click.command()
@click.argument("runs", nargs=-1, metavar="[NAME=DIR]...")
@click.option("--suite", metavar="NAME", help="A suite or one part.  [default: that of the runs]")
@click.option("--baselines/--no-baselines", default=True, help="Also show ours, with no training.")
@click.option("--games", type=int, help="For each opponent or length, in a non-standard trial.")
@click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="A new or empty folder for the tables and the curves.  [default: runs/compare-N]",
)
@worker_options
@json_option
def compare(runs: Sequence[str], out: Path | None, as_json: bool, **named: Any) -> None:
    """Compare methods over their seeds, for a paper.

    Each DIR is a training run or a folder of seeds. Repeat a NAME to give it more, such as one for
    each part of the suite. This writes CSV, Markdown and LaTeX, and draws the learning curves.

    \b
      ghostgames train --config memory-v2/short -s cell=gru --seeds 1,2,3 --out runs/gru
      ghostgames compare mine=runs/gru
      ghostgames compare --suite memory-v2
    """
    from ghostgames_experiments import compare

    methods: dict[str, list[str]] = {}
    for name, location in map(_named, runs):
        methods.setdefault(name, []).append(location)
    show_and_save(partial(compare, methods, **named), "compare", out, as_json)
