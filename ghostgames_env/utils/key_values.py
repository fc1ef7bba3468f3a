"""NAME=VALUE, as typed on a command line or after an agent's name."""

import ast
from collections.abc import Iterable
from typing import Any

from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

_WORDS = {"true": True, "false": False, "null": None}


class _WordsAsValues(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_WORDS.get(node.id.lower(), node.id))


def parse_value(text: str) -> Any:
    """A Python or JSON literal, in which a word needs no quotes; anything else is plain text."""
    try:
        return ast.literal_eval(_WordsAsValues().visit(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return text


def parse_settings(kind: str, items: Iterable[str]) -> dict[str, Any]:
    settings = {}
    for item in items:
        name, equals, text = (part.strip() for part in item.partition("="))
        if not (name and equals):
            raise checks.refuse(kind, "NAME=VALUE", item)
        if name in settings:
            raise InputError(f"{kind} {name!r} is given twice; give it once")
        settings[name] = parse_value(text)
    return settings
