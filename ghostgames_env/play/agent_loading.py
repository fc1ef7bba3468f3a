"""From a name, path, class, object or function to an agent.

Names other than `random` come from entry points, so that the games import no agents and other
packages can add their own.
"""

import inspect
import os
import re
from collections.abc import Callable
from functools import cache, reduce
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from types import ModuleType
from typing import Any, TypeAlias, cast

from ghostgames_env.api.game import Game
from ghostgames_env.play.agent import (
    Agent,
    FunctionAgent,
    RandomAgent,
    require_game,
    require_playable,
)
from ghostgames_env.simulation.options import RECALLS
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import GhostGamesError, InputError
from ghostgames_env.utils.key_values import parse_settings

AgentLike: TypeAlias = str | os.PathLike[str] | Agent | Callable[..., Any]

_IMPORT_PATH = re.compile(r"(?P<module>\w[\w.]*):(?P<member>\w[\w.]*)(?::(?P<settings>.*))?")
_FILE_SUFFIXES = (".py", ".zip", ".json", ".safetensors")
_BETWEEN_SETTINGS = re.compile(r",(?=\s*\w+\s*=)")


@cache
def named_agents() -> dict[str, EntryPoint]:
    group = "ghostgames.agents"
    random = EntryPoint("random", f"{RandomAgent.__module__}:{RandomAgent.__name__}", group)
    installed = sorted(entry_points(group=group), key=lambda entry: entry.name)
    return {entry.name: entry for entry in [random, *installed]}


def load_agent(agent: AgentLike, game: Game) -> Agent:
    """An agent for `game`, from any of these:

    - a name, with optional settings: "greedy", "forgetful:miss=0.1";
    - the path of a training folder, a checkpoint, or a Stable-Baselines3 .zip (runs pickle);
    - "module:Class", "module:Class:setting=1" or "module:function";
    - a class, an object with `act`, or a function `f(observation, mask)` of whole batches.
    """
    require_game(game)
    if isinstance(agent, os.PathLike):
        found = _from_path(os.fspath(agent), game)
    elif isinstance(agent, str):
        found = _from_text(agent, game)
    else:
        found = _from_object(agent, game, "", name_of(agent))
    require_playable(found, game)
    built_for = getattr(found, "game", game)
    if isinstance(built_for, Game) and built_for.id != game.id:
        raise InputError(f"agent {name_of(agent)!r} was built for {built_for.id}, not {game.id}")
    for option in getattr(found, "options_relied_on", ()):
        if built_for.options[option] != game.options[option]:
            raise InputError(
                f"agent {name_of(agent)!r} was built for {option}={built_for.options[option]}, "
                f"not {game.options[option]}; give its name or class, so that it is built anew"
            )
    if getattr(found, "recall", None) is not None:
        recall = checks.choice(f"the recall of agent {name_of(agent)!r}", found.recall, RECALLS)
        if recall != found.recall:
            found.recall = recall
    return found


def name_of(agent: object) -> str:
    if isinstance(agent, str | os.PathLike):
        return str(os.fspath(agent))
    if isinstance(agent, FunctionAgent):
        return name_of(agent.function)
    return str(getattr(agent, "__name__", type(agent).__name__))


def settings_of(factory: Callable[..., object]) -> dict[str, inspect.Parameter]:
    """Its parameters after the game."""
    return dict(list(inspect.signature(factory).parameters.items())[1:])


def is_path(text: str) -> bool:
    """Names come before files."""
    exists = os.path.exists(text)  # noqa: PTH110 (Path.exists raises on a name that is too long)
    return exists and text.partition(":")[0] not in named_agents()


def is_read_from_a_file(agent: AgentLike) -> bool:
    """A path, or a name with a path among its settings, as in "value:checkpoint=runs/td"."""
    if not isinstance(agent, str):
        return isinstance(agent, os.PathLike)
    name, _, settings = agent.partition(":")
    if name not in named_agents():
        return is_path(agent)
    values = _parsed_settings(name, settings).values()
    return any(isinstance(value, str) and os.path.exists(value) for value in values)  # noqa: PTH110


def _parsed_settings(name: str, text: str) -> dict[str, Any]:
    return parse_settings(f"{name} setting", _BETWEEN_SETTINGS.split(text) if text else [])


def _from_text(text: str, game: Game) -> Agent:
    name, _, settings = text.partition(":")
    if name in named_agents():
        return _build(named_agents()[name].load(), game, settings, name)
    if is_path(text):
        return _from_path(text, game)
    parts = _IMPORT_PATH.fullmatch(text)
    if parts and not name.endswith(".py"):
        member = _import(parts["module"], parts["member"])
        return _from_object(member, game, parts["settings"] or "", text)
    if "/" in name or os.sep in text or name.lower().endswith(_FILE_SUFFIXES):
        raise InputError(
            f"no such file: no training folder or checkpoint at {checks.shown(text)}; "
            "for a class in the file my_agent.py, write my_agent:Class"
        )
    hint = "; or give a training folder, a checkpoint or module:Class"
    raise checks.unknown("agent", name, named_agents(), hint)


def _from_path(path: str, game: Game) -> Agent:
    loader = entry_points(group="ghostgames.loaders")["checkpoint"].load()
    return cast(Agent, loader(game, path))


def import_users_module(name: str) -> ModuleType:
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {name!r}: {error!r}") from error


def _import(module_name: str, member: str) -> object:
    module = import_users_module(module_name)
    try:
        return reduce(getattr, member.split("."), module)
    except AttributeError:
        public = [name for name, value in vars(module).items() if callable(value)]
        # A file of the user's may have lost to a library of the same name, as test.py does.
        found = f"; it was imported from {getattr(module, '__file__', 'Python itself')}"
        kind = f"member of {module_name}"
        raise checks.unknown(kind, member, public, found) from None


def _from_object(agent: Any, game: Game, settings: str, name: str) -> Agent:
    if inspect.isclass(agent):
        return _build(agent, game, settings, name)
    if settings:
        raise InputError(f"agent {name!r} is not a class, so it takes no settings")
    if callable(getattr(agent, "act", None)):
        return cast(Agent, agent)
    if callable(agent):
        return FunctionAgent(game, agent)
    if hasattr(agent, "predict"):
        raise InputError(
            f"{name} is no agent as it is; for a Stable-Baselines3 model, "
            "call model.save('model.zip') and give that path"
        )
    allowed = "a name, a path, an object with act(), or a function f(observation, mask)"
    raise checks.refuse("an agent", allowed, agent)


def _build(factory: Callable[..., Any], game: Game, text: str, name: str) -> Agent:
    settings = _parsed_settings(name, text)
    try:
        known = settings_of(factory)
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values())
        for setting in settings:
            if setting not in known and not takes_any:
                raise checks.unknown(f"{name} setting", setting, known)
        agent = factory(game, **settings)
    except GhostGamesError:
        raise
    except Exception as error:
        raise InputError(
            f"cannot build agent {name!r} from (game, **settings): {error!r}"
        ) from error
    return _from_object(agent, game, "", name)
