"""What `ghostgames list` shows: the games, their options, the agents and the training settings."""

import inspect
from collections.abc import Mapping
from dataclasses import fields
from importlib.metadata import EntryPoint
from typing import Any

from ghostgames_agents.training.algorithms import algorithms
from ghostgames_env.play.agent_loading import named_agents, settings_of
from ghostgames_env.simulation.ruleset import RULESETS
from ghostgames_env.utils.extras import missing_from
from ghostgames_experiments.reporting.tables import TextTable
from ghostgames_experiments.reporting.terminal import (
    print_table,
    say,
)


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
    for algorithm, (kind, _) in ({} if missing_from("train") else algorithms()).items():
        for entry in fields(kind):
            new = {
                "name": entry.name,
                "defaults": {},
                "meaning": kind.about(entry.name).get("meaning", ""),
            }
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


def print_catalogue(catalogue: Mapping[str, Any]) -> None:
    for game in catalogue["games"]:
        say(f"{game['name']} ({game['id']}): {game['summary']}")
        print_table(
            ["option", "default", "allowed", "meaning"],
            ([o["name"], repr(o["default"]), o["allowed"], o["meaning"]] for o in game["options"]),
        )
        say("")
    print_table(
        ["agent", "games", "what it does"],
        ([_with_settings(a), ", ".join(a["games"]), a["summary"]] for a in catalogue["agents"]),
    )
    say("")
    if not catalogue["settings"]:
        say("Training, and the list of its settings, need the [train] extra.")
        return
    print_table(*settings_table(catalogue)[1:3])


def settings_table(catalogue: Mapping[str, Any]) -> TextTable:
    rows = [[s["name"], _by_algorithm(s["defaults"]), s["meaning"]] for s in catalogue["settings"]]
    return TextTable(
        "Give these to train with -s", ["training setting", "default", "meaning"], rows
    )


def _by_algorithm(defaults: Mapping[str, Any]) -> str:
    users: dict[str, list[str]] = {}
    for algorithm, default in defaults.items():
        users.setdefault(repr(default), []).append(algorithm)
    return "; ".join(f"{default} ({', '.join(names)})" for default, names in users.items())


def _with_settings(agent: Mapping[str, Any]) -> str:
    settings = ",".join(f"{name}={default}" for name, default in agent["settings"].items())
    return f"{agent['name']}:{settings}" if settings else str(agent["name"])
