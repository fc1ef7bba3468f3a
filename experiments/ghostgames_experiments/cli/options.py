"""Arguments that several commands share."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ghostgames_env import Game

AGENT_HELP = """\b
An AGENT is one of:
  a name with optional settings   greedy, forgetful:miss=0.1
  a training folder or checkpoint runs/first
  an SB3 model (this runs pickle) model.zip
  your own class or function      my_module:MyAgent
`ghostgames list` shows the games, their options and the names."""


class _Path(click.Path):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        """A shell leaves ~ as it is in --out=~/runs."""
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


PATH = _Path(path_type=Path)

game_options = click.option(
    "-o",
    "--option",
    "options",
    multiple=True,
    metavar="OPTION=VALUE",
    help="A game option, such as disk_swap=true, sight=6 or 'spinner=[[1,4],[5,5]]'. Repeatable.",
)
settings_option = click.option(
    "-s",
    "--set",
    "settings",
    multiple=True,
    metavar="SETTING=VALUE",
    help="A setting of the algorithm, such as frames=3, cell=lstm or aux_coef=2. Repeatable.",
)
seed_option = click.option("--seed", default=0, help="The same seed gives the same result.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
luck_option = click.option(
    "--luck/--no-luck",
    default=None,
    help="Also correct win rates for the luck of the dice.  [default: wherever that is quick]",
)


class Numbers(click.ParamType):  # type: ignore[type-arg]
    """Such as 0-9,17."""

    name = "numbers"
    _MOST = 1_000_000

    def convert(self, value: Any, param: Any, ctx: Any) -> list[int]:
        numbers: list[int] = []
        for part in str(value).split(","):
            if not (found := re.fullmatch(r"\s*(\d{1,20})(?:-(\d{1,20}))?\s*", part)):
                self.fail(f"{value!r} is not like 0,3 or 0-9")
            first, last = int(found[1]), int(found[2] or found[1])
            if not 0 <= last - first < self._MOST - len(numbers):
                self.fail(f"{part!r} runs backwards, or has too many numbers")
            numbers += range(first, last + 1)
        return numbers


record_option = click.option(
    "--record", type=Numbers(), help="Save these games for `replay`, such as 0 or 0-9,17."
)


def worker_options(command: Callable[..., None]) -> Callable[..., None]:
    jobs = click.option("--jobs", default=1, help="Local processes to spread the work over.")
    ray = click.option(
        "--ray", metavar="ADDRESS", help="A Ray cluster to use instead. Needs the [ray] extra."
    )
    return jobs(ray(command))


def parse_options(items: Sequence[str]) -> dict[str, Any]:
    from ghostgames_env.simulation.ruleset import RULESETS
    from ghostgames_env.utils.key_values import parse_settings

    options = parse_settings("option", items)
    for option in (option for ruleset in RULESETS.values() for option in ruleset.options):
        # Typed in any case, "none" is None, except where it is the option's own word.
        none, value = "none" if isinstance(option.default, str) else None, options.get(option.name)
        if isinstance(value, list | tuple):
            options[option.name] = [none if str(item).lower() == "none" else item for item in value]
        elif option.name in options and str(value).lower() == "none":
            options[option.name] = none
    return options


def load_game(name: str, items: Sequence[str], players: int = 2, **defaults: Any) -> "Game":
    """`players` and `defaults` hold unless the user's options, or the game, say otherwise."""
    from ghostgames_env import Game
    from ghostgames_env.simulation.ruleset import find_ruleset

    ruleset = find_ruleset(name)
    return Game(ruleset, ruleset.expand(ruleset.seats(players), defaults, parse_options(items)))
