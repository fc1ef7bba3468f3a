"""`ghostgames dataset`. It imports what it needs when run."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click

from ghostgames_experiments.cli.options import (
    AGENT_HELP,
    PATH,
    game_options,
    json_option,
    load_game,
    seed_option,
)


@click.command(epilog=AGENT_HELP)
@click.argument("game")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@game_options
@click.option("--games", default=1000, help="How many to play; rounded up to whole blocks.")
@seed_option
@click.option("--out", type=PATH, required=True, metavar="FILE.parquet", help="A new file.")
@json_option
def dataset(
    game: str,
    agents: Sequence[str],
    options: Sequence[str],
    games: int,
    seed: int,
    out: Path,
    as_json: bool,
) -> None:
    """Write a match's decisions to a Parquet file.

    Give one agent for each seat. Each row has an observation, its mask, the action, the return,
    and what the agent could not see. Needs the [data] extra.

    \b
      ghostgames dataset spooky_stairs optimal forgetful --games 2000 --out stairs.parquet
    """
    from ghostgames_env.simulation.ruleset import find_ruleset
    from ghostgames_experiments.datasets.writing import dataset
    from ghostgames_experiments.matches.invalid_replies import invalid_reply_notes
    from ghostgames_experiments.matches.match import seats_for
    from ghostgames_experiments.reporting import terminal

    loaded = load_game(game, options, **seats_for(find_ruleset(game), agents))
    # Whatever a user's agent prints must not end up in the JSON.
    with terminal.progress_bar("playing") as update, redirect_stdout(sys.stderr):
        result = dataset(loaded, agents, games, seed, out=out, progress=update)
    if as_json:
        click.echo(json.dumps(result, indent=2))
        return
    terminal.say(f"{out}: {result['rows']:,} decisions of {result['games']:,} games")
    for note in invalid_reply_notes(result["agents"]):
        terminal.say(note)
    terminal.print_table(
        ["column", "hidden from the agent", "meaning"],
        ([name, "yes" * c["hidden"], c["meaning"]] for name, c in result["columns"].items()),
    )
