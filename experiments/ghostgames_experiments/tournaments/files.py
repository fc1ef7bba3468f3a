"""A tournament's result as JSON, CSV and one page."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ghostgames_env.engine import write_atomically, write_json
from ghostgames_experiments.reporting.labels import label_notes
from ghostgames_experiments.reporting.pages import render_page
from ghostgames_experiments.reporting.tables import as_csv, with_ends
from ghostgames_experiments.tournaments import charts, wording
from ghostgames_experiments.tournaments.folder import RESULTS
from ghostgames_experiments.tournaments.wording import Result

REPORT = "report.html"
Row = dict[str, Any]


def save_results(result: Result, folder: Path) -> None:
    write_json(folder / RESULTS, result)
    for name, rows in {"standings": _standings, "payoff": _payoff, "lineups": _lineups}.items():
        write_atomically(folder / f"{name}.csv", as_csv(rows(result)))
    write_atomically(folder / REPORT, _page(result).encode())


def _rate(column: str, rate: Result | None) -> Row:
    return with_ends(column, *((rate["win_rate"], rate["ci95"]) if rate else (None, None)))


def _rates(figures: Result) -> Row:
    return _rate("win_rate", figures) | _rate("corrected", figures["corrected"])


def _standings(result: Result) -> Iterator[Row]:
    for rank, standing in enumerate(result["standings"], 1):
        row = {"rank": rank, "agent": standing["name"], "games": standing["games"]}
        row |= with_ends("rating", standing["rating"], standing["rating_ci95"]) | _rates(standing)
        for seat, rate in enumerate(standing["seats"]):
            row |= _rate(f"seat_{seat}", rate)
        if any("invalid_replies" in other for other in result["standings"]):
            row["invalid_replies"] = standing.get("invalid_replies")
        yield row


def _entry(figures: Result) -> Row:
    return _rates(figures) | {key: figures[key] for key in ("wins", "mean_return", "truncated")}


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
