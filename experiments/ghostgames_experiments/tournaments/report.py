"""A tournament in the terminal, as a plot, and as CSV files and a page."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ghostgames_env import load
from ghostgames_env.utils.errors import InputError
from ghostgames_experiments.reporting.estimate import Result, best_rate
from ghostgames_experiments.reporting.labels import label_notes
from ghostgames_experiments.reporting.pages import render_page
from ghostgames_experiments.reporting.tables import as_csv, with_ends
from ghostgames_experiments.reporting.terminal import print_text_table, say
from ghostgames_experiments.tournaments import charts, wording
from ghostgames_experiments.tournaments.charts import MOST_NUMBERED

REPORT = "report.html"
Row = dict[str, Any]


def show(result: Result) -> None:
    if verdict := wording.verdict(result):
        say(verdict)
    say(wording.headline(result))
    if result["standings"]:
        print_text_table(wording.standings_table(result))
    if result["lineups"]:
        print_text_table(wording.payoff_table(result))
    if result["standings"]:
        print_text_table(wording.seats_table(result))
    say("")
    say(*label_notes(wording.labels_of(result)))
    for warning in wording.warnings_of(result):
        say(f"Warning: {warning}")


def draw(result: Result, sheet: Figure) -> None:
    if not result["lineups"]:
        raise InputError("every line-up failed, so there is nothing to plot; see its 'failures'")
    order = wording.ranked_order(result)
    cells = [[result["payoff"][agent][rival] for rival in order] for agent in order]
    leans = np.array([[wording.lean(result, c) if c else np.nan for c in row] for row in cells])
    rates = np.array([[best_rate(c)["win_rate"] if c else np.nan for c in row] for row in cells])
    rates = rates.clip(0, 1)
    side = 1.2 + len(order) * (0.55 if len(order) <= MOST_NUMBERED else 0.2)
    sheet.set_size_inches(side + 3.5, side)
    axes = sheet.subplots()
    image = axes.imshow(leans, cmap="RdBu", vmin=-1, vmax=1)
    axes.set_yticks(range(len(order)), wording.ranked_labels(result))
    axes.set_xticks(range(len(order)), map(str, range(1, len(order) + 1)))
    axes.set_xlabel(f"against\n{wording.clear_mark_note(result)}")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    sheet.colorbar(image).set_ticks([-1, 0, 1], labels=["wins none", "an even share", "wins all"])
    for (row, column), rate in np.ndenumerate(rates):
        if np.isfinite(rate):
            text = f"{rate:z.0%}" if len(order) <= MOST_NUMBERED else ""
            text += wording.clear_mark(result, cells[row][column])
            colour = "white" if abs(leans[row, column]) > 0.6 else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour)


def files(result: Result) -> dict[str, bytes]:
    sheets = {"standings": _standings, "payoff": _payoff, "lineups": _lineups}
    written = {f"{name}.csv": as_csv(rows(result)) for name, rows in sheets.items()}
    return written | {REPORT: _page(result).encode()}


def _rate(column: str, rate: Result | None) -> Row:
    return with_ends(column, *((rate["win_rate"], rate["ci95"]) if rate else (None, None)))


def _rates(entry: Result) -> Row:
    return _rate("win_rate", entry) | _rate("corrected", entry["corrected"])


def _standings(result: Result) -> Iterator[Row]:
    for rank, standing in enumerate(result["standings"], 1):
        row = {"rank": rank, "agent": standing["name"], "games": standing["games"]}
        row |= with_ends("rating", standing["rating"], standing["rating_ci95"]) | _rates(standing)
        for seat, rate in enumerate(standing["seats"]):
            row |= _rate(f"seat_{seat}", rate)
        if any("invalid_replies" in other for other in result["standings"]):
            row["invalid_replies"] = standing.get("invalid_replies")
        yield row


def _entry(entry: Result) -> Row:
    return _rates(entry) | {key: entry[key] for key in ("wins", "mean_return", "truncated")}


def _payoff(result: Result) -> Iterator[Row]:
    for agent, cells in zip(result["agents"], result["payoff"], strict=True):
        for rival, cell in zip(result["agents"], cells, strict=True):
            if cell:
                yield {"agent": agent["name"], "against": rival["name"]} | _entry(cell)


def _lineups(result: Result) -> Iterator[Row]:
    for number, lineup in enumerate(result["lineups"], 1):
        for agent in lineup["agents"]:
            yield {"lineup": number, "agent": agent["name"], "games": lineup["games"]} | _entry(
                agent
            )


def _page(result: Result) -> str:
    sections = [
        (wording.standings_table, charts.ratings, "standings"),
        (wording.payoff_table, charts.payoff, "lineups"),
        (wording.seats_table, charts.seats, "standings"),
        (wording.lineups_table, None, "lineups"),
    ]
    return render_page(
        "tournament.html",
        result=result,
        game=load(result["game"], **result["options"]),
        verdict=wording.verdict(result),
        label_notes=label_notes(wording.labels_of(result)),
        headline=wording.headline(result),
        warnings=list(wording.warnings_of(result)),
        sections=[
            (table(result), chart and chart(result))
            for table, chart, needed in sections
            if result[needed]
        ],
    )
