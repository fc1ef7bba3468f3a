"""`ghostgames study`. Commands import what they need when run."""

from collections.abc import Callable, Sequence
from functools import partial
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
from ghostgames_experiments.cli.output import show_and_save

_games = click.option("--games", default=4000, help="Games for each condition, in whole blocks.")
_out = click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="A new or empty folder for the JSON and the plots.  [default: runs/STUDY-N]",
)


def _study_options(command: Callable[..., None]) -> Callable[..., None]:
    return game_options(_games(seed_option(_out(json_option(command)))))


@click.group()
def study() -> None:
    """Measure memory, hidden states, bluffing, or the cost of limited sight.

    Each study prints tables with 95% intervals, and writes JSON and plots. They are for two
    players unless you give -o players=N.
    """


def _run(
    name: str, measure: Callable[..., Any], games: int, seed: int, out: Path | None, as_json: bool
) -> None:
    show_and_save(partial(measure, games=games, seed=seed), name, out, as_json)


@study.command(epilog=AGENT_HELP)
@click.argument("agent")
@_study_options
def memory(agent: str, options: Sequence[str], **common: Any) -> None:
    """What forgetting costs an agent in Spooky Stairs.

    Its exact regret (two players), how often it moves its own ghost, and its win rate with and
    without its memory, beside an agent that forgets nothing. By default an agent without its
    memory is still shown its own last action; -o recall=rivals_only takes that away too.

    \b
      ghostgames study memory forgetful:miss=0.1 -o recall=rivals_only
    """
    from ghostgames_experiments import study_memory

    game = load_game("spooky_stairs", options, players=2)
    _run("memory", partial(study_memory, game, agent), **common)


@study.command(epilog=AGENT_HELP)
@click.argument("agent")
@click.option("--game", help="The game.  [default: the agent's own]")
@click.option("--against", metavar="AGENT", help="Who takes the other seats.  [default: random]")
@_study_options
def probe(
    agent: str, game: str | None, against: str | None, options: Sequence[str], **common: Any
) -> None:
    """How well an agent's hidden state tells where each hidden piece is.

    It fits a linear probe on some games and scores it on others, beside a probe of the observation
    alone. The game is the one that AGENT was trained on, with its options, or else Spooky Stairs.

    \b
      ghostgames study probe recurrent
      ghostgames study probe scout -o sight=0
    """
    from ghostgames_experiments import study_probe
    from ghostgames_experiments.cli.home_game import game_for

    loaded = game_for(agent, game, options, usual="spooky_stairs")
    _run("probe", partial(study_probe, loaded, agent, against=against), **common)


@study.command(epilog=AGENT_HELP)
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@click.option("--against", default="reader", metavar="AGENT", help="Who takes the other seats.")
@click.option(
    "--observer", default="reader", help="Whose belief is measured: reader, credulous or coin_toss."
)
@_study_options
def bluffing(
    agents: Sequence[str], against: str, observer: str, options: Sequence[str], **common: Any
) -> None:
    """How agents deceive in Spooky Stairs with secret swaps, and what it gains them.

    \b
      ghostgames study bluffing bluffer credulous --against reader
    """
    from ghostgames_experiments import study_bluffing

    game = load_game("spooky_stairs", options, players=2, secret_swaps=True)
    measure = partial(study_bluffing, game, agents, against=against, observer=observer)
    _run("bluffing", measure, **common)


@study.command(epilog=AGENT_HELP)
@click.argument("agent", default="tracker")
@click.option(
    "--sight", "sights", multiple=True, default=[0, 2, 4, 8], help="One to try. Repeatable."
)
@_study_options
def sight(agent: str, sights: Sequence[int], options: Sequence[str], **common: Any) -> None:
    """What limited sight costs in Casper, with and without memory.

    AGENT (by default `tracker`) alone has its sight limited, against `heuristic`.
    """
    from ghostgames_experiments import study_sight

    game = load_game("casper", options, players=2)
    _run("sight", partial(study_sight, game, agent, sights=sights), **common)
