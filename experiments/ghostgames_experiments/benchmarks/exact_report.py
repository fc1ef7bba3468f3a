"""The exact suite's table and plot. Lower is better, and there are no intervals."""

from collections.abc import Sequence
from math import inf
from statistics import mean

from matplotlib.axes import Axes

from ghostgames_experiments.benchmarks.exact import presets_of
from ghostgames_experiments.reporting.estimate import Result
from ghostgames_experiments.reporting.labels import short_labels, table_marks
from ghostgames_experiments.reporting.plot_style import COLOURS
from ghostgames_experiments.reporting.tables import TextTable
from ghostgames_experiments.reporting.terminal import print_text_table, say


def _ranked(rows: Sequence[Result], presets: Sequence[str]) -> list[tuple[float, Result]]:
    """With each one's mean in points over these presets. A trained baseline has only some."""

    def score(row: Result) -> float:
        values = [row["presets"].get(preset) for preset in presets]
        return inf if None in values else 100 * mean(values)

    known = (row for row in rows if row["presets"].keys() & presets)
    return sorted(((score(row), row) for row in known), key=lambda pair: pair[0])


def exact_table(name: str, rows: Sequence[Result], own: Result | None = None) -> TextTable:
    presets = list(own["presets"] if own else presets_of(name))
    rows, cells = [*rows, own] if own else rows, []
    labels = short_labels(row["name"] for row in rows)
    for score, row in _ranked(rows, presets):
        values = (row["presets"].get(preset) for preset in presets)
        points = [score, *(inf if value is None else 100 * value for value in values)]
        label = "> " * (row is own) + labels[row["name"]]
        label += " (perfect recall)" * (row["recall"] == "perfect") + table_marks(row)
        missing = "failed" if row is own else "-"
        cells.append([label, *(missing if each == inf else f"{each:z.2f}" for each in points)])
    title = f"{name}: exact exploitability in points, so lower is better"
    return TextTable(title, ["agent", "score ", *(f"{preset} " for preset in presets)], cells)


def print_exact(suite: Result) -> None:
    print_text_table(exact_table(suite["suite"], suite["shipped"], suite))
    if not suite["standard"]:
        say(f"A trial on {', '.join(suite['presets'])} alone: not for citing.")
    for failure in suite["failures"]:
        say(f"Warning: {failure['agent']} failed in {failure['preset']}: {failure['error']}")


def draw_exact(suite: Result, axes: Axes) -> None:
    ranked = _ranked([*suite["shipped"], suite], suite["presets"])[::-1]
    ranked = [(score, row) for score, row in ranked if score < inf]
    labels = short_labels(row["name"] for _, row in ranked)
    colours = [COLOURS[row is suite] for _, row in ranked]
    axes.barh(range(len(ranked)), [score for score, _ in ranked], color=colours)
    axes.set_yticks(range(len(ranked)), [labels[r["name"]] + table_marks(r) for _, r in ranked])
    axes.set_xlabel("exploitability in points: lower is better")
