"""`ghostgames solve` and `exploit`. Commands import what they need when run."""

import json
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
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
    settings_option,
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


@click.command(epilog=AGENT_HELP)
@click.argument("agent")
@click.option("--game", help="Needed only if the agent does not tell which game it plays.")
@game_options
@click.option("--steps", default=2_000_000, help="The budget: the best response's decisions.")
@click.option("--games", default=20_000, help="Fresh games to measure it on.")
@settings_option
@click.option("--exact", is_flag=True, help="Also solve for the exact gain, where possible.")
@seed_option
@click.option("--device", default="cpu", help="A torch device, such as cuda, or auto.")
@click.option("--out", type=PATH, metavar="DIR", help="Keep the best response in this folder.")
@json_option
def exploit(
    agent: str,
    game: str | None,
    options: Sequence[str],
    settings: Sequence[str],
    out: Path | None,
    games: int,
    exact: bool,
    as_json: bool,
    **run: Any,
) -> None:
    """Train a best response to a frozen agent. Needs the [train] extra.

    Its gain over a fair share of the wins is a lower bound on how exploitable the agent is. A
    checkpoint is played under the options that it was trained with, and others by two players.

    \b
      ghostgames exploit selfplay
      ghostgames exploit greedy -o steps=6 --exact
    """
    from ghostgames_env.engine import find_ruleset, parse_settings
    from ghostgames_experiments.studies.exploit import measure, report
    from ghostgames_experiments.training.printing import training_bar

    home = measure.home_game(agent)
    if home and (game is None or find_ruleset(game).id == home.id):
        loaded = load_game(home.id, options, **home.options)
    elif game:
        loaded = load_game(game, options, players=2)
    else:
        raise click.ClickException(f"cannot tell which game {agent!r} plays; give --game")
    with (
        tempfile.TemporaryDirectory() as scratch,
        training_bar("training") as watch,
        redirect_stdout(sys.stderr),
    ):
        run["settings"] = parse_settings("setting", settings)
        result = measure.exploit(loaded, agent, out or Path(scratch), run, games, exact, watch)
    if as_json:
        click.echo(json.dumps(result, indent=2))
    else:
        report.print_exploit(result, repr(loaded))
