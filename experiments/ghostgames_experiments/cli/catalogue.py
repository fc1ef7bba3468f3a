"""What `ghostgames list` shows: the games, their options, the agents and the training settings."""

import inspect
from dataclasses import fields
from importlib.metadata import EntryPoint
from typing import Any

from ghostgames_agents.training.settings import ALGORITHMS
from ghostgames_env.engine import RULESETS, named_agents, settings_of


def catalogue() -> dict[str, list[dict[str, Any]]]:
    games = [
        {
            "name": ruleset.name,
            "id": ruleset.id,
            "summary": ruleset.summary,
            "options": [
                {key: getattr(option, key) for key in ("name", "default", "allowed", "meaning")}
                for option in ruleset.options
            ],
        }
        for ruleset in RULESETS.values()
    ]
    agents = [_agent(entry) for entry in named_agents().values()]
    return {"games": games, "agents": agents, "settings": _training_settings()}


def _training_settings() -> list[dict[str, Any]]:
    settings: dict[str, dict[str, Any]] = {}
    for algorithm, kind in ALGORITHMS.items():
        for entry in fields(kind):
            new = {"name": entry.name, "defaults": {}, "meaning": entry.metadata["meaning"]}
            default = list(entry.default) if isinstance(entry.default, tuple) else entry.default
            settings.setdefault(entry.name, new)["defaults"][algorithm] = default
    return list(settings.values())


def _agent(entry: EntryPoint) -> dict[str, Any]:
    try:
        factory = entry.load()
    except Exception as error:  # another package's broken agent must not hide the rest
        summary = f"cannot be loaded: {error!r}"
        return {"name": entry.name, "games": [], "settings": {}, "summary": summary}
    return {
        "name": entry.name,
        "games": list(getattr(factory, "games", ()) or RULESETS),
        "settings": {
            name: None if setting.default is setting.empty else setting.default
            for name, setting in settings_of(factory).items()
        },
        "summary": (inspect.getdoc(factory) or "").partition("\n")[0],
    }
