"""What `ghostgames list` shows: the games, their options and the agents."""

import inspect
from importlib.metadata import EntryPoint
from typing import Any

from ghostgames_env.core.agent_loading import named_agents, settings_of
from ghostgames_env.core.ruleset import RULESETS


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
    return {"games": games, "agents": [_agent(entry) for entry in named_agents().values()]}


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
