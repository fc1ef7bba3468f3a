"""Importing this registers the games with OpenSpiel. Needs the [openspiel] extra."""

from importlib import import_module as _import_module

from ghostgames_env.utils.extras import require_extra as _require_extra

__all__: list[str] = []

_require_extra("openspiel")
_import_module("ghostgames_env.adapters.openspiel.game")
