"""Agents for the games of `ghostgames_env`. `load` builds any of them by name."""

from ghostgames_agents.spooky_stairs.beliefs import BeliefTracker
from ghostgames_agents.spooky_stairs.responses import BestResponse, best_response, exploitability
from ghostgames_agents.spooky_stairs.solver import Solution, solve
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
