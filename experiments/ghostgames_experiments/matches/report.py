"""A match in the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from ghostgames_experiments.matches.invalid_replies import invalid_reply_notes
from ghostgames_experiments.reporting.estimate import (
    Estimate,
    best_rate,
    cell,
    difference_of,
    in_points,
)
from ghostgames_experiments.reporting.labels import (
    extra_view,
    label_notes,
    short_labels,
    table_marks,
    training_notes,
)
from ghostgames_experiments.reporting.terminal import (
    print_table,
    say,
)


def _verdict(agents: Sequence[Estimate], labels: Mapping[str, str]) -> str:
    first, *others = sorted(agents, key=lambda agent: -best_rate(agent)["win_rate"])
    for second in others:
        if second["name"] != first["name"]:
            lead = difference_of(best_rate(first), best_rate(second))
            pair = (" leads " if lead["value"] else " ties with ").join(
                labels[agent["name"]] for agent in (first, second)
            )
            return f"{pair}: the difference in win rate is {in_points(lead)}."
    return ""


def show(result: Mapping[str, Any]) -> None:
    labels = short_labels(agent["name"] for agent in result["agents"])
    if verdict := _verdict(result["agents"], labels):
        say(verdict)
    blocks = f" in {result['blocks']:,} duplicate blocks" * (len(result["agents"]) > 1)
    say(
        f"{result['game']}: {result['games']:,} games{blocks}, "
        f"seed {result['seed']}, {result['truncated']:,} truncated"
    )
    rows, corrected = [], result["agents"][0].get("corrected")  # format 1 may lack it
    for agent in result["agents"]:
        label = labels[agent["name"]]
        if extra := extra_view(agent["recall"], result["options"]):
            say(f"{label} plays with {extra}")
        rows.append([label + table_marks(agent), cell(agent), f"{agent['mean_return']:+.3f}"])
        rows[-1] += [cell(agent["corrected"])] if corrected else []
    headers = ["agent", "win rate (95% interval) ", "mean return "]
    print_table(headers + ["corrected for luck "] * bool(corrected), rows)
    helped = training_notes(result["agents"], labels)
    say(*(*helped, *label_notes(labels), *invalid_reply_notes(result["agents"])))
