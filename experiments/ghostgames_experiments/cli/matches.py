"""`ghostgames match` and `demo`. Commands import what they need when run."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from ghostgames_experiments.cli.imports import without_garbage_collection
from ghostgames_experiments.cli.options import (
    AGENT_HELP,
    PATH,
    game_options,
    json_option,
    load_game,
    luck_option,
    record_option,
    seed_option,
)
from ghostgames_experiments.cli.output import NO_LUCK, out_or_new, show, working


@click.command(epilog=AGENT_HELP)
@click.argument("game")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@game_options
@click.option("--games", default=1000, help="How many to play; rounded up to whole blocks.")
@seed_option
@luck_option
@record_option
@click.option("--out", type=PATH, metavar="DIR", help="For those games.  [default: runs/match-N]")
@json_option
def match(game: str, options: Sequence[str], out: Path | None, as_json: bool, **given: Any) -> None:
    """Play agents against each other and print their win rates.

    Give 2 to 4 agents, one for each seat, or one for the shell game. Games come in blocks of every
    distinct seating with the same dice, and the 95% intervals are over those blocks.

    \b
      ghostgames match casper heuristic random random random
      ghostgames match spooky_stairs greedy forgetful:miss=0.2 -o steps=9
      ghostgames match shell_game follower -o ghosts=5 -o swaps=64
    """
    with without_garbage_collection():
        from ghostgames_agents.analysis import analyst_for
        from ghostgames_env.simulation.ruleset import find_ruleset
        from ghostgames_experiments.matches.match import match, seats_for

    loaded = load_game(game, options, **seats_for(find_ruleset(game), given["agents"]))
    if not (record := given.pop("record") or ()) and out:
        raise click.ClickException("--out is for the games of --record; give that too")
    with (
        out_or_new(out, "match") if record else nullcontext() as kept,
        working("playing") as update,
    ):
        result = match(loaded, **given, record=record, out=kept, progress=update)
    show(result, as_json)
    is_left_out = given["luck"] is None and not result["agents"][0]["corrected"]
    if is_left_out and analyst_for(loaded).measures_luck():
        click.echo(NO_LUCK, err=as_json)
    if record:
        click.echo(f"The records are in {kept}", err=as_json)


@click.command()
@click.option(
    "--steps", type=int, help="Training steps for each game, for a shorter or longer run."
)
@click.option("--games", default=4000, help="Games against each baseline.")
@seed_option
@click.option("--out", type=PATH, metavar="DIR", help="Keep the agents in this folder.")
def demo(steps: int | None, games: int, seed: int, out: Path | None) -> None:
    """Train an agent on each game and play it against the baselines.

    It takes a few minutes on two cores, and needs the [train] extra.
    """
    from ghostgames_experiments.cli.demo import run_demo

    run_demo(steps, games, seed, out)
