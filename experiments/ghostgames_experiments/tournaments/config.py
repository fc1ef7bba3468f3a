"""A tournament's settings, from a TOML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_experiments.config_files import read_toml, require_in_place

_KEYS = ("game", "agents", "games", "seed", "luck", "options")


def _checked(data: Mapping[str, Any]) -> Mapping[str, Any]:
    require_in_place(data, _KEYS, sections={})
    agents = data.get("agents", [])
    if isinstance(agents, dict):
        for name, agent in agents.items():
            if name in _KEYS:
                raise InputError(f"{name} is not one of the agents: put it above [agents]")
            hint = " (put a name with a dot in quotes)" * isinstance(agent, dict)
            checks.text(f"agent {name!r}{hint}", agent)
    else:
        checks.listed("agents", agents, range(10**6), checks.text)
    return data


def read_config(path: Path) -> Mapping[str, Any]:
    return read_toml(path, _checked)
