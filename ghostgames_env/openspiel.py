"""Importing this registers the games with OpenSpiel. Needs the [openspiel] extra."""

from ghostgames_env.utils.extras import require_extra as _require_extra

_require_extra("openspiel")

from ghostgames_env.adapters.openspiel.game import load  # noqa: E402

__all__ = ["load"]
