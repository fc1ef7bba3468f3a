"""A study's result as one sheet of plots."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ghostgames_experiments.reporting.plot_style import COLOURS
from ghostgames_experiments.studies.wording import BLUFFING, BUCKETS, SCALES, bucket_label

Result = Mapping[str, Any]

_MARKERS = "os^"
_BLUFFING_PANELS = {
    "Win rate": ("win_rate", "win_rate_feints_shown"),
    "Gain from deception": ("deception_gain",),
    "Feints, of handlings": ("feint_rate",),
    "Moves of an unlikely ghost": ("decoy_rate", "reference_decoy_rate", "slip_rate"),
    "Fall in the observer's belief in the truth": (
        "belief_fall_per_feint",
        "belief_fall_per_decoy",
    ),
    "Given away per move": ("bits_per_move",),
}


def draw_study(result: Result, sheet: Figure) -> None:
    draw = {"memory": _memory, "bluffing": _bluffing, "sight": _sight}[result["study"]]
    details = f"{result['options']['players']} players, {result['games']:,} games, 95% intervals"
    sheet.suptitle(f"{fill(draw(result, sheet), 80)}\n{details}")


def _values_and_errors(figures: Sequence[Result], unit: str) -> tuple[Any, Any]:
    values = np.array([figure["value"] for figure in figures], float)
    ends = np.array([figure["ci95"] or [None, None] for figure in figures], float)
    return SCALES[unit] * values, SCALES[unit] * abs(ends.T - values)


def _curves(
    axes: Axes, x: Sequence[Any], series: Mapping[str, Sequence[Result]], unit: str
) -> None:
    for (label, figures), colour, marker in zip(series.items(), COLOURS, _MARKERS, strict=False):
        values, errors = _values_and_errors(figures, unit)
        axes.errorbar(x, values, errors, label=label, color=colour, marker=marker, capsize=3)
    axes.set_ylabel(unit)
    axes.legend()


def _bars(
    axes: Axes, names: Sequence[str], series: Mapping[str, Sequence[Result]], unit: str
) -> None:
    height = 0.8 / len(series)
    for index, (label, figures) in enumerate(series.items()):
        values, errors = _values_and_errors(figures, unit)
        places = np.arange(len(names)) - 0.4 + height * (index + 0.5)
        axes.barh(places, values, height, xerr=errors, label=label, color=COLOURS[index], capsize=2)
    axes.set_yticks(range(len(names)), [fill(name, 22) for name in names])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=unit)
    axes.axvline(0, color="black", linewidth=0.8)
    if len(series) > 1:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), fontsize="small")


def _memory(result: Result, sheet: Figure) -> str:
    sheet.set_size_inches(10, 7)
    (*by_history,), (wins, regrets) = sheet.subplots(2, 2)
    reference = result["reference"]
    for axes, (key, label) in zip(by_history, BUCKETS.items(), strict=True):
        buckets = [bucket for bucket in result["own_ghost"][key] if bucket["agent"]["count"]]
        series = {
            "the agent": [bucket["agent"] for bucket in buckets],
            f"{reference} in its place": [bucket["reference"] for bucket in buckets],
        }
        _curves(axes, [bucket_label(bucket) for bucket in buckets], series, "%")
        axes.set(title="How often it moves its own ghost", xlabel=label, ylim=(0, 104))
    names = ["as it is", "memory wiped", f"{reference} instead"]
    _bars(wins, names, {"": list(result["win_rate"].values())}, "%")
    wins.set_title(f"Win rate against {reference}")
    if result["regret"]:
        kinds = {
            kind: row for kind, row in result["regret"].items() if row["per_decision"]["count"]
        }
        _bars(regrets, list(kinds), {"": [row["per_game"] for row in kinds.values()]}, "points")
        regrets.set_title("Exact regret per game, by kind of decision")
    else:
        regrets.remove()
    return f"The memory of {result['agent']}"


def _bluffing(result: Result, sheet: Figure) -> str:
    agents = result["agents"]
    sheet.set_size_inches(12, 5 + 0.9 * len(agents))
    for axes, (title, keys) in zip(
        sheet.subplots(2, 3).flat, _BLUFFING_PANELS.items(), strict=True
    ):
        series = {BLUFFING[key][0]: [agent[key] for agent in agents] for key in keys}
        _bars(axes, [agent["name"] for agent in agents], series, BLUFFING[keys[0]][1])
        axes.set_title(title)
    return f"Bluffing against {result['against']}, observed by {result['observer']}"


def _sight(result: Result, sheet: Figure) -> str:
    sheet.set_size_inches(7, 4.5)
    axes, rows = sheet.subplots(), result["by_sight"]
    sights = [row["sight"] for row in rows]
    series = {
        "as it is": [row["cost"]["agent"] for row in rows],
        "memory wiped": [row["cost"]["wiped"] for row in rows],
    }
    _curves(axes, sights, series, "points")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(xlabel="sight, in squares", ylabel="win rate lost, in points", xticks=sights)
    return f"What limited sight costs {result['agent']} against {result['against']}"
