"""Training in the terminal."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from statistics import mean, variance

from ghostgames_experiments.matches.intervals import as_share, mean_interval
from ghostgames_experiments.reporting.terminal import interval_cell, print_table, progress_bar
from ghostgames_experiments.training.history import (
    HIGH,
    LOW,
    MEAN_RETURN,
    WIN_RATE,
    Row,
    Watch,
    against,
    rivals_in,
)


@contextmanager
def training_bar(label: str) -> Iterator[Watch]:
    with progress_bar(label, keep=True) as update:

        def watch(row: Row, steps: int) -> None:
            note = f"mean return {row[MEAN_RETURN]:+.2f}" if MEAN_RETURN in row else ""
            for rival in rivals_in([row]):
                rate, low, high = (f"{row[name + rival]:.1%}" for name in (WIN_RATE, LOW, HIGH))
                line = f"{row['steps']:>12,} steps: wins {rate} ({low} to {high}) {against(rival)}"
                update(row["steps"], steps, note, line)
            update(row["steps"], steps, note)

        yield watch


def print_seeds(last_rows: Mapping[str, Row]) -> None:
    rivals = rivals_in(list(last_rows.values()))
    rates = [[row[WIN_RATE + rival] for row in last_rows.values()] for rival in rivals]
    rows = [
        [name, f"{row['steps']:,.0f}", *(f"{row[WIN_RATE + rival]:.1%}" for rival in rivals)]
        for name, row in last_rows.items()
    ]
    if rivals and len(rows) > 1:
        unbounded = (mean_interval(len(rows), mean(each), variance(each)) for each in rates)
        ends = [list(map(as_share, pair)) for pair in unbounded]
        means = ({"win_rate": mean(r), "ci95": e} for r, e in zip(rates, ends, strict=True))
        rows.append(["mean, 95% over seeds", "", *map(interval_cell, means)])
    print_table(["run", "steps ", *(f"{against(rival)} " for rival in rivals)], rows)
