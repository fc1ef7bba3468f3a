"""`ghostgames dataset`. It imports what it needs when run."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ghostgames_experiments.cli.options import (
    AGENT_HELP,
    PATH,
    game_options,
    json_option,
    load_game,
    seed_option,
)
from ghostgames_experiments.cli.output import working


@click.command(epilog=AGENT_HELP)
@click.argument("game")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@game_options
@click.option("--games", default=1000, help="How many to play; rounded up to whole blocks.")
@seed_option
@click.option("--out", type=PATH, required=True, metavar="FILE.parquet", help="A new file.")
@json_option
def dataset(game: str, options: Sequence[str], out: Path, as_json: bool, **given: Any) -> None:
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

    loaded = load_game(game, options, **seats_for(find_ruleset(game), given["agents"]))
    with working("playing") as update:
        result = dataset(loaded, **given, out=out, progress=update)
    if as_json:
        click.echo(json.dumps(result, indent=2))
        return
    terminal.say(f"{out}: {result['rows']:,} decisions of {result['games']:,} games")
    terminal.say(*invalid_reply_notes(result["agents"]))
    terminal.print_table(
        ["column", "hidden from the agent", "meaning"],
        ([name, "yes" * c["hidden"], c["meaning"]] for name, c in result["columns"].items()),
    )
