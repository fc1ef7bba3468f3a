"""Any result of this package, as tables, as a plot or as files. It goes by the result's "kind"."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import (
    atomic_file,
    claimed,
    user_path,
    write_atomically,
    write_json,
)
from ghostgames_experiments.reporting.estimate import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Kind(NamedTuple):
    module: str  # with any of `show(result)`, `draw(result, sheet)` and `files(result)`
    key: str  # by which a result of 0.2.0 or before is known, since it has no "kind"
    name: str  # of its JSON file
    picture: str = ""  # the name of its plot, where that is saved


_KINDS = {
    "match": _Kind("matches.report", "blocks", "match"),
    "tournament": _Kind("tournaments.report", "payoff", "results"),
    "benchmark": _Kind("benchmarks.report", "suites", "results"),
    "comparison": _Kind("comparison.report", "comparison", "comparison", "curves"),
    "study": _Kind("studies.report", "study", "{study}", "{study}"),
    "exploit": _Kind("studies.exploit.report", "lower_bound", "exploit"),
    "solution": _Kind("studies.equilibrium", "iterations", "solution"),
    "speed": _Kind("speed.report", "repeats", "speed"),
    "run": _Kind("training.curves", "history", "history", "curves"),
}


def _kind_of(result: object) -> str:
    if isinstance(result, Mapping):
        stored = (kind for kind in _KINDS if _KINDS[kind].key in result)
        if (kind := result.get("kind", next(stored, None))) in list(_KINDS):
            return str(kind)
    raise checks.refuse("result", "what match, train, a study or the like returned", result)


def _report(result: Result, function: str, lack: str = "") -> Any:
    """Without the words for its `lack`, None if this kind has no such function."""
    kind = _kind_of(result)
    found = getattr(import_module(f"{__package__}.{_KINDS[kind].module}"), function, None)
    if lack and not found:
        raise InputError(f"a result of the kind {kind!r} has no {lack}")
    return found


def print_result(result: Result) -> None:
    """Print a result's tables, as its command does."""
    _report(result, "show", "tables; plot it")(result)


def plot(result: Result | str | os.PathLike[str]) -> "Figure":
    """The curves of a run or a comparison, or the plots of a tournament, benchmark or study.

    A run may be given as its folder. For a folder of several seeds, the curves are their mean.
    """
    from ghostgames_experiments.reporting.plot_style import new_sheet

    if isinstance(result, str | os.PathLike):
        result = import_module(f"{__package__}.training.history").read_run(user_path(result))
    with new_sheet() as sheet:
        _report(result, "draw", "plot; use print_result")(result, sheet)
    return sheet


def save_result(result: Result, out: str | os.PathLike[str]) -> None:
    """Write a result into a new or empty folder: as JSON, and as the files of its command."""
    _kind_of(result)
    with claimed(folder := user_path(out)):
        write_result(result, folder)


def write_result(result: Result, folder: Path) -> None:
    kind = _KINDS[_kind_of(result)]
    study = Path(result.get("study", "")).name
    write_json(folder / f"{kind.name.format(study=study)}.json", result)
    if files := _report(result, "files"):
        for name, data in files(result).items():
            write_atomically(folder / name, data)
    if kind.picture:
        from ghostgames_experiments.reporting.plot_style import sheet_saved_to

        path = folder / f"{kind.picture.format(study=study)}.png"
        with atomic_file(path) as file, sheet_saved_to(file) as sheet:
            _report(result, "draw")(result, sheet)
