"""What all adapters share: spaces, render modes, and what an illegal action leads to."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ghostgames_env.core import checks
from ghostgames_env.core.tables import Tables

RENDER_MODES = ["ansi"]


def unit_box(size: int) -> spaces.Space[Any]:
    return spaces.Box(0.0, 1.0, (size,), np.float32)


def checked_render_mode(render_mode: object) -> str | None:
    return None if render_mode is None else checks.choice("render_mode", render_mode, RENDER_MODES)


def reset_options(options: object) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise checks.refuse("options", "a dict or None", options)
    return options or {}


def can_render(render_mode: str | None) -> bool:
    if render_mode is None:
        warnings.warn("render() needs an environment made with render_mode='ansi'", stacklevel=3)
    return render_mode is not None


class IllegalActions:
    """`on_illegal` covers actions that the mask forbids; what is no action at all always raises."""

    def __init__(self, on_illegal: object) -> None:
        self._lose = checks.choice("on_illegal", on_illegal, ("raise", "lose")) == "lose"
        self._warned = False

    def raise_or_warn(self, tables: Tables, row: int, action: int) -> None:
        if not self._lose:
            tables.check(np.array([row]), np.array([action]))
        # Later warnings are all alike, so that Python shows only one of them.
        cause = "another illegal action" if self._warned else tables.why_illegal(row, action)
        self._warned = True
        warnings.warn(
            f"{cause}. That seat loses the game: use the action mask, or on_illegal='raise'.",
            stacklevel=4,
        )
