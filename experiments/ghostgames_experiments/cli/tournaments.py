"""`ghostgames tournament` and `benchmark`. Commands import what they need when run."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ghostgames_experiments.cli.imports import without_garbage_collection
from ghostgames_experiments.cli.options import (
    AGENT_HELP,
    PATH,
    game_options,
    json_option,
    luck_option,
    parse_options,
    record_option,
    worker_options,
)
from ghostgames_experiments.cli.output import NO_LUCK, show, working

if TYPE_CHECKING:
    from ghostgames_experiments.benchmarks.seeds import SeedsBenchmark
    from ghostgames_experiments.tournaments.competition import Competition

_out = click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="Where results are saved as they come.  [default: a folder in runs/, named after them]",
)


def _play(
    competition: "Competition | SeedsBenchmark",
    out: Path | None,
    jobs: int,
    ray: str | None,
    as_json: bool,
) -> Any:

    with redirect_stdout(sys.stderr):
        out = out or competition.default_folder()
    try:
        with working("playing") as update:
            result = competition.play(out, jobs, ray, update)
    except KeyboardInterrupt:
        click.echo("\nFinished rounds are saved. Run the same command to go on.", err=True)
        raise
    show(result, as_json)
    click.echo(f"The results are in {out}", err=as_json)
    return result


def _refuse_failures(failures: Sequence[Any]) -> None:
    if failures:
        names = ", ".join(dict.fromkeys(failure["agent"] for failure in failures))
        raise click.ClickException(f"{names} failed; the other results stand")


@click.command(epilog=AGENT_HELP)
@click.argument("game", required=False)
@click.argument("agents", nargs=-1, metavar="[AGENT AGENT...]")
@click.option("--config", type=PATH, metavar="FILE", help="A TOML file. Flags override it.")
@game_options
@click.option("--games", type=int, help="For each line-up, in whole blocks.  [default: 1000]")
@click.option("--seed", type=int, help="The same seed gives the same result.  [default: 0]")
@luck_option
@record_option
@_out
@worker_options
@json_option
def tournament(
    config: Path | None,
    options: Sequence[str],
    out: Path | None,
    jobs: int,
    ray: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Play every line-up of some agents, and rate them.

    All line-ups meet the same dice, with two players unless you give -o players=N. It prints
    standings, a payoff table and results by seat, and writes them as JSON, CSV and report.html.
    After a stop, the same command goes on.

    \b
      ghostgames tournament spooky_stairs optimal greedy forgetful random
      ghostgames tournament casper value heuristic random -o players=3 --jobs 2
    """
    with without_garbage_collection():
        from ghostgames_agents.analysis import analyst_for
        from ghostgames_env import Game
        from ghostgames_env.simulation.ruleset import find_ruleset
        from ghostgames_experiments.tournaments.config import read_config
        from ghostgames_experiments.tournaments.tournament import Tournament

    given = dict(read_config(config) if config else {})
    given |= {name: value for name, value in flags.items() if value not in (None, ())}
    if "game" not in given:
        raise click.ClickException("name a game, as GAME or as `game` in the config file")
    ruleset = find_ruleset(given.pop("game"))
    layers = ruleset.seats(2), given.pop("options", {}), parse_options(options)
    game = Game(ruleset, ruleset.expand(*layers))
    could_correct = analyst_for(game).measures_luck() and "luck" not in given
    with redirect_stdout(sys.stderr):
        competition = Tournament(game, given.pop("agents", []), **given)
    result = _play(competition, out, jobs, ray, as_json)
    if could_correct and not result["luck"]:
        click.echo(NO_LUCK, err=as_json)
    _refuse_failures(result["failures"])


@click.command(epilog=AGENT_HELP)
@click.argument("agent", required=False)
@click.option(
    "--suite",
    "suites",
    multiple=True,
    metavar="NAME",
    help="memory-v2, bluffing-v2, casper-v1, sight-v0, tracking-v0, bluffing-exact-v1 or an older "
    "version; or one part, such as memory-v2/short. Repeatable.  [default: those that fit a run's "
    "game; for other agents, those of the first five that they can play]",
)
@click.option("--games", type=int, help="For each opponent or length, in a non-standard trial.")
@_out
@worker_options
@json_option
def benchmark(agent: str | None, suites: Sequence[str], games: int | None, **where: Any) -> None:
    """Run the standard suites, and set an agent beside the shipped ones.

    A suite has fixed options, opponents and seeds, so its scores compare between papers. Without
    an AGENT, this shows the leaderboard.

    \b
      ghostgames benchmark runs/stairs
      ghostgames benchmark my_module:policy --suite memory-v2
      ghostgames benchmark runs/shell --suite tracking-v0/medium
    """
    from ghostgames_experiments.benchmarks import report
    from ghostgames_experiments.benchmarks.benchmark import benchmark_of
    from ghostgames_experiments.benchmarks.suites import ALL_SUITES, leaderboard, suite_names

    if agent is not None:
        with redirect_stdout(sys.stderr):
            competition = benchmark_of(agent, suites or None, games)
        result = _play(competition, **where)
        _refuse_failures([failure for suite in result["suites"] for failure in suite["failures"]])
    elif (games, where["out"], where["jobs"], where["ray"]) != (None, None, 1, None):
        raise click.ClickException("name an AGENT; without one, there is only the leaderboard")
    elif where["as_json"]:
        board = leaderboard()
        shown = {name: board[name] for name in suite_names(suites or ALL_SUITES)}
        click.echo(json.dumps({"format": 1, "suites": shown}, indent=2))
    else:
        report.print_leaderboard(suite_names(suites or ALL_SUITES))
