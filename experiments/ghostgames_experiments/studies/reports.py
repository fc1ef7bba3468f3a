"""A study's result as tables in the terminal, and as files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ghostgames_env.engine import atomic_file, require_unused, write_json
from ghostgames_experiments.reporting.plot_style import sheet_saved_to
from ghostgames_experiments.reporting.terminal import print_table, say
from ghostgames_experiments.studies.plots import draw_study
from ghostgames_experiments.studies.wording import BLUFFING, BUCKETS, SCALES, bucket_label

Result = Mapping[str, Any]


def save_study(result: Result, folder: Path) -> None:
    require_unused(folder)
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / f"{result['study']}.json", result)
    with atomic_file(folder / f"{result['study']}.png") as file, sheet_saved_to(file) as sheet:
        draw_study(result, sheet)


def print_study(result: Result) -> None:
    say(
        f"{result['game']}, {result['options']['players']} players: {result['games']:,} games for "
        f"each condition, seed {result['seed']}, {result['truncated']:,} truncated in all. "
        "95% intervals are in brackets."
    )
    if result["truncated"]:
        say("A truncated game is won by nobody, so win rates and their gaps are understated.")
    {"memory": _memory, "bluffing": _bluffing, "sight": _sight}[result["study"]](result)
    say()


def cell(figure: Result, unit: str, digits: int = 1) -> str:
    if figure["value"] is None:
        return "-"
    digits, scale = 3 if unit == "bits" else digits, SCALES[unit]
    value, *ends = (f"{scale * x:z.{digits}f}" for x in (figure["value"], *(figure["ci95"] or ())))
    return value + "%" * (unit == "%") + (f" ({' to '.join(ends)})" if ends else "")


def _memory(result: Result) -> None:
    reference = result["reference"]
    say(f"\n{result['agent']} against {reference}")
    labels = {"agent": "as it is", "wiped": "memory wiped", "reference": f"{reference} instead"}
    gaps = {who: cell(gap, "points") for who, gap in result["gap"].items()}
    print_table(
        ["agent", "win rate ", f"gap to {reference}, points "],
        (
            [labels[who], cell(won, "%"), gaps.get(who, "")]
            for who, won in result["win_rate"].items()
        ),
    )
    if result["regret"]:
        say("\nExact regret, in points of win probability")
        print_table(
            ["decision", "count ", "per decision ", "per game "],
            (
                [
                    kind,
                    f"{row['per_decision']['count']:,}",
                    *(cell(f, "points", 2) for f in row.values()),
                ]
                for kind, row in result["regret"].items()
                if row["per_decision"]["count"]
            ),
        )
    else:
        say("\nExact regret needs perfect play, which is known for two players only.")
    for key, label in BUCKETS.items():
        say("\nHow often it moves its own ghost")
        rows = [(bucket_label(b), b) for b in result["own_ghost"][key] if b["agent"]["count"]]
        print_table(
            [label, "moves ", "agent ", f"{reference} in its place "],
            (
                [
                    name,
                    f"{row['agent']['count']:,}",
                    cell(row["agent"], "%"),
                    cell(row["reference"], "%"),
                ]
                for name, row in [*rows, ("all", result["own_ghost"]["all"])]
            ),
        )


def _bluffing(result: Result) -> None:
    for agent in result["agents"]:
        say(f"\n{agent['name']} against {result['against']}, observed by {result['observer']}")
        print_table(
            ["figure", "value ", "count "],
            (
                [
                    label if unit == "%" else f"{label}, {unit}",
                    cell(agent[key], unit),
                    f"{agent[key]['count']:,}",
                ]
                for key, (label, unit) in BLUFFING.items()
            ),
        )
        if agent["why_no_slip_rate"]:
            say(f"There is no slip rate: {agent['why_no_slip_rate']}")
    if result["observer"] in ("credulous", "coin_toss"):
        say(f"\n{result['observer']} does not read moves, so for it no move gives anything away.")


def _sight(result: Result) -> None:
    say(
        f"\n{result['agent']} against {result['against']}, which sees everything. "
        f"With full sight it wins {cell(result['full_sight'], '%')}. Costs and gains are in points."
    )
    print_table(
        ["sight ", "win rate ", "cost ", "cost if wiped ", "gain from memory "],
        (
            [
                str(row["sight"]),
                cell(row["win_rate"]["agent"], "%"),
                *(cell(figure, "points") for figure in (*row["cost"].values(), row["memory_gain"])),
            ]
            for row in result["by_sight"]
        ),
    )
