"""Lets Stable-Baselines3 open a .zip of version 0.1.0 whose policy was given a `Game`."""

import sys
from types import ModuleType

from ghostgames_env.api.game import as_game

for _name in ("core", "core.game"):
    _alias = sys.modules[f"{__package__}.{_name}"] = ModuleType(f"{__package__}.{_name}")
    vars(_alias).update(as_game=as_game, __path__=[])
