"""The `ghostgames` command. Commands import what they need when run, to keep --help quick."""

import io
import sys
from collections.abc import Sequence
from typing import Any

import click

from ghostgames_experiments.cli.about import bench, list_
from ghostgames_experiments.cli.comparison import compare
from ghostgames_experiments.cli.datasets import dataset
from ghostgames_experiments.cli.matches import demo, match
from ghostgames_experiments.cli.solving import exploit, solve
from ghostgames_experiments.cli.studies import study
from ghostgames_experiments.cli.tournaments import benchmark, tournament
from ghostgames_experiments.cli.training import train
from ghostgames_experiments.cli.viewing import play, replay


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # As `python -m` would, but last, so that a user's file cannot shadow a library.
        sys.path.append("")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise  # click's own to handle
        except Exception as error:
            from ghostgames_env.utils.errors import GhostGamesError

            if isinstance(error, GhostGamesError | OSError):
                raise click.ClickException(str(error)) from error
            if isinstance(error, MemoryError):
                raise click.ClickException(f"there is too little memory: {error}") from error
            raise


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="ghostgames")
@click.option(
    "--import",
    "modules",
    multiple=True,
    metavar="MODULE",
    help="First import a module that registers a game of your own. Repeatable.",
)
def main(modules: Sequence[str]) -> None:
    """Play, train and compare agents in Spooky Stairs and Casper.

    New here? Run `ghostgames demo`, or `ghostgames match spooky_stairs greedy random`.
    """
    for module in modules:
        from ghostgames_env.play.agent_loading import import_users_module

        import_users_module(module)


for _command in (
    *(list_, demo, match, tournament, benchmark, train, compare),
    *(study, exploit, solve, play, replay, dataset, bench),
):
    main.add_command(_command)
