"""What all adapters share: spaces, render modes, and what an illegal action leads to."""

import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ghostgames_env.api.game import Game, as_game
from ghostgames_env.simulation.options import Options
from ghostgames_env.simulation.ruleset import find_ruleset
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError


def unit_box(size: int) -> spaces.Space[Any]:
    return spaces.Box(0.0, 1.0, (size,), np.float32)


class _UnbiddenError(InputError, TypeError):
    """TorchRL asks for a `frameskip` unbidden, and does without it on a TypeError."""


def game_for(maker: Callable[..., object], game: Game | str, options: Options) -> Game:
    """Options arrive as spare keywords, so a misspelt one may be one of the maker's arguments."""
    if "frameskip" in options:
        raise _UnbiddenError("unexpected keyword argument 'frameskip'")  # TorchRL needs these words
    if isinstance(game, str):
        own = inspect.signature(maker).parameters.keys() - {"game", "options"}
        ruleset = find_ruleset(game)
        known = [*ruleset.option_names, *sorted(own)]
        for name in options:
            if name not in known:
                raise checks.unknown(f"{ruleset.name} option", name, known)
    return as_game(game, options)


def reset_options(options: object, unsupported: Sequence[str] = ()) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise checks.refuse("options", "a dict or None", options)
    for key in unsupported:
        if options and key in options:
            raise InputError(f"this environment's reset does not take the option {key!r}")
    return options or {}


class IllegalActions:
    """`on_illegal` covers actions that the mask forbids; what is no action at all always raises."""

    def __init__(self, on_illegal: object) -> None:
        self._lose = checks.choice("on_illegal", on_illegal, ("raise", "lose")) == "lose"
        self._warned = False

    def raise_or_warn(self, tables: StateBatch, row: int, action: int) -> None:
        if not self._lose:
            tables.check(np.array([row]), np.array([action]))
        # Later warnings are all alike, so that Python shows only one of them.
        cause = "another illegal action" if self._warned else tables.why_illegal(row, action)
        self._warned = True
        warnings.warn(
            f"{cause}. That seat loses the game: use the action mask, or on_illegal='raise'.",
            stacklevel=4,
        )
