"""The `ghostgames` command. Commands import what they need when run, to keep --help quick."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from ghostgames_experiments.cli.options import (
    AGENT_HELP,
    PATH,
    first_free,
    game_options,
    json_option,
    load_game,
    luck_option,
    record_option,
    seed_option,
)
from ghostgames_experiments.cli.studies import study
from ghostgames_experiments.cli.tournaments import benchmark, tournament
from ghostgames_experiments.cli.training import exploit, train
from ghostgames_experiments.cli.viewing import play, replay


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # As `python -m` would, but last, so that a user's file cannot shadow a library.
        sys.path.append("")
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise  # click's own to handle
        except Exception as error:
            from ghostgames_env.engine import GhostGamesError

            if isinstance(error, GhostGamesError | OSError):
                raise click.ClickException(str(error)) from error
            raise


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="ghostgames")
def main() -> None:
    """Play, train and compare agents in Spooky Stairs and Casper.

    New here? Run `ghostgames demo`, or `ghostgames match spooky_stairs greedy random`.
    """


main.add_command(study)
main.add_command(train)
main.add_command(exploit)
main.add_command(tournament)
main.add_command(benchmark)
main.add_command(replay)
main.add_command(play)


@main.command(epilog=AGENT_HELP)
@click.argument("game")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT AGENT...")
@game_options
@click.option("--games", default=1000, help="How many to play; rounded up to whole blocks.")
@seed_option
@luck_option
@record_option
@click.option("--out", type=PATH, metavar="DIR", help="For those games.  [default: runs/match-N]")
@json_option
def match(
    game: str,
    agents: Sequence[str],
    options: Sequence[str],
    games: int,
    seed: int,
    luck: bool | None,
    record: list[int] | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Play agents against each other and print their win rates.

    Give 2 to 4 agents, one for each seat. Games come in blocks of every distinct seating with
    the same dice, and the 95% intervals are over those blocks.

    \b
      ghostgames match casper heuristic random random random
      ghostgames match spooky_stairs greedy forgetful:miss=0.2 -o steps=9
    """
    from ghostgames_agents.analysis import analyst_for
    from ghostgames_experiments.matches.match import check_agent_count, match
    from ghostgames_experiments.reporting import summaries, terminal

    check_agent_count(agents)
    loaded = load_game(game, options, players=len(agents))
    if out and not record:
        raise click.ClickException("--out is for the games of --record; give that too")
    out = out or first_free("match")
    # Whatever a user's agent prints must not end up in the JSON.
    with terminal.progress_bar("playing") as update, redirect_stdout(sys.stderr):
        result = match(
            loaded, agents, games, seed, luck=luck, record=record or (), out=out, progress=update
        )
    if as_json:
        click.echo(json.dumps(result, indent=2))
    else:
        summaries.print_match(result, analyst_for(loaded).measures_luck() and luck is None)
    if record:
        click.echo(f"The records are in {out}", err=as_json)


@main.command()
@click.option(
    "--steps", type=int, help="Training steps for each game, for a shorter or longer run."
)
@click.option("--games", default=4000, help="Games against each baseline.")
@seed_option
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="Keep the agents in this folder."
)
def demo(steps: int | None, games: int, seed: int, out: Path | None) -> None:
    """Train an agent on each game and play it against the baselines.

    It takes about three minutes on two cores, and needs the [train] extra.
    """
    from ghostgames_experiments.cli.demo import run_demo

    run_demo(steps, games, seed, out)


@main.command()
@click.argument("game")
@game_options
@json_option
def solve(game: str, options: Sequence[str], as_json: bool) -> None:
    """Solve two-player Spooky Stairs exactly.

    Prints the chance that the first player wins, when both play perfectly and forget nothing.
    The solution is kept in your cache folder, for the `optimal` agent and the memory study.

    \b
      ghostgames solve spooky_stairs -o steps=9
    """
    import ghostgames_agents
    from ghostgames_experiments.reporting import terminal

    loaded = load_game(game, options, players=2)
    with terminal.progress_bar("solving") as update:
        value = ghostgames_agents.solve(loaded, update).first_player_wins
    if as_json:
        result = {"format": 1, "game": loaded.id, "options": loaded.options}
        click.echo(json.dumps(result | {"first_player_wins": value}, indent=2))
    else:
        steps = loaded.options["steps"]
        terminal.say(f"With perfect play on {steps} steps, the first player wins {value:.10f}")


@main.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the games, their options, the agents and the training settings."""
    from ghostgames_experiments.cli import catalogue
    from ghostgames_experiments.reporting import summaries

    if as_json:
        click.echo(json.dumps(catalogue.catalogue(), indent=2, default=repr))
    else:
        summaries.print_catalogue(catalogue.catalogue())


@main.command()
@click.option("--threads", default=1, help="Threads for playouts and batch steps.")
@click.option("--repeats", default=5, help="Measurements of each kind, after one to warm up.")
@click.option(
    "--peers",
    is_flag=True,
    help="Also OpenSpiel, PettingZoo and, if installed, Pgx and sb3-contrib. Needs the "
    "[openspiel] extra; [bench] has them all.",
)
@click.option("--scaling", is_flag=True, help="Also rate and memory from 1 to 1,000,000 tables.")
@click.option("--start-up", is_flag=True, help="Also the time to a first game, cold and warm.")
@json_option
def bench(
    threads: int, repeats: int, peers: bool, scaling: bool, start_up: bool, as_json: bool
) -> None:
    """Measure decisions a second on this machine.

    With four players choosing at random: whole playouts, batch steps with observations and masks,
    and PettingZoo's AEC loop.
    """
    from ghostgames_experiments.reporting import terminal
    from ghostgames_experiments.speed.measure import measure_speed
    from ghostgames_experiments.speed.printing import print_speed

    with terminal.progress_bar("measuring") as update, redirect_stdout(sys.stderr):
        report = measure_speed(threads, repeats, update, peers, scaling, start_up)
    if as_json:
        click.echo(json.dumps(report, indent=2))
    else:
        print_speed(report)
