"""A benchmark's result and the leaderboard, as tables and as a plot."""

from collections.abc import Iterator, Sequence
from math import inf

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ghostgames_agents.analysis import analyst_for
from ghostgames_env import load
from ghostgames_experiments.benchmarks.exact import is_exact
from ghostgames_experiments.benchmarks.exact_report import draw_exact, exact_table, print_exact
from ghostgames_experiments.benchmarks.suites import SUITES, Suite, headline, leaderboard, parts_of
from ghostgames_experiments.matches.invalid_replies import invalid_reply_notes
from ghostgames_experiments.reporting.estimate import (
    Result,
    best_rate,
    cell,
    difference_of,
    estimate,
    in_points,
)
from ghostgames_experiments.reporting.labels import (
    extra_view,
    label_notes,
    short_labels,
    table_marks,
    training_notes,
)
from ghostgames_experiments.reporting.plot_style import COLOURS
from ghostgames_experiments.reporting.tables import TextTable
from ghostgames_experiments.reporting.terminal import print_text_table, say
from ghostgames_experiments.tournaments import wording


def leaderboard_table(name: str, rows: Sequence[Result], own: Result | None = None) -> TextTable:
    if is_exact(name):
        return exact_table(name, rows, own)
    parts = [part.partition("/")[2] for part in parts_of(name)]
    suite = _suite_called(name, own)
    scores = ["score", "mean"][: 1 + suite.scores_the_worst_case]
    ranked, cells = sorted([*rows, own] if own else rows, key=_by_score), []
    labels = short_labels(row["name"] for row in ranked)
    for row in ranked:
        rates = {column["name"]: best_rate(column) for column in _columns(row)}
        scored = [p["score"] for p in row["parts"]] if parts else map(rates.get, suite.columns)
        shown = map(_cell, (*map(row.get, scores), *scored))
        cells.append(["> " * (row is own) + labels[row["name"]] + _mark(row, suite), *shown])
    headers = ["agent", *(f"{column} " for column in (*scores, *(parts or suite.columns)))]
    if parts:
        return TextTable(f"{name}: the score is the mean of its parts' scores", headers, cells)
    return TextTable(f"{name}: {_measure(suite)}, in {suite.game!r}", headers, cells, _note(suite))


def _cell(score: Result | None) -> str:
    if score and "normalised" in score:
        return cell(estimate(score["normalised"], score["normalised_ci95"]), "score")
    return cell(score) if score else "failed"


def _suite_called(name: str, result: Result | None) -> Suite:
    """A stored result may be of a suite that is gone, and says itself what that was."""
    if (first := (parts_of(name) or [name])[0]) in SUITES or not result:
        return SUITES[first]
    opponents = tuple(column["name"] for column in _columns([*result["shipped"], result][0]))
    return Suite(
        load(result["game"], **result["options"]), opponents, result["games"], result["seed"]
    )


def _columns(row: Result) -> Sequence[Result]:
    columns: Sequence[Result] = row.get("opponents") or row.get("lengths", ())
    return columns


def _mark(row: Result, suite: Suite) -> str:
    """For an agent that was shown more than the suite's view, or was trained otherwise."""
    extra = extra_view(row["recall"], suite.game.options)
    return (f" ({extra})" if extra else "") + table_marks(row)


def _measure(suite: Suite) -> str:
    if suite.lengths:
        return "accuracy by number of swaps"
    return "win rates" + " corrected for luck" * analyst_for(suite.game).measures_luck()


def _note(suite: Suite) -> str:
    if suite.lengths:
        chance, (_, most) = 1 / suite.game.options["ghosts"], suite.game.options["swaps"]
        return f"Chance is {chance:.0%}. Agents may train on up to {most} swaps."
    if suite.scale:
        return suite.scale.note(suite.opponents)
    if suite.game.players > 2:
        share = 1 / suite.game.players
        return f"The opponent takes all the other seats, so an equal agent wins {share:.0%}."
    return "The score is the worst case over the opponents." * suite.scores_the_worst_case


def _by_score(row: Result) -> float:
    return -headline(row["score"])[0] if row["score"] else inf


def _labels(suite: Result) -> dict[str, str]:
    return short_labels(row["name"] for row in (*suite["shipped"], suite))


def _verdict(suite: Result) -> str:
    """The agent's place, and how it compares with the shipped agent whose score is nearest."""
    score, rows = suite["score"], suite["shipped"]
    place = 1 + sum(_by_score(row) < _by_score(suite) for row in rows)
    nearest = min(rows, key=lambda row: abs(_by_score(row) - _by_score(suite)))
    gap = in_points(difference_of(score, nearest["score"]))
    if "normalised" in score:
        (value, low, high), other = headline(score), headline(nearest["score"])
        gap = f"{value - other[0]:+z.2f} ({low - other[2]:+.2f} to {high - other[1]:+.2f})"
    return (
        f"In {suite['suite']}, {_labels(suite)[suite['name']]} takes place {place} of "
        f"{len(rows) + 1}. Its score differs from the nearest, that of {nearest['name']}, by {gap}."
    )


def _with_parts(result: Result) -> list[Result]:
    return [each for suite in result["suites"] for each in (*suite.get("parts", ()), suite)]


def print_leaderboard(suites: Sequence[str]) -> None:
    board = leaderboard()
    for name in dict.fromkeys(each for suite in suites for each in (*parts_of(suite), suite)):
        rows = board[name]
        print_text_table(leaderboard_table(name, rows))
        say(*training_notes(rows))


def _training_notes(suite: Result) -> Iterator[str]:
    yield from training_notes([suite], _labels(suite))
    if seeds := suite.get("seeds"):
        yield f"Its scores are means over {len(seeds)} seeds, with intervals over them."
    if (cost := suite.get("training")) and cost["steps"] and cost["seconds"]:
        state = f" and a state of {cost['state_size']:,}" if cost["state_size"] else ""
        yield (
            f"It has {cost['parameters']:,} parameters{state}, and trained for "
            f"{cost['steps']:,} steps in {cost['seconds']:,.0f} s."
        )
    if suite["recall"]:
        yield f"Its view was recall={suite['recall']!r}."
    others = (row for row in suite["shipped"] if row["name"] != suite["name"])
    yield from training_notes(others, _labels(suite))


def show(result: Result) -> None:
    for suite in result["suites"]:
        if not is_exact(suite["suite"]) and suite["score"] and suite["shipped"]:
            say(_verdict(suite))
    for suite in _with_parts(result):
        if is_exact(suite["suite"]):
            print_exact(suite)
        else:
            print_text_table(leaderboard_table(suite["suite"], suite["shipped"], suite))
        say(*_training_notes(suite))
        if "parts" in suite or is_exact(suite["suite"]):
            continue
        if worst := (suite["score"] or {}).get("against"):
            say(f"Its worst case is against {worst}.")
        if not suite["standard"]:
            each = "of each length" if "lengths" in suite else "against each opponent"
            say(f"A trial of {suite['games']:,} games {each}: not for citing.")
        if truncated := sum(column["truncated"] for column in _columns(suite)):
            say(f"Warning: {truncated:,} games were truncated, and are won by nobody.")
        say(*invalid_reply_notes([suite]))
        for note in wording.failure_notes(suite["failures"]):
            say(f"Warning: {note}")
    say("")
    say(*label_notes(_labels(result["suites"][0])))
    for suite, why in result["skipped"].items():
        say(f"Skipped {suite}: {why}")


def draw(result: Result, sheet: Figure) -> None:
    suites = [suite for suite in _with_parts(result) if "parts" not in suite]
    heights = [10 if "lengths" in suite else len(suite["shipped"]) + 4 for suite in suites]
    sheet.set_size_inches(7.5, 0.3 * sum(heights))
    grid = sheet.subplots(len(suites), squeeze=False, height_ratios=heights)[:, 0]
    for axes, suite in zip(grid, suites, strict=True):
        axes.set_title(suite["suite"] + ", a trial" * (not suite["standard"]))
        if is_exact(suite["suite"]):
            draw_exact(suite, axes)
        else:
            (_draw_accuracy if "lengths" in suite else _draw_scores)(suite, axes)


def _marked_label(row: Result, suite: Result) -> str:
    return _labels(suite)[row["name"]] + _mark(row, _suite_called(suite["suite"], suite))


def _draw_scores(suite: Result, axes: Axes) -> None:
    scored = (row for row in (*suite["shipped"], suite) if row["score"])
    rows = sorted(scored, key=_by_score)[::-1]
    values, lows, highs = ([headline(row["score"])[n] for row in rows] for n in range(3))
    axes.barh(range(len(rows)), values, color=[COLOURS[row is suite] for row in rows])
    axes.hlines(range(len(rows)), lows, highs, color="black")
    axes.set_yticks(range(len(rows)), [_marked_label(row, suite) for row in rows])
    axes.set_xlabel("normalised score" if "floor" in suite else "score")
    if "floor" not in suite:
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_accuracy(suite: Result, axes: Axes) -> None:
    """The agent alone, beside chance: the shipped agents' curves would only hide it."""
    level, lengths = SUITES[suite["suite"]], suite["lengths"]
    swaps = [length["swaps"][1] for length in lengths]
    rates = [length["win_rate"] for length in lengths]
    axes.plot(swaps, rates, marker="o", color=COLOURS[1], label=_marked_label(suite, suite))
    lows, highs = ([length["ci95"][end] for length in lengths] for end in (0, 1))
    axes.fill_between(swaps, lows, highs, color=COLOURS[1], alpha=0.25, linewidth=0)
    axes.axhline(suite["chance"], color="grey", linestyle="--", label="chance")
    axes.axvline(level.game.options["swaps"][1], color="grey", linestyle=":", label="training ends")
    axes.set_xscale("log", base=2)
    axes.set_xticks([most for _, most in level.lengths], level.columns)
    axes.set(xlabel="swaps", ylabel="accuracy", ylim=(0, 1.05))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
