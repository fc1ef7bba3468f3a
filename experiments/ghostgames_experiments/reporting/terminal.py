"""Tables on standard output, and progress bars on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table

from ghostgames_experiments.reporting.tables import TextTable


def _console(stderr: bool = False) -> Console:
    # Agents' names are users' text, so nothing is read as markup.
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    plain: dict[str, Any] = {} if is_terminal else {"force_terminal": False, "width": 120}
    return Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, force_jupyter=False, **plain
    )


def say(*lines: str, stderr: bool = False) -> None:
    for line in lines:
        _console(stderr).print(line, soft_wrap=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A header that ends in a space is that of a column of numbers.

    Words are folded to fit the terminal. Numbers go on in more parts, each with the first column.
    """
    rows = list(rows)
    widths = [max(map(cell_len, column)) + 3 for column in zip(headers, *rows, strict=False)]
    parts = [[0]]
    for column, header in enumerate(headers[1:], 1):
        is_full = sum(widths[each] for each in (*parts[-1], column)) > _console().width
        if is_full and parts[-1][1:] and header.endswith(" "):
            parts.append([0])
        parts[-1].append(column)
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for header in (headers[column] for column in part):
            side: Any = "right" if header.endswith(" ") else "left"
            table.add_column(header.strip(), overflow="fold", justify=side)
        for row in rows:
            table.add_row(*(row[column] for column in part))
        _console().print(table)
        if part is not parts[-1]:
            say("")


def print_text_table(table: TextTable) -> None:
    say(f"\n{table.title}")
    print_table(table.headers, table.rows)
    if table.note:
        say(table.note)


@contextmanager
def progress_bar(label: str, keep: bool = False) -> Iterator[Callable[..., None]]:
    """Yields `update(done, total, note="", line="")`. A `line` is printed above the bar.

    A bar to `keep` stays on the screen once it is full; in a log it gets a line for each fifth.
    """
    console = _console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task(label, total=None, note="")
    lines = 1 if console.is_terminal else 5

    def update(done: int, total: int, note: str = "", line: str = "") -> None:
        if line:
            console.print(line, soft_wrap=True)
        before = bar.tasks[0].completed
        bar.update(task, completed=done, total=total, note=note)
        if keep and done * lines // total > before * lines // total:
            console.print(bar.get_renderable())

    with bar if console.is_terminal else nullcontext():
        yield update
