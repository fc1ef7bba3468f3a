"""`ghostgames list` and `bench`. Commands import what they need when run."""

import json
from typing import Any

import click

from ghostgames_experiments.cli.options import (
    json_option,
)
from ghostgames_experiments.cli.output import show, working


@click.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the games, their options, the agents and the training settings."""
    from ghostgames_experiments.cli import catalogue

    if as_json:
        click.echo(json.dumps(catalogue.catalogue(), indent=2, default=repr))
    else:
        catalogue.print_catalogue(catalogue.catalogue())


@click.command()
@click.option("--threads", default=1, help="Threads for playouts and batch steps.")
@click.option("--repeats", default=5, help="Measurements of each kind, after one to warm up.")
@click.option(
    "--peers",
    "with_peers",
    is_flag=True,
    help="Also OpenSpiel, PettingZoo and, if installed, Pgx and sb3-contrib. Needs the "
    "[openspiel] extra; [bench] has them all.",
)
@click.option("--scaling", "with_scaling", is_flag=True, help="Also rate and RAM by table count.")
@click.option("--start-up", "with_start_up", is_flag=True, help="Also the time to a first game.")
@click.option(
    "--device",
    default="cpu",
    help="With cuda: batch steps and training on the GPU, beside Pgx there and one CPU core.",
)
@json_option
def bench(device: str, as_json: bool, **given: Any) -> None:
    """Measure decisions a second on this machine.

    With four players choosing at random: whole playouts, batch steps with observations and masks,
    and PettingZoo's AEC loop.
    """
    from ghostgames_experiments.speed.measure import measure_speed

    with working("measuring") as update:
        result = measure_speed(**given, progress=update, device=device.lower())
    show(result, as_json)
