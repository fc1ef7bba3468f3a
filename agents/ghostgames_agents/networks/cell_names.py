"""Cells by name. A name that was read from a file is never imported; only the user's word is."""

import re
from pkgutil import resolve_name
from typing import Any

from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.extras import require_extra

MEMORYLESS = "memoryless"
SHIPPED = {
    "gru": "torch.nn.modules.rnn:GRUCell",
    "lstm": "torch.nn.modules.rnn:LSTMCell",
    "mingru": "ghostgames_agents.networks.cells:MinGRU",
    "complex": "ghostgames_agents.networks.cells:ComplexDiagonal",
    "delta": "ghostgames_agents.networks.cells:DeltaRule",
    "transformer": "ghostgames_agents.networks.cells:WindowedTransformer",
    MEMORYLESS: "ghostgames_agents.networks.cells:Memoryless",
}
_SHORT_NAMES = {path: name for name, path in SHIPPED.items()}
_IMPORT_PATH = re.compile(r"[\w.]+:[\w.<>]+")
_trusted: dict[str, type[Any]] = {}  # the classes that the user has named in this process


def is_import_path(name: object) -> bool:
    return isinstance(name, str) and bool(_IMPORT_PATH.fullmatch(name))


def cell_name(what: str, cell: object) -> str:
    """A shipped cell's name, or "module:Class". A class that is given is trusted from then on."""
    if isinstance(cell, type):
        path = f"{cell.__module__}:{cell.__qualname__}"
        _trusted[path] = cell
        return _SHORT_NAMES.get(path, path)
    if is_import_path(cell):
        return _SHORT_NAMES.get(str(cell), str(cell))
    if isinstance(cell, str) and cell.lower() in SHIPPED:
        return cell.lower()
    allowed = f"{', '.join(map(repr, SHIPPED))}, 'module:Class' or a class"
    raise checks.refuse(what, allowed, cell)


def trust_cell(cell: object, what: str = "cell") -> str:
    """The name of a class that the user gave, which is imported if need be."""
    name = cell_name(what, cell)
    if name not in SHIPPED and name not in _trusted:
        require_extra("train")
        try:
            found = resolve_name(name)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot import the {what} {name!r}: {error!r}") from error
        if not isinstance(found, type):
            raise checks.refuse(f"the {what} {name!r}", "a class", found)
        _trusted[name] = found
    return name


def trusted_class(path: str) -> type[Any] | None:
    """The one that the user has named as "module:Class". With ":Class", any module's will do."""
    if path in _SHORT_NAMES:
        return cell_class(_SHORT_NAMES[path])
    alike = (
        kind for own, kind in reversed(_trusted.items()) if path[0] == ":" and own.endswith(path)
    )
    return _trusted.get(path) or next(alike, None)


def cell_class(name: str, how_to_trust: str = "") -> type[Any]:
    require_extra("train")
    if name in SHIPPED:
        found: type[Any] = resolve_name(SHIPPED[name])
        return found
    if name not in _trusted:
        raise InputError(
            f"its cell is the class {name}, and importing that would run its code; "
            f"if you trust it, add {how_to_trust}cell={name}"
        )
    return _trusted[name]
