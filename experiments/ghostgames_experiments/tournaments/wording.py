"""A tournament's result in words and tables, for the terminal and the page alike."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ghostgames_experiments.matches.invalid_replies import invalid_reply_notes
from ghostgames_experiments.reporting.terminal import interval_cell

Result = Mapping[str, Any]


class TextTable(NamedTuple):
    title: str
    headers: list[str]  # one that ends in a space is that of a column of numbers
    rows: list[list[str]]


def best_rate(figures: Result) -> Result:
    best: Result = figures["corrected"] or figures
    return best


def headline(result: Result) -> str:
    lineups = len(result["lineups"])
    return (
        f"{result['game']}, {result['options']['players']} players: {result['games']:,} games in "
        f"{lineups:,} line-up{'s' * (lineups != 1)}, seed {result['seed']}, "
        f"{result['truncated']:,} truncated. 95% intervals are in brackets."
    )


def failure_notes(failures: list[Result]) -> Iterator[str]:
    for agent in dict.fromkeys(failure["agent"] for failure in failures):
        first, *more = (failure for failure in failures if failure["agent"] == agent)
        others = f" and {len(more)} more" if more else ""
        again = first["command"] or f"tournament(..., games={first['games']}, seed={first['seed']})"
        yield (
            f"{agent} failed in the line-up {', '.join(first['lineup'])}{others}, with seed "
            f"{first['seed']}, and is not ranked: {first['error']}. To see it again: {again}"
        )


def warnings_of(result: Result) -> Iterator[str]:
    yield from failure_notes(result["failures"])
    yield from invalid_reply_notes(s for s in result["standings"] if s.get("invalid_replies"))
    if cycle := result["cycle"]:
        yield (
            f"The results are not transitive: {' beats '.join([*cycle, cycle[0]])}. "
            "No rating can express that, so go by the payoff table."
        )
    if result["truncated"]:
        yield "A truncated game is won by nobody, so win rates add up to less than the whole."
    if any(standing["rating_ci95"] is None for standing in result["standings"]):
        yield "Ratings have no intervals: there are too few games, or some agents never won."
    for agent in result["agents"]:
        if agent["recall"] == "perfect" and "recall" in result["options"]:
            yield f"{agent['name']} plays with perfect recall."


def _rating_cell(standing: Result) -> str:
    ends = " to ".join(f"{end:+z.0f}" for end in standing["rating_ci95"] or ())
    return f"{standing['rating']:+z.0f}" + (f" ({ends})" if ends else "")


def standings_table(result: Result) -> TextTable:
    rates = ["win rate ", "corrected for luck "][: 1 + result["luck"]]
    rows = [
        [
            str(rank),
            row["name"],
            _rating_cell(row),
            *(interval_cell(rate) for rate in (row, row["corrected"]) if rate),
            f"{row['games']:,}",
        ]
        for rank, row in enumerate(result["standings"], 1)
    ]
    return TextTable("Standings", ["rank ", "agent", "rating ", *rates, "games "], rows)


def payoff_title(result: Result) -> str:
    rivals = result["options"]["players"] - 1
    against = "the column" if rivals == 1 else f"{rivals} of the column"
    return f"The row's win rate against {against}{', corrected for luck' * result['luck']}"


def ranked_order(result: Result) -> list[int]:
    """The agents' places in the payoff table, best first; then those that failed only in part."""
    names = [agent["name"] for agent in result["agents"]]
    ranked = [names.index(standing["name"]) for standing in result["standings"]]
    played = {agent["name"] for lineup in result["lineups"] for agent in lineup["agents"]}
    others = (place for place, name in enumerate(names) if name in played and place not in ranked)
    return [*ranked, *others]


def payoff_table(result: Result) -> TextTable:
    order, rows = ranked_order(result), []
    for number, agent in enumerate(order, 1):
        cells = (result["payoff"][agent][rival] for rival in order)
        rates = [interval_cell(best_rate(cell)) if cell else "" for cell in cells]
        rows.append([f"{number}. {result['agents'][agent]['name']}", *rates])
    headers = ["agent", *(f"against {number} " for number in range(1, len(order) + 1))]
    return TextTable(payoff_title(result), headers, rows)


def seats_table(result: Result) -> TextTable:
    rows = [(row["name"], row["seats"]) for row in result["standings"]]
    return TextTable(
        "Win rate by seat",
        ["agent", *(f"seat {seat} " for seat in range(len(result["seats"])))],
        [[name, *map(interval_cell, seats)] for name, seats in [*rows, ("(all)", result["seats"])]],
    )


def lineups_table(result: Result) -> TextTable:
    rows = []
    for lineup in result["lineups"]:
        counts = [f"{lineup['games']:,}", f"{lineup['truncated']:,}"]
        rates = (f"{a['name']}: {interval_cell(best_rate(a))}" for a in lineup["agents"])
        rows.append([*rates, *counts])
    agents = [f"agent {entry + 1}" for entry in range(result["options"]["players"])]
    return TextTable("Line-ups", [*agents, "games ", "truncated "], rows)
