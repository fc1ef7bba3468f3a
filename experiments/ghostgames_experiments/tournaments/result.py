"""A tournament's result, as plain data."""

from typing import Any

from ghostgames_env.utils.files import stamp
from ghostgames_experiments.tournaments.playing import Contest
from ghostgames_experiments.tournaments.standings import Standings

FORMAT = 1


def result_of(contest: Contest) -> dict[str, Any]:
    terms, names, failures = contest.terms, [e.name for e in contest.entrants], contest.failures
    failed = {failure["agent"] for failure in failures}
    # Agents are ranked only by the line-ups that all of them could complete alike.
    ranked = [name for name in names if name not in failed]
    standings = Standings(ranked, terms.game.players, terms.luck)
    lineups, payoff = [], [[None] * len(names) for _ in names]
    for lineup, tally in contest.tallies():
        schedule = contest.schedules[lineup]
        results: list[Any] = [
            tally.result(entry, schedule.block_size, terms.luck) for entry in range(len(lineup))
        ]
        seated = [names[agent] for agent in lineup]
        lineups.append(
            {
                "games": schedule.games,
                "blocks": schedule.games // schedule.block_size,
                "truncated": int(tally.truncated),
                "agents": [
                    {"name": n, **result} for n, result in zip(seated, results, strict=True)
                ],
            }
        )
        if len(set(lineup)) == 2:
            payoff[lineup[0]][lineup[1]] = results[0]
        if len(lineup) == 2:
            payoff[lineup[1]][lineup[0]] = results[1]
        if failed.isdisjoint(seated):
            standings.add(tuple(map(ranked.index, seated)), tally, schedule.games)
    table = standings.table()
    return {
        **stamp(FORMAT, "tournament"),
        "game": terms.game.id,
        "options": terms.game.options,
        "seed": terms.seed,
        "luck": terms.luck,
        "games": sum(lineup["games"] for lineup in lineups),
        "truncated": sum(lineup["truncated"] for lineup in lineups),
        "agents": [
            {"name": entrant.name, "agent": entrant.text, "recall": entrant.recall, **entrant.marks}
            for entrant in contest.entrants
        ],
        "standings": table,
        "lead": standings.lead(table[0]["name"], table[1]["name"]) if table else None,
        "seats": standings.seats(),
        "cycle": standings.cycle(),
        "payoff": payoff,
        "lineups": lineups,
        "failures": failures,
    }
