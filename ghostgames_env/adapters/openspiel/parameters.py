"""Options as OpenSpiel's parameters, each of which has one type: an int, a bool or a string.

None is -1 for a number and "" for a list. A list is a string such as "none;perfect" or "1:4;5:5",
since a game's string form has taken commas and brackets for itself.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ghostgames_env.simulation.options import Option

_BETWEEN_ITEMS, _WITHIN_ITEM = ";", ":"


def default_parameters(options: Sequence[Option]) -> dict[str, object]:
    return {option.name: _default(option) for option in options}


def options_from(options: Sequence[Option], parameters: Mapping[str, Any]) -> dict[str, object]:
    """Only the spelling changes. The game checks the values."""
    return {option.name: _value(option, parameters[option.name]) for option in options}


def parameters_from(options: Mapping[str, Any]) -> dict[str, object]:
    """None is left out, since it is the default wherever it is allowed."""
    return {name: _spelt(value) for name, value in options.items() if value is not None}


def _spelt(value: object, between: str = _BETWEEN_ITEMS) -> object:
    if isinstance(value, list | tuple):
        return between.join(str(_spelt(item, _WITHIN_ITEM)) for item in value)
    return value


def _default(option: Option) -> object:
    if option.default is None:
        return "" if option.may_be_list else -1
    return _spelt(option.default)


def _value(option: Option, parameter: Any) -> object:
    if parameter == _default(option):
        return option.default
    if not option.may_be_list:
        return parameter
    items = parameter.split(_BETWEEN_ITEMS)
    if _WITHIN_ITEM in parameter:
        return [[_word(part) for part in item.split(_WITHIN_ITEM)] for item in items]
    return [_word(item) for item in items] if len(items) > 1 else parameter


def _word(text: str) -> int | str:
    try:
        return int(text)
    except ValueError:
        return text
