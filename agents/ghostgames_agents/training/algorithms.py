"""The algorithms by name. Each is a file that registers itself when it is imported."""

from dataclasses import fields
from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

from ghostgames_agents.training.settings import Settings
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.extras import require_extra

if TYPE_CHECKING:
    from ghostgames_agents.training.loop import Trainer

_ALGORITHMS: dict[str, tuple[type[Settings], "type[Trainer[Any]]"]] = {}
_FIRST = ("ppo", "recurrent", "mmd")  # in lists, and for the meaning of a shared setting


def register_algorithm(name: str, settings: type[Settings], trainer: "type[Trainer[Any]]") -> None:
    """Make `name` a value of `--algorithm`, with these settings and this trainer."""
    _ALGORITHMS[checks.text("an algorithm's name", name).lower()] = settings, trainer


@cache
def _import_installed() -> None:
    require_extra("train")
    for entry in entry_points(group="ghostgames.algorithms"):
        entry.load()


def algorithms() -> dict[str, tuple[type[Settings], "type[Trainer[Any]]"]]:
    _import_installed()
    return {name: _ALGORITHMS[name] for name in (*_FIRST, *sorted(_ALGORITHMS))}


def checked_algorithm(what: str, name: object) -> str:
    return checks.choice(what, name, list(algorithms()))


def setting_names() -> dict[str, list[str]]:
    """By algorithm."""
    return {name: [f.name for f in fields(kind)] for name, (kind, _) in algorithms().items()}


def settings_for(algorithm: str, given: dict[str, Any]) -> Settings:
    names = setting_names()
    for name in given:
        if name not in names[algorithm]:
            if others := " or ".join(repr(other) for other in names if name in names[other]):
                raise InputError(f"{name} is a setting of algorithm {others}, not {algorithm!r}")
            raise checks.unknown(f"{algorithm} setting", name, names[algorithm])
    return algorithms()[algorithm][0](**given)
