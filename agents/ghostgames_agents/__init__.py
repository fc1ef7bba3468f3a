"""Agents for the games of `ghostgames_env`. `load` builds any of them by name."""

from importlib import import_module as _import_module

from ghostgames_agents.spooky_stairs.beliefs.tracker import BeliefTracker
from ghostgames_agents.spooky_stairs.responses import best_response, exploitability
from ghostgames_agents.spooky_stairs.solver.best_response import BestResponse
from ghostgames_agents.spooky_stairs.solver.perfect_play import Solution, solve
from ghostgames_env.engine import load_agent as load

__all__ = [
    "BeliefTracker",
    "BestResponse",
    "Solution",
    "best_response",
    "exploitability",
    "load",
    "solve",
]

# Importing these registers each game's analyst and networks.
_import_module(f"{__name__}.casper.analyst")
_import_module(f"{__name__}.spooky_stairs.analyst")
