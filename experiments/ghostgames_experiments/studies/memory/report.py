"""The memory study's tables and plots."""

from matplotlib.figure import Figure

from ghostgames_experiments.reporting.estimate import Result, cell, in_points
from ghostgames_experiments.reporting.labels import extra_view
from ghostgames_experiments.reporting.terminal import print_table, say
from ghostgames_experiments.studies.display import bars, bucket_label, curves

_BUCKETS = {"by_swaps": "times swapped", "by_turns": "own turns since seen"}
# By the view that the wiped agent had: its label, and what it means.
_WIPED = {
    "none": (
        "wiped, with notepad",
        "Wiped, it starts afresh on every turn. But the log still shows it its own last action, "
        "which can serve as a notepad in place of a memory. -o recall=rivals_only takes that away.",
    ),
    "rivals_only": (
        "wiped",
        "Wiped, it starts afresh on every turn, and sees only the board and its rivals' last "
        "actions. An agent that was made to play so may do far better, as guesser does.",
    ),
}
_USUAL_VIEWS = {"agent": None, "wiped": "none"}


def print_tables(result: Result) -> None:
    reference = result["reference"]
    views = result.get("recall", _USUAL_VIEWS)
    wiped, meaning = _WIPED[views["wiped"]]
    say(f"\n{result['agent']} against {reference}")
    if extra := extra_view(views["agent"], result["options"]):
        say(f"It plays with {extra}, which it loses too when it is wiped.")
    if result["memory_gain"]["ci95"]:
        say(f"Its gain from memory is {in_points(result['memory_gain'])}.")
        say(f"Its gap to {reference} is {in_points(result['gap']['agent'])}.")
    labels = {"agent": "as it is", "wiped": wiped, "reference": f"{reference} instead"}
    gaps = {who: cell(gap, "points") for who, gap in result["gap"].items()}
    print_table(
        ["agent", "win rate ", f"gap to {reference}, points "],
        (
            [labels[who], cell(won, "%"), gaps.get(who, "")]
            for who, won in result["win_rate"].items()
        ),
    )
    say(meaning)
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
    for key, label in _BUCKETS.items():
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


def draw(result: Result, sheet: Figure) -> str:
    """Returns the title."""
    sheet.set_size_inches(10, 7)
    (*by_history,), (wins, regrets) = sheet.subplots(2, 2)
    reference = result["reference"]
    for axes, (key, label) in zip(by_history, _BUCKETS.items(), strict=True):
        buckets = [bucket for bucket in result["own_ghost"][key] if bucket["agent"]["count"]]
        series = {
            "the agent": [bucket["agent"] for bucket in buckets],
            f"{reference} in its place": [bucket["reference"] for bucket in buckets],
        }
        curves(axes, [bucket_label(bucket) for bucket in buckets], series, "%")
        axes.set(title="How often it moves its own ghost", xlabel=label, ylim=(0, 104))
    wiped, _ = _WIPED[result.get("recall", _USUAL_VIEWS)["wiped"]]
    names = ["as it is", wiped, f"{reference} instead"]
    bars(wins, names, {"": list(result["win_rate"].values())}, "%")
    wins.set_title(f"Win rate against {reference}")
    if result["regret"]:
        kinds = {
            kind: row for kind, row in result["regret"].items() if row["per_decision"]["count"]
        }
        bars(regrets, list(kinds), {"": [row["per_game"] for row in kinds.values()]}, "points")
        regrets.set_title("Exact regret per game, by kind of decision")
    else:
        regrets.remove()
    return f"The memory of {result['agent']}"
