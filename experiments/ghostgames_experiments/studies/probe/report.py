"""The probe study's tables and plots."""

from matplotlib.figure import Figure

from ghostgames_experiments.reporting.estimate import Result, cell
from ghostgames_experiments.reporting.terminal import print_table, say
from ghostgames_experiments.studies.display import bucket_label, curves

_BUCKETS = {"by_swaps": "swaps since seen", "by_turns": "own turns since seen"}
_SOURCES = {"state": "from the hidden state", "observation": "from the observation alone"}


def _buckets(result: Result) -> dict[str, str]:
    return {key: label for key, label in _BUCKETS.items() if key in result["accuracy"]}


def _place(result: Result) -> str:
    return "disc's stretch" if result["game"] == "casper-v0" else "figure's lane"


def _filled(result: Result, key: str) -> dict[str, Result]:
    return {bucket_label(row): row for row in result["accuracy"][key] if row["state"]["count"]}


def print_tables(result: Result) -> None:
    against = f", against {result['against']}" if result["against"] else ""
    say(
        f"\nHow often a linear probe finds a hidden {_place(result)}, for {result['agent']}"
        f"{against}. Its hidden state has {result['width']:,} numbers."
    )
    accuracy = result["accuracy"]
    figures = {row["figure"]: row for row in accuracy["by_figure"]} | {"all": accuracy["all"]}
    tables = {"figure": figures} | {
        label: _filled(result, key) for key, label in _buckets(result).items()
    }
    for heading, rows in tables.items():
        say("")
        print_table(
            [heading, "count ", *(f"{label} " for label in _SOURCES.values())],
            (
                [name, f"{row['state']['count']:,}", *(cell(row[each], "%") for each in _SOURCES)]
                for name, row in rows.items()
            ),
        )


def draw(result: Result, sheet: Figure) -> str:
    """Returns the title."""
    sheet.set_size_inches(10, 4.2)
    grid = sheet.subplots(1, len(buckets := _buckets(result)), squeeze=False)[0]
    for axes, (key, label) in zip(grid, buckets.items(), strict=True):
        rows = _filled(result, key)
        series = {name: [row[each] for row in rows.values()] for each, name in _SOURCES.items()}
        curves(axes, list(rows), series, "%")
        axes.set(xlabel=label, ylabel=f"{_place(result)} found, %", ylim=(0, 104))
    return f"A linear probe of {result['agent']}"
