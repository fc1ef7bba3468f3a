"""`ghostgames replay` and `play`. Commands import what they need when run."""

import os
import threading
import time
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ghostgames_experiments.cli.options import AGENT_HELP, PATH, Numbers, game_options, load_game


@click.command()
@click.argument("file", type=PATH)
@click.option("--out", type=PATH, metavar="FILE", help="Write a .gif, or an .html page.")
@click.option(
    "--view",
    help="A seat, spectators or x-ray.  [default: x-ray for words, spectators for most pictures]",
)
@click.option("--moves", type=Numbers(), metavar="A-B", help="Only these, in words or a GIF.")
@click.option(
    "--observer",
    help="The model behind a page's beliefs. In Spooky Stairs: coin_toss (the default), reader "
    "or credulous.",
)
@click.option("--width", type=int, help="Of a GIF, in pixels.  [default: 832]")
def replay(
    file: Path, out: Path | None, view: str | None, moves: list[int] | None, **more: Any
) -> None:
    """Tell a recorded game in words, or draw it.

    The page has every view, each seat's beliefs, feints and decoys, and each mistake's better move.

    \b
      ghostgames match spooky_stairs forgetful optimal --record 0 --out runs/one
      ghostgames replay runs/one/game-0.json --out game.html
    """
    from ghostgames_env.utils.key_values import parse_value
    from ghostgames_experiments.viewing.replay import replay

    span = range(moves[0], moves[-1] + 1) if moves else None
    if moves and moves != list(span or ()):
        raise click.ClickException("--moves takes one stretch of the game, such as 10-40")
    words = replay(file, out, view=view and parse_value(view), moves=span, **more)
    click.echo(words or f"Wrote {out}")


@click.command(epilog=AGENT_HELP)
@click.argument("game")
@click.option("--against", multiple=True, metavar="AGENT...", help="One for each other seat.")
@click.argument("more", nargs=-1, metavar="")
@game_options
@click.option("--seat", default=0, help="Yours.")
@click.option("--seed", type=int, help="The same seed gives the same dice.  [default: a fresh one]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
@click.option(
    "--out", type=PATH, metavar="DIR", help="For finished games.  [default: one in runs/]"
)
def play(
    game: str,
    against: Sequence[str],
    more: Sequence[str],
    options: Sequence[str],
    seat: int,
    seed: int | None,
    port: int,
    browser: bool,
    out: Path | None,
) -> None:
    """Play against agents, in your browser.

    The page is served to this machine only, until you press Ctrl-C. Its address holds a secret.

    \b
      ghostgames play spooky_stairs --against optimal
      ghostgames play spooky_stairs --against bluffer reader -o secret_swaps=true
      ghostgames play casper --against value heuristic heuristic
      ghostgames play shell_game -o swaps=5
    """
    from ghostgames_env.simulation.chance import fresh_seed
    from ghostgames_env.simulation.ruleset import find_ruleset
    from ghostgames_experiments.viewing.server import open_server
    from ghostgames_experiments.viewing.session import Session

    rivals = [*against, *more]
    if against[1:] and more:  # click does not tell where these stood among the others
        click.echo(f"The rivals sit in the order {', '.join(rivals)}", err=True)
    ruleset = find_ruleset(game)
    if rivals:
        ruleset.require_rivals("opponents")
    if not (ruleset.is_solo or 1 <= len(rivals) <= 3):
        raise click.ClickException("give 1 to 3 agents to play, such as --against random")
    loaded = load_game(game, options, players=len(rivals) + 1)
    rivals *= loaded.players - 1 if len(rivals) == 1 else 1
    out = out or Path("runs", f"play-{time.strftime('%Y-%m-%d-%H%M%S')}-{os.getpid()}")
    session = Session(loaded, rivals, seat, fresh_seed() if seed is None else seed, out)
    server, address = open_server(session, port)
    click.echo(f"Play at {address} and press Ctrl-C here when you are done.")
    click.echo(f"Finished games are saved in {out}")
    if browser:
        # A text browser would not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()
