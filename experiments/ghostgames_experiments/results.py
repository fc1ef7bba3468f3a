"""Any result of this package, as tables or as a plot."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from matplotlib.figure import Figure

from ghostgames_env.engine import checks, user_path
from ghostgames_experiments.benchmarks.report import draw_benchmark, print_benchmark
from ghostgames_experiments.comparison.report import draw_comparison, print_comparison
from ghostgames_experiments.matches.report import print_match
from ghostgames_experiments.reporting.plot_style import new_sheet
from ghostgames_experiments.studies.reports import draw_study, print_study
from ghostgames_experiments.tournaments import plots, printing
from ghostgames_experiments.training.curves import draw_run
from ghostgames_experiments.training.history import read_run

Result = Mapping[str, Any]


# By a key that only that kind of result has.
_PRINTERS: dict[str, Callable[[Result], None]] = {
    "blocks": print_match,
    "payoff": printing.print_tournament,
    "suites": print_benchmark,
    "study": print_study,
    "comparison": print_comparison,
}
_PLOTTERS: dict[str, Callable[[Result, Figure], None]] = {
    "history": draw_run,
    "payoff": plots.draw_payoff,
    "suites": draw_benchmark,
    "study": draw_study,
    "comparison": draw_comparison,
}


def _kind(result: object, kinds: Mapping[str, object], makers: str) -> str:
    for key in kinds:
        if isinstance(result, Mapping) and key in result:
            return key
    raise checks.refuse("result", f"what {makers} or a study returned", result)


def print_result(result: Result) -> None:
    """Print the tables of a match, tournament, benchmark, comparison or study."""
    _PRINTERS[_kind(result, _PRINTERS, "match, tournament, benchmark, compare")](result)


def plot(result: Result | str | os.PathLike[str]) -> Figure:
    """The curves of a run or a comparison, or the plots of a tournament, benchmark or study.

    A run may be given as its folder. For a folder of several seeds, the curves are their mean.
    """
    if isinstance(result, str | os.PathLike):
        result = read_run(user_path(result))
    draw = _PLOTTERS[_kind(result, _PLOTTERS, "train, tournament, benchmark, compare")]
    with new_sheet() as sheet:
        draw(result, sheet)
    return sheet
