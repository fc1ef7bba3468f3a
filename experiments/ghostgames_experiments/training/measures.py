"""What a run can log of its agent at each evaluation, besides win rates."""

from collections.abc import Callable

from ghostgames_agents import exploitability
from ghostgames_agents.spooky_stairs.feints import feint_rate
from ghostgames_agents.spooky_stairs.tree_solver.size import has_secrets, require_small
from ghostgames_env import Agent, Game
from ghostgames_env.engine import InputError

# Each is called with the game, the agent, a number of games and a seed.
MEASURES: dict[str, Callable[[Game, Agent, int, int], float]] = {
    "exploitability": lambda game, agent, games, seed: exploitability(game, agent),
    "feint_rate": feint_rate,
}


def require_measurable(game: Game, measure: str) -> None:
    if not has_secrets(game):
        raise InputError(f"the measure {measure!r} is for Spooky Stairs with secret_swaps")
    if measure == "exploitability":
        require_small(game, "the measure 'exploitability'")
