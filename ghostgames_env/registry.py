"""Makes a game known to `load`, PettingZoo and Gymnasium."""

import inspect
from typing import Any

import gymnasium
import pettingzoo

from ghostgames_env.simulation.ruleset import HOME_MODULES, RULESETS, Ruleset
from ghostgames_env.utils.errors import InputError


def register_game(ruleset: Ruleset[Any]) -> None:
    """Call it as a module is imported, so that a worker that imports the module knows the game."""
    ruleset.check()
    caller: Any = inspect.currentframe()
    home = caller.f_back.f_globals["__name__"]
    # The same module may, as when a notebook's cell is run again.
    if HOME_MODULES.setdefault(ruleset.id, home) != home:
        raise InputError(f"{ruleset.id} is taken: give your game another name or version")
    RULESETS[ruleset.id] = ruleset
    _register_environments(ruleset)


def _register_environments(ruleset: Ruleset[Any]) -> None:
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
