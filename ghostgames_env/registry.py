"""The list of games, registered with the core, PettingZoo and Gymnasium."""

import gymnasium
import pettingzoo

from ghostgames_env.games import casper, spooky_stairs
from ghostgames_env.simulation.ruleset import RULESETS, Ruleset

GAMES = (spooky_stairs.RULESET, casper.RULESET)


def register_games() -> None:
    for ruleset in GAMES:
        RULESETS[ruleset.id] = ruleset
        _register_environments(ruleset)


def _register_environments(ruleset: Ruleset) -> None:
    adapters, game = "ghostgames_env.adapters", {"game": ruleset.id}
    name = f"ghostgames/{ruleset.id}"
    pettingzoo.register("aec", name, f"{adapters}.pettingzoo.aec:AECGameEnv", kwargs=game)
    pettingzoo.register(
        "parallel", name, f"{adapters}.pettingzoo.parallel:ParallelGameEnv", kwargs=game
    )
    gymnasium.register(
        f"ghostgames/{ruleset.name.title().replace('_', '')}-v{ruleset.version}",
        entry_point=f"{adapters}.gymnasium.env:LearnerEnv",
        vector_entry_point=f"{adapters}.gymnasium.vector_env:LearnerVectorEnv",
        kwargs=game,
        # The environment checks its own input, and wrappers would hide `action_masks()`.
        order_enforce=False,
        disable_env_checker=True,
    )
