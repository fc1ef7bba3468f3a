"""`ghostgames solve` and `exploit`. Commands import what they need when run."""

from collections.abc import Sequence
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
from ghostgames_experiments.cli.output import show, working


@click.command()
@click.argument("game")
@game_options
@click.option("--costs", is_flag=True, help="With secret swaps: also what not bluffing costs.")
@json_option
def solve(game: str, options: Sequence[str], costs: bool, as_json: bool) -> None:
    """Solve Spooky Stairs.

    Without secret swaps, it prints the chance that the first of two players wins under perfect
    play. A small game with them is solved by CFR. Solutions are kept in your cache folder, for
    the agents `optimal` and `equilibrium` and for the studies.

    \b
      ghostgames solve spooky_stairs -o steps=9
      ghostgames solve spooky_stairs -o preset=medium --costs
    """
    from ghostgames_experiments.studies.equilibrium import solution_of

    with working("solving") as update:
        result = solution_of(load_game(game, options, players=2), costs, update)
    show(result, as_json)


@click.command(epilog=AGENT_HELP)
@click.argument("agent")
@click.option("--game", help="Needed only if the agent does not tell which game it plays.")
@game_options
@click.option("--steps", default=2_000_000, help="The budget: the best response's decisions.")
@click.option("--games", default=20_000, help="Fresh games to measure it on.")
@click.option(
    "--responder",
    "responders",
    multiple=True,
    metavar="KIND",
    help="ppo, belief, insider, td or shipped. Repeatable.  [default: those that fit]",
)
@settings_option
@click.option(
    "--exact/--no-exact", default=None, help="Solve for the exact gain.  [default: where quick]"
)
@seed_option
@click.option("--device", default="cpu", help="A torch device, such as cuda, or auto.")
@click.option("--out", type=PATH, metavar="DIR", help="Keep the ppo responder in this folder.")
@json_option
def exploit(
    agent: str,
    game: str | None,
    options: Sequence[str],
    settings: Sequence[str],
    responders: Sequence[str],
    as_json: bool,
    **arguments: Any,
) -> None:
    """Look for a best response to a frozen agent. Needs the [train] extra.

    Its gain over a fair share of the wins is a lower bound on how exploitable the agent is. A
    checkpoint is played under the options that it was trained with, and others by two players.

    \b
      ghostgames exploit selfplay
      ghostgames exploit greedy -o steps=6 --exact
      ghostgames exploit bluffer -o preset=tiny --exact --responder shipped
    """
    from ghostgames_env.utils.key_values import parse_settings
    from ghostgames_experiments.cli.home_game import game_for
    from ghostgames_experiments.studies.exploit import measure

    loaded = game_for(agent, game, options)
    arguments |= {"settings": parse_settings("setting", settings), "responders": responders or None}
    with working("responding") as update:
        result = measure.exploit(loaded, agent, progress=update, **arguments)
    show(result, as_json)
