"""Estimates as curves and as bars."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ghostgames_experiments.reporting.estimate import UNITS, Result
from ghostgames_experiments.reporting.labels import short_labels
from ghostgames_experiments.reporting.plot_style import COLOURS

_MARKERS = "os^"


def bucket_label(bucket: Result) -> str:
    low, high = bucket["from"], bucket["to"]
    return f"{low}+" if high is None else str(low) if low == high else f"{low}-{high}"


def _values_and_errors(estimates: Sequence[Result], unit: str) -> tuple[Any, Any]:
    values = np.array([estimate["value"] for estimate in estimates], float)
    ends = np.array([estimate["ci95"] or [None, None] for estimate in estimates], float)
    return UNITS[unit][0] * values, UNITS[unit][0] * abs(ends.T - values)


def curves(axes: Axes, x: Sequence[Any], series: Mapping[str, Sequence[Result]], unit: str) -> None:
    for (label, estimates), colour, marker in zip(series.items(), COLOURS, _MARKERS, strict=False):
        values, errors = _values_and_errors(estimates, unit)
        axes.errorbar(x, values, errors, label=label, color=colour, marker=marker, capsize=3)
    axes.set_ylabel(unit)
    axes.legend()


def bars(
    axes: Axes, names: Sequence[str], series: Mapping[str, Sequence[Result]], unit: str
) -> None:
    height, labels = 0.8 / len(series), short_labels(names)
    for index, (label, estimates) in enumerate(series.items()):
        values, errors = _values_and_errors(estimates, unit)
        places = np.arange(len(names)) - 0.4 + height * (index + 0.5)
        axes.barh(places, values, height, xerr=errors, label=label, color=COLOURS[index], capsize=2)
    axes.set_yticks(range(len(names)), [fill(labels[name], 22) for name in names])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=unit)
    axes.axvline(0, color="black", linewidth=0.8)
    if len(series) > 1:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), fontsize="small")
