"""A tournament's result in words and tables, for the terminal and the page alike."""

from collections.abc import Iterator

from ghostgames_env.render.voice import Voice
from ghostgames_experiments.matches.invalid_replies import invalid_reply_notes
from ghostgames_experiments.reporting.estimate import (
    Result,
    best_rate,
    cell,
    difference_of,
    in_points,
    value_of,
)
from ghostgames_experiments.reporting.labels import (
    extra_view,
    short_labels,
    table_marks,
    training_notes,
)
from ghostgames_experiments.reporting.tables import TextTable

CLEAR = "*"
_FEW_BLOCKS = 30


def labels_of(result: Result) -> dict[str, str]:
    return short_labels(agent["name"] for agent in result["agents"])


def verdict(result: Result) -> str:
    """Empty unless at least two agents are ranked."""
    if len(result["standings"]) < 2:
        return ""
    first, second = (labels_of(result)[row["name"]] for row in result["standings"][:2])
    lead = result["lead"] if "lead" in result else _lead_by_payoff(result)
    best, *others = ranked_order(result)
    meeting = f"It {'leads' if lead['value'] else 'ties with'} {second}, the next,"
    if lead["value"] < 0:
        meeting = f"But {second}, the next, leads it"
        lead = {"value": -lead["value"], "ci95": [-end for end in reversed(lead["ci95"])]}
    words = (
        f"{first} has the best rating, {_rating_cell(result['standings'][0])}{_doubt(result)}. "
        f"{meeting} where the two meet: the paired difference in win rate is {in_points(lead)}."
    )
    labels, row = list(labels_of(result).values()), result["payoff"][best]
    losses = [
        f"{labels[other]}, against which it wins {cell(best_rate(entry))}"
        for other in others[1:]
        if (entry := row[other]) and clear_mark(result, entry) and lean(result, entry) < 0
    ]
    return words + f" It loses to {'; and to '.join(losses)}." * bool(losses)


def _doubt(result: Result) -> str:
    first, *others = result["standings"]
    if not first["rating_ci95"]:
        return ""
    near = [row["name"] for row in others if row["rating_ci95"][1] >= first["rating_ci95"][0]]
    if not near:
        return ", clear of all others"
    return f", which overlaps that of {Voice.listed([labels_of(result)[name] for name in near])}"


def _lead_by_payoff(result: Result) -> Result:
    """For a stored result that lacks its "lead"."""
    first, second, *_ = ranked_order(result)
    payoff = result["payoff"]
    return difference_of(best_rate(payoff[first][second]), best_rate(payoff[second][first]))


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
        function = "match" if len(first["lineup"]) == 1 else "tournament"
        again = first["command"] or f"{function}(..., games={first['games']}, seed={first['seed']})"
        yield (
            f"{agent} failed in the line-up {', '.join(first['lineup'])}{others}, with seed "
            f"{first['seed']}, and is not ranked: {first['error']}. To see it again: {again}"
        )


def warnings_of(result: Result) -> Iterator[str]:
    labels = labels_of(result)
    yield from failure_notes(result["failures"])
    yield from invalid_reply_notes(s for s in result["standings"] if s.get("invalid_replies"))
    if cycle := [labels.get(name, name) for name in result["cycle"] or ()]:
        yield (
            f"The results are not transitive: {' beats '.join([*cycle, cycle[0]])}. "
            "No rating can express that, so go by the payoff table."
        )
    if result["truncated"]:
        yield "A truncated game is won by nobody, so win rates add up to less than the whole."
    fewest = min(result["lineups"], key=lambda lineup: lineup["blocks"], default=None)
    if fewest and (blocks := fewest["blocks"]) < _FEW_BLOCKS:
        size = fewest["games"] // blocks
        yield (
            f"Intervals are wide, since the {size} games of a block share their dice, and a "
            f"line-up had only {blocks} block{'s' * (blocks != 1)}. "
            f"{size * _FEW_BLOCKS} games would give it {_FEW_BLOCKS}."
        )
    if any(standing["rating_ci95"] is None for standing in result["standings"]):
        yield "Ratings have no intervals: there are too few games, or some agents never won."
    extras = {a["name"]: extra_view(a["recall"], result["options"]) for a in result["agents"]}
    for extra in filter(None, dict.fromkeys(extras.values())):
        given = [labels[name] for name, own in extras.items() if own == extra]
        yield f"{', '.join(given)} play{'s' * (len(given) == 1)} with {extra}."
    yield from training_notes(result["agents"], labels)


def _rating_cell(standing: Result) -> str:
    ends = " to ".join(f"{end:+z.0f}" for end in standing["rating_ci95"] or ())
    return f"{standing['rating']:+z.0f}" + (f" ({ends})" if ends else "")


def standings_table(result: Result) -> TextTable:
    rates, labels = ["win rate ", "corrected for luck "][: 1 + result["luck"]], labels_of(result)
    marks = {agent["name"]: table_marks(agent) for agent in result["agents"]}
    rows = [
        [
            f"{rank}. {labels[row['name']]}{marks[row['name']]}",
            _rating_cell(row),
            *(cell(rate) for rate in (row, row["corrected"]) if rate),
            f"{row['games']:,}",
        ]
        for rank, row in enumerate(result["standings"], 1)
    ]
    return TextTable("Standings", ["agent", "rating ", *rates, "games "], rows)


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


def ranked_labels(result: Result) -> list[str]:
    labels = list(labels_of(result).values())
    return [f"{rank}. {labels[agent]}" for rank, agent in enumerate(ranked_order(result), 1)]


def _decided(result: Result, entry: Result) -> float:
    """The share of a line-up's games that somebody won. All line-ups of the table are as long."""
    games = next(
        x["games"] for x in result["lineups"] if len({a["name"] for a in x["agents"]}) == 2
    )
    return float(1 - entry["truncated"] / games)


def lean(result: Result, entry: Result) -> float:
    """For the payoff table: from -1 if it won none of the decided games, by 0, to 1 for all."""
    decided, players = _decided(result, entry), result["options"]["players"]
    if not decided:
        return 0
    excess = players * min(float(value_of(best_rate(entry))) / decided, 1) - 1
    return float(excess / (players - 1) if excess > 0 else excess)


def clear_mark(result: Result, entry: Result) -> str:
    """For an entry of the payoff table whose interval leaves out an even share."""
    low, high = best_rate(entry)["ci95"]
    return "" if low <= _decided(result, entry) / result["options"]["players"] <= high else CLEAR


def even_share(result: Result) -> str:
    share = f"{1 / result['options']['players']:.0%}"
    return share + " of the games that were not truncated" * bool(result["truncated"])


def clear_mark_note(result: Result) -> str:
    return f"{CLEAR} its interval is clear of {even_share(result)}"


def payoff_table(result: Result) -> TextTable:
    order, rows = ranked_order(result), []
    for agent, label in zip(order, ranked_labels(result), strict=True):
        cells = (result["payoff"][agent][rival] for rival in order)
        rates = [cell(best_rate(c), mark=clear_mark(result, c)) if c else "" for c in cells]
        rows.append([label, *rates])
    headers = ["agent", *(f"against {number} " for number in range(1, len(order) + 1))]
    return TextTable(payoff_title(result), headers, rows, clear_mark_note(result))


def seats_table(result: Result) -> TextTable:
    labels = labels_of(result)
    rows = [(labels[row["name"]], row["seats"]) for row in result["standings"]]
    return TextTable(
        "Win rate by seat",
        ["agent", *(f"seat {seat} " for seat in range(len(result["seats"])))],
        [[name, *map(cell, seats)] for name, seats in [*rows, ("(all)", result["seats"])]],
    )


def lineups_table(result: Result) -> TextTable:
    """Agents go by their numbers in the payoff table."""
    names = (result["agents"][agent]["name"] for agent in ranked_order(result))
    ranks, rows = {name: rank for rank, name in enumerate(names, 1)}, []
    for lineup in result["lineups"]:
        agents = sorted(lineup["agents"], key=lambda agent: ranks[agent["name"]])
        numbers = [ranks[agent["name"]] for agent in agents]
        rates = [cell(best_rate(agent)) for agent in agents]
        rows.append((numbers, [*rates, f"{lineup['games']:,}", f"{lineup['truncated']:,}"]))
    places = ["first ", "second ", "third ", "fourth "][: result["options"]["players"]]
    return TextTable(
        "Line-ups",
        ["agents", *(f"the {place}" for place in places), "games ", "truncated "],
        [[" v ".join(map(str, numbers)), *cells] for numbers, cells in sorted(rows)],
        "Agents are numbered as in the tables above, and their win rates are in the order listed.",
    )
