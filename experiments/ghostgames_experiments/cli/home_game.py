"""The game of a command that is given only an agent."""

from collections.abc import Sequence
from typing import Any

import click

from ghostgames_agents.networks.checkpoint import trained_game
from ghostgames_env import Game
from ghostgames_env.play.agent_loading import is_path, named_agents
from ghostgames_env.simulation.ruleset import find_ruleset
from ghostgames_env.utils import checks
from ghostgames_experiments.cli.options import load_game


def game_for(
    agent: str, name: str | None, options: Sequence[str], usual: str | None = None
) -> Game:
    """The agent's own game unless another is named, or else the `usual` one, with these options."""
    home = _home_game(agent)
    if home and (name is None or find_ruleset(name).id == home.id):
        return load_game(home.id, options, **home.options)
    if name := name or usual:
        return _smallest_table(name, options)
    raise click.ClickException(f"cannot tell which game {agent!r} plays; give --game")


def _smallest_table(name: str, options: Sequence[str], **defaults: Any) -> Game:
    return load_game(name, options, **find_ruleset(name).seats(2) | defaults)


def _home_game(agent: str) -> Game | None:
    """The game that an agent was made for, if it tells."""
    name, colon, _ = agent.partition(":")
    name = name if is_path(agent) else name.lower()
    if name in named_agents():
        factory = named_agents()[name].load()
        games: Sequence[str] = getattr(factory, "games", ())
        options = getattr(factory, "usual_options", ())
        return _smallest_table(games[0], (), **dict(options)) if len(games) == 1 else None
    if not (colon or is_path(agent)):
        raise checks.unknown("agent", agent, named_agents(), "; or give a path or module:Class")
    return trained_game(agent)
