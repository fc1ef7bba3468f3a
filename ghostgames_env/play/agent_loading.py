"""From a name, path, class, object or function to an agent.

Names other than `random` come from entry points, so that the games import no agents and other
packages can add their own.
"""

import inspect
import os
import re
from collections.abc import Callable, Iterable
from functools import cache, reduce
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, TypeAlias, cast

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
from ghostgames_env.utils.files import user_path
from ghostgames_env.utils.key_values import parse_settings


class _Model(Protocol):
    def predict(self, observation: Any) -> Any: ...


AgentLike: TypeAlias = str | os.PathLike[str] | Agent | _Model | Callable[..., Any]

_IMPORT_PATH = re.compile(r"(?P<module>\w[\w.]*):(?P<member>\w[\w.]*)(?::(?P<settings>.*))?")
_FILE_SUFFIXES = (".zip", ".json", ".safetensors")
_BETWEEN_SETTINGS = re.compile(r",(?=\s*\w+\s*=)")
_BEFORE_SETTINGS = re.compile(r":(?=\s*\w+\s*=)")


@cache
def named_agents() -> dict[str, EntryPoint]:
    group = "ghostgames.agents"
    random = EntryPoint("random", f"{RandomAgent.__module__}:{RandomAgent.__name__}", group)
    installed = sorted(entry_points(group=group), key=lambda entry: entry.name)
    return {entry.name: entry for entry in [random, *installed]}


def load_agent(agent: AgentLike, game: Game) -> Agent:
    """An agent for `game`, from any of these:

    - a name, with optional settings: "greedy", "forgetful:miss=0.1";
    - the path of a training folder, a checkpoint, or a Stable-Baselines3 .zip,
      with optional settings: "model.zip:recall=perfect";
    - a Stable-Baselines3 model or policy, which plays with whatever weights it has at the time;
    - an OpenSpiel `Policy` or `Bot`;
    - "module:Class", "module:Class:setting=1" or "module:function";
    - a class, an object with `act`, or a function `f(observation, mask)` of whole batches.
    """
    require_game(game)
    if isinstance(agent, os.PathLike):
        found = _from_model(os.fspath(agent), game, {})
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
            if hasattr(found, "rebuilt_for"):  # it can make a copy of itself for other options
                return cast(Agent, found.rebuilt_for(game))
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


def require_settings(name: str, settings: Iterable[str], factory: Callable[..., object]) -> None:
    known = settings_of(factory)
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values()):
        for setting in settings:
            if setting not in known:
                raise checks.unknown(f"{name} setting", setting, known)


def _exists(text: object) -> bool:
    # Path.exists raises on a name that is too long.
    return isinstance(text, str) and bool(text) and os.path.exists(user_path(text))  # noqa: PTH110


def split_path(text: str) -> tuple[Path, str]:
    """The path and the settings in "model.zip:recall=perfect". A file's name may hold a colon."""
    splits = [(text[: at.start()], text[at.end() :]) for at in _BEFORE_SETTINGS.finditer(text)]
    found = [split for split in [(text, ""), *splits] if _exists(split[0])]
    path, settings = (found or splits or [(text, "")])[0]
    return user_path(path or text), settings


def is_path(text: str) -> bool:
    """Whether it is one that exists, with or without settings. Names come before files."""
    is_name = text.partition(":")[0] in named_agents()
    return bool(text) and not is_name and _exists(str(split_path(text)[0]))


def is_read_from_a_file(agent: AgentLike) -> bool:
    """A path, or a name with a path among its settings, as in "value:checkpoint=runs/td"."""
    if not isinstance(agent, str):
        return isinstance(agent, os.PathLike)
    return is_path(agent) or any(map(_exists, _named_settings(agent).values()))


def names_code(text: str) -> bool:
    """Whether loading this agent would import whatever the text says."""
    if is_path(text):
        return bool({"cell", "trust"} & _parsed_settings("an agent's", split_path(text)[1]).keys())
    return bool(_IMPORT_PATH.fullmatch(text))


def with_paths_replaced(text: str, replacement: Callable[[str, str], Path | None]) -> str:
    """An agent's text, with other files for those that it may name, and the same settings.

    replacement(setting, value): another path, or None. The setting is "" for the agent itself.
    """
    name = text.partition(":")[0]
    given = _named_settings(text)
    if name not in named_agents():
        path, settings = split_path(text)
        if not (other := replacement("", str(path))):
            return text
        name, given = str(other), _parsed_settings(path.name, settings)
        text = f"{name}{':' * bool(settings)}{settings}"
    others = {
        # A comma in a path must not pass for the start of another setting.
        setting: repr(str(other)).replace(",", r"\x2c")
        for setting, value in given.items()
        if isinstance(value, str) and value and (other := replacement(setting, value))
    }
    values = {setting: repr(value) for setting, value in given.items()} | others
    return f"{name}:{','.join(map('='.join, values.items()))}" if others else text


def _named_settings(text: str) -> dict[str, Any]:
    name, _, settings = text.partition(":")
    return _parsed_settings(name, settings) if name in named_agents() else {}


def _parsed_settings(name: str, text: str) -> dict[str, Any]:
    return parse_settings(f"{name} setting", _BETWEEN_SETTINGS.split(text) if text else [])


def _from_text(text: str, game: Game) -> Agent:
    name, _, settings = text.partition(":")
    # In "random:Mine", it is a module that is meant.
    if name in named_agents() and not (settings.isidentifier() and _exists(f"{name}.py")):
        return _build(named_agents()[name].load(), game, settings, name)
    if is_path(text) and not name.endswith(".py"):
        path, settings = split_path(text)
        return _from_model(str(path), game, _parsed_settings(path.name, settings))
    parts = _IMPORT_PATH.fullmatch(text)
    if parts and not name.endswith(".py"):
        member = _import(parts["module"], parts["member"])
        return _from_object(member, game, parts["settings"] or "", text)
    if name.endswith(".py"):
        raise InputError(
            f"no training folder or checkpoint at {checks.shown(text)}; "
            "for a class in the file my_agent.py, write my_agent:Class"
        )
    location = _BEFORE_SETTINGS.split(text)[0]
    if "/" in location or os.sep in location or location.lower().endswith(_FILE_SUFFIXES):
        raise InputError(
            f"no such file: no training folder or checkpoint at {checks.shown(location)}"
        )
    if name.lower() in named_agents():  # only now, so that it hides no file or module
        return _build(named_agents()[name.lower()].load(), game, settings, name)
    hint = "; or give a training folder, a checkpoint or module:Class"
    raise checks.unknown("agent", name, named_agents(), hint)


def _from_model(model: object, game: Game, settings: dict[str, Any]) -> Agent:
    """`model` is a path, or one of Stable-Baselines3's objects."""
    loader = entry_points(group="ghostgames.loaders")["checkpoint"].load()
    return cast(Agent, loader(game, model, settings))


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
    if any(kind.__module__.startswith("stable_baselines3.") for kind in type(agent).__mro__):
        return _from_model(agent, game, {})
    if hasattr(agent, "action_probabilities") or hasattr(agent, "step_with_policy"):
        # OpenSpiel's Policy or Bot. Imported by name, since it rests on this layer.
        adapter = import_module("ghostgames_env.adapters.openspiel.agent")
        return cast(Agent, adapter.agent_for(game, agent))
    if callable(agent):
        return FunctionAgent(game, agent)
    allowed = (
        "a name, a path, a Stable-Baselines3 model, an object with act(), "
        "or a function f(observation, mask)"
    )
    raise checks.refuse("an agent", allowed, agent)


def _build(factory: Callable[..., Any], game: Game, text: str, name: str) -> Agent:
    settings = _parsed_settings(name, text)
    try:
        require_settings(name, settings, factory)
        agent = factory(game, **settings)
    except GhostGamesError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"cannot build agent {name!r} from (game, **settings): {error!r}"
        ) from error
    return _from_object(agent, game, "", name)
