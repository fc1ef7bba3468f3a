"""Spooky Stairs, Casper and the shell game, for reinforcement learning. Start with `load`."""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from ghostgames_env.api.batch import Batch, Step
from ghostgames_env.api.game import Game, Playouts, load
from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.api.state import State
from ghostgames_env.play.agent import Agent
from ghostgames_env.simulation.state_struct import CHANCE, TERMINAL

__all__ = [
    "CHANCE",
    "TERMINAL",
    "Agent",
    "Batch",
    "Game",
    "GameRecord",
    "Playouts",
    "State",
    "Step",
    "load",
]

# Importing a game registers it.
_import_module(f"{__name__}.games.spooky_stairs")
_import_module(f"{__name__}.games.casper")
_import_module(f"{__name__}.games.shell_game")
_import_module(f"{__name__}.old_pickles")


def __getattr__(name: str) -> _ModuleType:
    # Imported on first use, since `sb3` brings in torch and `openspiel` needs its extra.
    environments = "casper_v0", "shell_game_v0", "spooky_stairs_v0"
    if name in ("sb3", "openspiel", "transitions", *environments):
        return _import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
