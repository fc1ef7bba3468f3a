"""`ghostgames solve`. Commands import what they need when run."""

import json
from collections.abc import Sequence

import click

from ghostgames_experiments.cli.options import (
    game_options,
    json_option,
    load_game,
)


@click.command()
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
