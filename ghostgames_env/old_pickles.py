"""Lets pickles of the first release find their functions, as in a .zip that holds a `Game`."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

_MOVED = {
    "core": "api",
    "core.game": "api.game",
    "adapters.openspiel_game": "adapters.openspiel.game",
    "adapters.openspiel_state": "adapters.openspiel.state",
}
_FUNCTIONS = {"as_game": "as_game", "_loaded": "_loaded", "_replayed": "replayed"}


def _look_up(module: str, name: str) -> object:
    if name not in _FUNCTIONS:  # some tools look through every module
        raise AttributeError(name)
    return getattr(import_module(f"{__package__}.{module}"), _FUNCTIONS[name])


for _old, _new in _MOVED.items():
    _alias = sys.modules[f"{__package__}.{_old}"] = ModuleType(f"{__package__}.{_old}")
    vars(_alias).update(__getattr__=partial(_look_up, _new), __path__=[])
