"""The exact suite's table and plot. Lower is better, and there are no intervals."""

from collections.abc import Sequence
from math import inf
from statistics import mean

from matplotlib.axes import Axes

from ghostgames_experiments.benchmarks.exact import EXACT_SUITE, PRESETS
from ghostgames_experiments.reporting.labels import short_labels, table_marks
from ghostgames_experiments.reporting.plot_style import COLOURS
from ghostgames_experiments.reporting.terminal import say
from ghostgames_experiments.tournaments.printing import print_text_table
from ghostgames_experiments.tournaments.wording import Result, TextTable


def _ranked(rows: Sequence[Result], presets: Sequence[str]) -> list[tuple[float, Result]]:
    """With each one's mean in points over these presets, which in a trial are not all."""
    scores = (100 * mean(r["presets"][p] for p in presets) if r["score"] else inf for r in rows)
    return sorted(zip(scores, rows, strict=True), key=lambda pair: pair[0])


def exact_table(rows: Sequence[Result], own: Result | None = None) -> TextTable:
    presets, cells = list(own["presets"] if own else PRESETS), []
    rows = [*rows, own] if own else rows
    labels = short_labels(row["name"] for row in rows)
    for score, row in _ranked(rows, presets):
        figures = (row["presets"][preset] for preset in presets)
        points = [score, *(inf if figure is None else 100 * figure for figure in figures)]
        name = "> " * (row is own) + labels[row["name"]]
        name += " (perfect recall)" * (row["recall"] == "perfect") + table_marks(row)
        cells.append([name, *("failed" if each == inf else f"{each:z.2f}" for each in points)])
    title = f"{EXACT_SUITE}: exact exploitability in points, so lower is better"
    return TextTable(title, ["agent", "score ", *(f"{preset} " for preset in presets)], cells)


def print_exact(suite: Result) -> None:
    print_text_table(exact_table(suite["shipped"], suite))
    if not suite["standard"]:
        say(f"A trial on {', '.join(suite['presets'])} alone: not for citing.")
    for failure in suite["failures"]:
        say(f"Warning: {failure['agent']} failed in {failure['preset']}: {failure['error']}")


def draw_exact(suite: Result, axes: Axes) -> None:
    rows = [row for row in (*suite["shipped"], suite) if row["score"]]
    ranked, labels = _ranked(rows, suite["presets"])[::-1], short_labels(r["name"] for r in rows)
    colours = [COLOURS[row is suite] for _, row in ranked]
    axes.barh(range(len(rows)), [score for score, _ in ranked], color=colours)
    axes.set_yticks(range(len(rows)), [labels[r["name"]] + table_marks(r) for _, r in ranked])
    axes.set_xlabel("exploitability in points: lower is better")
