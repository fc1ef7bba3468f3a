"""The sight study's tables and plots."""

from matplotlib.figure import Figure

from ghostgames_experiments.reporting.estimate import Result, cell
from ghostgames_experiments.reporting.terminal import print_table, say
from ghostgames_experiments.studies.display import curves


def print_tables(result: Result) -> None:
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
                *(
                    cell(estimate, "points")
                    for estimate in (*row["cost"].values(), row["memory_gain"])
                ),
            ]
            for row in result["by_sight"]
        ),
    )


def draw(result: Result, sheet: Figure) -> str:
    """Returns the title."""
    sheet.set_size_inches(7, 4.5)
    axes, rows = sheet.subplots(), result["by_sight"]
    sights = [row["sight"] for row in rows]
    series = {
        "as it is": [row["cost"]["agent"] for row in rows],
        "memory wiped": [row["cost"]["wiped"] for row in rows],
    }
    curves(axes, sights, series, "points")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(xlabel="sight, in squares", ylabel="win rate lost, in points", xticks=sights)
    return f"What limited sight costs {result['agent']} against {result['against']}"
