"""A match in the terminal."""

from collections.abc import Mapping
from typing import Any

from ghostgames_experiments.matches.invalid_replies import invalid_reply_notes
from ghostgames_experiments.reporting.terminal import (
    interval_cell,
    print_wide_table,
    rate_cells,
    say,
)

NO_LUCK = "Correcting this many games for luck takes a while, so it is left out: add --luck."


def print_match(result: Mapping[str, Any], could_correct: bool = False) -> None:
    say(
        f"{result['game']}: {result['games']:,} games in {result['blocks']:,} duplicate blocks, "
        f"seed {result['seed']}, {result['truncated']:,} truncated"
    )
    rows, corrected = [], result["agents"][0].get("corrected")  # format 1 may lack it
    for agent in result["agents"]:
        if agent["recall"] == "perfect" and "recall" in result["options"]:
            say(f"{agent['name']} plays with perfect recall")
        rows.append([agent["name"], *rate_cells(agent), f"{agent['mean_return']:+.3f}"])
        rows[-1] += [interval_cell(agent["corrected"])] if corrected else []
    headers = ["agent", "win rate ", "95% interval ", "mean return "]
    print_wide_table(headers + ["corrected for luck "] * bool(corrected), rows)
    for note in invalid_reply_notes(result["agents"]):
        say(note)
    if could_correct and not corrected:
        say(NO_LUCK)
