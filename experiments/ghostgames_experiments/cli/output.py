"""How every command runs its work and hands over the result."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from ghostgames_experiments.cli.options import first_free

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


def show_and_save(
    work: Callable[..., Mapping[str, Any]], name: str, out: Path | None, as_json: bool
) -> None:
    """`work` takes `progress`. Without `out`, the folder is named after `name`."""
    from ghostgames_env.utils.files import require_unused
    from ghostgames_experiments.results import save_result

    if out is not None:
        require_unused(out)
        out.mkdir(parents=True, exist_ok=True)
    with working(name) as update:
        result = work(progress=update)
    show(result, as_json)  # first, so that a folder that cannot be written loses nothing
    save_result(result, out := out or first_free(name))
    click.echo(f"The results are in {out}", err=as_json)
