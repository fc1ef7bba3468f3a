"""Tournaments and benchmarks in the terminal."""

from collections.abc import Sequence

from ghostgames_experiments.benchmarks.suites import SUITES, leaderboard
from ghostgames_experiments.reporting.summaries import NO_LUCK
from ghostgames_experiments.reporting.terminal import interval_cell, print_wide_table, say
from ghostgames_experiments.tournaments import wording
from ghostgames_experiments.tournaments.wording import Result, TextTable


def _print(table: TextTable, keys: int = 1) -> None:
    say(f"\n{table.title}")
    print_wide_table(table.headers, table.rows, keys)


def print_tournament(result: Result, could_correct: bool = False) -> None:
    say(wording.headline(result))
    if result["standings"]:
        _print(wording.standings_table(result), keys=2)
    if result["lineups"]:
        _print(wording.payoff_table(result))
    if result["standings"]:
        _print(wording.seats_table(result))
    say()
    for warning in wording.warnings_of(result):
        say(f"Warning: {warning}")
    if could_correct and not result["luck"]:
        say(NO_LUCK)


def leaderboard_table(suite: str, rows: Sequence[Result], own: Result | None = None) -> TextTable:
    opponents, cells = SUITES[suite].opponents, []
    for row in sorted([*rows, own] if own else rows, key=_by_score):
        rates = {rival["name"]: wording.best_rate(rival) for rival in row["opponents"]}
        name = (
            "> " * (row is own) + row["name"] + " (perfect recall)" * (row["recall"] == "perfect")
        )
        figures = [row["score"], *map(rates.get, opponents)]
        cells.append([name, *(interval_cell(rate) if rate else "failed" for rate in figures)])
    title = f"{suite}: win rates corrected for luck, in {SUITES[suite].game!r}"
    return TextTable(title, ["agent", "score ", *(f"{name} " for name in opponents)], cells)


def _by_score(row: Result) -> float:
    return -row["score"]["win_rate"] if row["score"] else 1


def print_leaderboard(suites: Sequence[str]) -> None:
    for suite in suites:
        _print(leaderboard_table(suite, leaderboard()[suite]))


def print_benchmark(result: Result) -> None:
    for suite in result["suites"]:
        _print(leaderboard_table(suite["suite"], suite["shipped"], suite))
        if not suite["standard"]:
            say(f"A trial of {suite['games']:,} games against each opponent: not for citing.")
        if truncated := sum(opponent["truncated"] for opponent in suite["opponents"]):
            say(f"Warning: {truncated:,} games were truncated, and are won by nobody.")
        for note in wording.failure_notes(suite["failures"]):
            say(f"Warning: {note}")
    say()
    for suite, why in result["skipped"].items():
        say(f"Skipped {suite}: {why}")
