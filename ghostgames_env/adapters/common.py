"""What all adapters share: spaces, options and starting positions."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np
from gymnasium import spaces

from ghostgames_env.api.game import Game, as_game
from ghostgames_env.play.views import STAMP
from ghostgames_env.simulation.options import Options
from ghostgames_env.simulation.ruleset import Position, find_ruleset
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import starting_state
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Structs


def unit_box(size: int) -> spaces.Space[Any]:
    return spaces.Box(0.0, 1.0, (size,), np.float32)


def stamped_actions(game: Game, is_vec_env: bool = False) -> spaces.Space[Any]:
    """A model saves its spaces, and wrappers leave this one alone. So the stamp tells its game."""
    actions = spaces.Discrete(game.num_actions)
    setattr(actions, STAMP, {"game": game.id, "options": game.options, "is_vec_env": is_vec_env})
    return actions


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


def position_in(options: object) -> Any:
    """From the options of a `reset`."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise checks.refuse("options", "a dict or None", options)
    unknown = [key for key in options if key != "position"]
    if unknown and not (unknown == ["options"] and options["options"] == 1):  # PettingZoo's tests
        raise InputError(
            f"reset() cannot use the options {checks.shown(unknown)}. Its only one is "
            "options={'position': ...}; a game's options are given when the environment is made"
        )
    return options.get("position")


def starting_states(game: Game, positions: object, tables: int) -> Structs | None:
    """From one position for all tables, or a list with a position or None for each."""
    if not isinstance(positions, list | tuple):
        return None if positions is None else starting_state(game, cast(Position, positions))
    blank = simulator_of(game).blank
    starts = checks.listed(
        "position", positions, tables, lambda _, p: blank if p is None else starting_state(game, p)
    )
    is_any_given = any(start is not blank for start in starts)
    return np.concatenate(starts, dtype=blank.dtype) if is_any_given else None
