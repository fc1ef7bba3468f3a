"""Agents for the games of `ghostgames_env`. `load` builds any of them by name."""

from ghostgames_agents.spooky_stairs.beliefs.tracker import BeliefTracker
from ghostgames_agents.spooky_stairs.solver.best_response import (
    BestResponse,
    best_response,
    exploitability,
)
from ghostgames_agents.spooky_stairs.solver.perfect_play import Solution, solve
from ghostgames_env.play.agent_loading import load_agent as load

__all__ = [
    "BeliefTracker",
    "BestResponse",
    "Solution",
    "best_response",
    "exploitability",
    "load",
    "solve",
]
