"""How every command runs its work and hands over the result."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from itertools import count
from pathlib import Path
from typing import Any

import click

NO_LUCK = "Correcting this many games for luck takes a while, so it is left out: add --luck."


@contextmanager
def working(label: str) -> Iterator[Callable[..., None]]:
    """Yields a progress bar's `update`. What a user's agent prints stays out of the JSON."""
    from ghostgames_experiments.reporting.terminal import progress_bar

    with progress_bar(label) as update, redirect_stdout(sys.stderr):
        yield update


def show(result: Mapping[str, Any], as_json: bool) -> None:
    from ghostgames_experiments.results import print_result

    if as_json:
        click.echo(json.dumps(result, indent=2))
    else:
        print_result(result)


@contextmanager
def out_or_new(out: Path | None, name: str) -> Iterator[Path]:
    """Without `out`, it makes runs/NAME-N at once, so that no other command takes the same."""
    if out:
        yield out
        return
    Path("runs").mkdir(exist_ok=True)
    for number in count(1):
        with suppress(FileExistsError):
            (folder := Path(f"runs/{name}-{number}")).mkdir(parents=True)
            break
    try:
        yield folder
    finally:
        with suppress(OSError):  # it stays if it holds anything
            os.removedirs(folder)


def show_and_save(
    work: Callable[..., Mapping[str, Any]], name: str, out: Path | None, as_json: bool
) -> None:
    """`work` takes `progress`. Without `out`, the folder is named after `name`."""
    from ghostgames_env.utils.files import claimed
    from ghostgames_experiments.results import write_result

    with out_or_new(out, name) as folder, claimed(folder):
        with working(name) as update:
            result = work(progress=update)
        show(result, as_json)  # first, so that a folder that cannot be written loses nothing
        write_result(result, folder)
    click.echo(f"The results are in {folder}", err=as_json)
