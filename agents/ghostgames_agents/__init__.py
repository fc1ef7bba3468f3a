"""Agents for the games of `ghostgames_env`. `load` builds any of them by name."""

from importlib import import_module as _import_module

from ghostgames_agents.recipes import register_recipes
from ghostgames_agents.spooky_stairs.beliefs.tracker import BeliefTracker
from ghostgames_agents.spooky_stairs.responses import best_response, exploitability, gains_by_turn
from ghostgames_agents.spooky_stairs.solver.best_response import BestResponse
from ghostgames_agents.spooky_stairs.solver.perfect_play import Solution, solve
from ghostgames_agents.text.agent import TextAgent
from ghostgames_env.play.agent_loading import load_agent as load

__all__ = [
    "BeliefTracker",
    "BestResponse",
    "Solution",
    "TextAgent",
    "best_response",
    "exploitability",
    "gains_by_turn",
    "load",
    "register_recipes",
    "solve",
]

# Importing these registers each game's analyst, networks, narrator and recipes.
for _module in (
    *("casper.analyst", "casper.narrator", "casper.recipes", "casper.scout"),
    *("shell_game.narrator", "shell_game.recipes"),
    *("spooky_stairs.analyst", "spooky_stairs.narrator", "spooky_stairs.recipes"),
    "spooky_stairs.public_belief.agent",
):
    _import_module(f"{__name__}.{_module}")
