"""A benchmark's result and the leaderboard, as tables and as a plot."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ghostgames_experiments.benchmarks.exact import EXACT_SUITE
from ghostgames_experiments.benchmarks.exact_report import draw_exact, exact_table, print_exact
from ghostgames_experiments.benchmarks.suites import SUITES, leaderboard
from ghostgames_experiments.matches.invalid_replies import invalid_reply_notes
from ghostgames_experiments.matches.lead import best_rate, difference_of, in_points
from ghostgames_experiments.reporting.labels import extra_view, label_notes, short_labels
from ghostgames_experiments.reporting.plot_style import COLOURS
from ghostgames_experiments.reporting.terminal import interval_cell, say
from ghostgames_experiments.tournaments import wording
from ghostgames_experiments.tournaments.printing import print_text_table
from ghostgames_experiments.tournaments.wording import Result, TextTable


def leaderboard_table(suite: str, rows: Sequence[Result], own: Result | None = None) -> TextTable:
    if suite == EXACT_SUITE:
        return exact_table(rows, own)
    opponents, cells = SUITES[suite].opponents, []
    scores = ["score", "mean"][: 1 + SUITES[suite].scores_the_worst_case]
    ranked = sorted([*rows, own] if own else rows, key=_by_score)
    labels = short_labels(row["name"] for row in ranked)
    for row in ranked:
        rates = {rival["name"]: best_rate(rival) for rival in row["opponents"]}
        name = "> " * (row is own) + labels[row["name"]]
        if extra := extra_view(row["recall"], SUITES[suite].game.options):
            name += f" ({extra})"
        figures = [*map(row.get, scores), *map(rates.get, opponents)]
        cells.append([name, *(interval_cell(rate) if rate else "failed" for rate in figures)])
    title = f"{suite}: win rates corrected for luck, in {SUITES[suite].game!r}"
    note = "The score is the worst case over the opponents." * ("mean" in scores)
    return TextTable(title, ["agent", *(f"{name} " for name in (*scores, *opponents))], cells, note)


def _by_score(row: Result) -> float:
    return -row["score"]["win_rate"] if row["score"] else 1


def _labels(suite: Result) -> dict[str, str]:
    return short_labels(row["name"] for row in (*suite["shipped"], suite))


def _verdict(suite: Result) -> str:
    """The agent's place, and how it compares with the shipped agent whose score is nearest."""
    score, rows = suite["score"], suite["shipped"]
    place = 1 + sum(row["score"]["win_rate"] > score["win_rate"] for row in rows)
    nearest = min(rows, key=lambda row: abs(row["score"]["win_rate"] - score["win_rate"]))
    return (
        f"In {suite['suite']}, {_labels(suite)[suite['name']]} takes place {place} of "
        f"{len(rows) + 1}. Its score differs from the nearest, that of {nearest['name']}, by "
        f"{in_points(difference_of(score, nearest['score']))}."
    )


def print_leaderboard(suites: Sequence[str]) -> None:
    for suite in suites:
        print_text_table(leaderboard_table(suite, leaderboard()[suite]))


def print_benchmark(result: Result) -> None:
    for suite in result["suites"]:
        if suite["suite"] != EXACT_SUITE and suite["score"] and suite["shipped"]:
            say(_verdict(suite))
    for suite in result["suites"]:
        if suite["suite"] == EXACT_SUITE:
            print_exact(suite)
            continue
        print_text_table(leaderboard_table(suite["suite"], suite["shipped"], suite))
        if worst := (suite["score"] or {}).get("against"):
            say(f"Its worst case is against {worst}.")
        if not suite["standard"]:
            say(f"A trial of {suite['games']:,} games against each opponent: not for citing.")
        if truncated := sum(opponent["truncated"] for opponent in suite["opponents"]):
            say(f"Warning: {truncated:,} games were truncated, and are won by nobody.")
        for note in invalid_reply_notes([suite]):
            say(note)
        for note in wording.failure_notes(suite["failures"]):
            say(f"Warning: {note}")
    say()
    for note in label_notes(_labels(result["suites"][0])):
        say(note)
    for suite, why in result["skipped"].items():
        say(f"Skipped {suite}: {why}")


def draw_benchmark(result: Result, sheet: Figure) -> None:
    suites = result["suites"]
    heights = [len(suite["shipped"]) + 4 for suite in suites]
    sheet.set_size_inches(7.5, 0.3 * sum(heights))
    grid = sheet.subplots(len(suites), squeeze=False, height_ratios=heights)[:, 0]
    for axes, suite in zip(grid, suites, strict=True):
        axes.set_title(suite["suite"] + ", a trial" * (not suite["standard"]))
        if suite["suite"] == EXACT_SUITE:
            draw_exact(suite, axes)
            continue
        scored = (row for row in (*suite["shipped"], suite) if row["score"])
        rows = sorted(scored, key=lambda row: row["score"]["win_rate"])
        colours = [COLOURS[row is suite] for row in rows]
        axes.barh(range(len(rows)), [row["score"]["win_rate"] for row in rows], color=colours)
        ends = ([row["score"]["ci95"][end] for row in rows] for end in (0, 1))
        axes.hlines(range(len(rows)), *ends, color="black")
        axes.set_yticks(range(len(rows)), [_labels(suite)[row["name"]] for row in rows])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlabel("score")
