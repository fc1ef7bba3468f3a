"""Settings from a TOML file, with mistakes named."""

import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ghostgames_env.simulation.ruleset import RULESETS
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import read_bytes, user_path
from ghostgames_env.utils.key_values import parse_value

MAX_CONFIG_BYTES = 1_000_000
_NAMES = ("agents", "against", "evaluate_against", "start_from", "teacher")  # "2" may be a folder

Config = Mapping[str, Any]


def read_toml(path: Path | str, checked: Callable[[Config], Config]) -> Config:
    try:
        text = read_bytes(user_path(path), MAX_CONFIG_BYTES)
        return checked(_unquoted(tomllib.loads(text.decode("utf-8-sig"))))
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read the config {str(path)!r}: save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot read the config {str(path)!r}: {error}") from error


def _unquoted(value: Any) -> Any:
    """With numbers and flags that were put in quotes as what they are."""
    if isinstance(value, dict):
        return {key: x if key in _NAMES else _unquoted(x) for key, x in value.items()}
    if isinstance(value, list):
        return list(map(_unquoted, value))
    parsed = parse_value(value) if isinstance(value, str) else value
    return parsed if isinstance(parsed, int | float) else value


def require_in_place(
    data: Config, keys: Sequence[str], sections: Mapping[str, Collection[str]]
) -> None:
    """Every key is known and where it belongs. `sections` has those besides the game's options."""
    options = {name for ruleset in RULESETS.values() for name in ruleset.option_names}
    sections = {**sections, "options": options}
    for key in data.keys() - keys:
        for section, own in sections.items():
            if key in own:
                raise InputError(f"{key} belongs under [{section}]")
    checks.mapping("config", data, [], keys)
    for section, own in sections.items():
        for key in checks.dictionary(section, data.get(section, {})):
            if key in keys and key not in own:
                raise InputError(
                    f"{key} is not one of the {section}: in a file, put it above [{section}]"
                )
