"""Tables on standard output, and progress bars on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from statistics import mean, variance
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
from rich.table import Column, Table

from ghostgames_experiments.training.history import (
    HIGH,
    LOW,
    MEAN_RETURN,
    WIN_RATE,
    Row,
    Watch,
    rivals_in,
)

NO_LUCK = "Correcting this many games for luck takes a while, so it is left out: add --luck."


def _console(stderr: bool = False) -> Console:
    # Agents' names are users' text, so nothing is read as markup.
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    plain: dict[str, Any] = {} if is_terminal else {"force_terminal": False, "width": 120}
    return Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, force_jupyter=False, **plain
    )


def say(text: str = "") -> None:
    _console().print(text, soft_wrap=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A header that ends in a space is that of a column of numbers."""
    columns = [
        Column(header.strip(), overflow="fold", justify="right" if header[-1] == " " else "left")
        for header in headers
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    _console().print(table)


def print_wide_table(headers: Sequence[str], rows: Sequence[Sequence[str]], keys: int = 1) -> None:
    """In as many parts as the terminal needs, each with the first `keys` columns."""
    widths = [max(map(cell_len, column)) + 3 for column in zip(headers, *rows, strict=True)]
    parts: list[list[int]] = [[]]
    for column in range(keys, len(headers)):
        used = sum(widths[each] for each in (*range(keys), *parts[-1], column))
        if parts[-1] and used > _console().width:
            parts.append([])
        parts[-1].append(column)
    for part in parts:
        shown = [[line[column] for column in (*range(keys), *part)] for line in (headers, *rows)]
        print_table(shown[0], shown[1:])
        if part is not parts[-1]:
            say()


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


@contextmanager
def training_bar(label: str) -> Iterator[Watch]:
    with progress_bar(label, keep=True) as update:

        def watch(row: Row, steps: int) -> None:
            note = f"mean return {row[MEAN_RETURN]:+.2f}" if MEAN_RETURN in row else ""
            for rival in rivals_in([row]):
                rate, low, high = (f"{row[name + rival]:.1%}" for name in (WIN_RATE, LOW, HIGH))
                line = f"{row['steps']:>12,} steps: wins {rate} ({low} to {high}) against {rival}"
                update(row["steps"], steps, note, line)
            update(row["steps"], steps, note)

        yield watch


def rate_cells(agent: Mapping[str, Any]) -> list[str]:
    low, high = agent["ci95"]
    return [f"{agent['win_rate']:.1%}", f"{low:.1%} to {high:.1%}"]


def interval_cell(rate: Mapping[str, Any]) -> str:
    low, high = rate["ci95"]
    return f"{rate['win_rate']:z.1%} ({100 * low:.1f} to {100 * high:.1f})"


def print_match(result: Mapping[str, Any], could_correct: bool = False) -> None:
    say(
        f"{result['game']}: {result['games']:,} games in {result['blocks']:,} duplicate blocks, "
        f"seed {result['seed']}, {result['truncated']:,} truncated"
    )
    rows, corrected = [], result["agents"][0]["corrected"]
    for agent in result["agents"]:
        if agent["recall"] == "perfect" and "recall" in result["options"]:
            say(f"{agent['name']} plays with perfect recall")
        rows.append([agent["name"], *rate_cells(agent), f"{agent['mean_return']:+.3f}"])
        rows[-1] += [interval_cell(agent["corrected"])] if corrected else []
    headers = ["agent", "win rate ", "95% interval ", "mean return "]
    print_wide_table(headers + ["corrected for luck "] * bool(corrected), rows)
    if could_correct and not corrected:
        say(NO_LUCK)


def print_seeds(last_rows: Mapping[str, Row]) -> None:
    from ghostgames_experiments.intervals import mean_interval

    rivals = rivals_in(list(last_rows.values()))
    rates = [[row[WIN_RATE + rival] for row in last_rows.values()] for rival in rivals]
    rows = [
        [name, f"{row['steps']:,.0f}", *(f"{row[WIN_RATE + rival]:.1%}" for rival in rivals)]
        for name, row in last_rows.items()
    ]
    if rivals and len(rows) > 1:
        ends = [mean_interval(len(rows), mean(each), variance(each)) for each in rates]
        means = ({"win_rate": mean(r), "ci95": e} for r, e in zip(rates, ends, strict=True))
        rows.append(["mean, 95% over seeds", "", *map(interval_cell, means)])
    print_table(["run", "steps ", *(f"against {rival} " for rival in rivals)], rows)


def print_exploit(result: Mapping[str, Any], game: str) -> None:
    budget, (low, high) = result["budget"], result["ci95"]
    say(f"A best response to {result['agent']} in {game}")
    say(f"Budget: {budget['steps']:,} steps of {budget['algorithm']}, {budget['seconds']:,.0f} s")
    games = f"{result['games']:,} fresh games, of which {result['truncated']:,} were truncated"
    say(f"It wins {result['win_rate']:.1%} of {games}")
    say(f"Gain: {100 * result['gain']:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f})")
    if result["lower_bound"]:
        say(f"The agent can be exploited by at least {100 * result['lower_bound']:.1f} points")
    else:
        say("This budget found no exploit, which does not show that there is none")
    if result["exact"] is not None:
        say(f"The exact best response gains {100 * result['exact']:.2f} points")


def print_catalogue(catalogue: Mapping[str, Any]) -> None:
    for game in catalogue["games"]:
        say(f"{game['name']} ({game['id']}): {game['summary']}")
        print_table(
            ["option", "default", "allowed", "meaning"],
            ([o["name"], repr(o["default"]), o["allowed"], o["meaning"]] for o in game["options"]),
        )
        say()
    print_table(
        ["agent", "games", "what it does"],
        ([_with_settings(a), ", ".join(a["games"]), a["summary"]] for a in catalogue["agents"]),
    )
    say()
    print_table(
        ["training setting", "default", "meaning"],
        ([s["name"], _by_algorithm(s["defaults"]), s["meaning"]] for s in catalogue["settings"]),
    )


def _by_algorithm(defaults: Mapping[str, Any]) -> str:
    users: dict[str, list[str]] = {}
    for algorithm, default in defaults.items():
        users.setdefault(repr(default), []).append(algorithm)
    return "; ".join(f"{default} ({', '.join(names)})" for default, names in users.items())


def _with_settings(agent: Mapping[str, Any]) -> str:
    settings = ",".join(f"{name}={default}" for name, default in agent["settings"].items())
    return f"{agent['name']}:{settings}" if settings else str(agent["name"])
