"""A comparison as tables, as curves and as files."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from ghostgames_experiments.benchmarks.suites import SUITES
from ghostgames_experiments.comparison.runs import logged_for
from ghostgames_experiments.reporting.estimate import Result, cell
from ghostgames_experiments.reporting.labels import (
    label_notes,
    short_labels,
    table_marks,
    training_notes,
)
from ghostgames_experiments.reporting.tables import (
    TextTable,
    as_csv,
    as_latex,
    as_markdown,
    with_ends,
)
from ghostgames_experiments.reporting.terminal import print_text_table

# By measure: its words, its unit, and its decimals.
_MEASURES = {
    "normalised": (
        "normalised score, from 0 without memory to 1 for the best response",
        "score",
        2,
    ),
    "win_rate": ("score in percent", "points", 1),
    "exploitability": ("exact exploitability in points, so lower is better", "points", 2),
}
_COSTS = {"parameters": "parameters", "state_size": "state", "steps": "steps", "seconds": "seconds"}


def _marks(method: Result) -> dict[str, Any]:
    """Of any of its seeds."""
    seeds = method["seeds"]
    marks = {
        "help": list(dict.fromkeys(kind for seed in seeds for kind in seed.get("help", ()))),
        "trained_under": {k: x for seed in seeds for k, x in seed.get("trained_under", {}).items()},
    }
    return {"name": method["name"]} | {key: mark for key, mark in marks.items() if mark}


def _cost(method: Result, key: str) -> float | None:
    values = [seed[key] for seed in method["seeds"]]
    return None if None in values else fmean(values)


def _table(table: Result, result: Result) -> TextTable:
    methods, (words, unit, digits) = table["methods"], _MEASURES[table["measure"]]
    labels, is_part = short_labels(each["name"] for each in methods), table is not result["overall"]
    suite = SUITES.get(table["suite"]) if is_part else None
    rates = {name: f"against {name}" for name in (suite.opponents if suite else ())}
    rates |= {suite.columns[-1]: f"{suite.columns[-1]} swaps"} if suite and suite.lengths else {}
    costs = _COSTS if is_part else {}
    own = [each["name"] for each in methods if not each["shipped"]] or [methods[0]["name"]]
    own *= len(methods) > 1
    beats = {(pair["method"], pair["other"]): cell(pair, "score") for pair in table["beats"]}
    rows = [
        [
            labels[method["name"]] + table_marks(_marks(method)),
            str(len(method["seeds"])),
            *(cell(method[key], unit, digits) for key in ("mean", "iqm")),
            *(f"{fmean(seed['rates'][name] for seed in method['seeds']):.1%}" for name in rates),
            *("" if (cost := _cost(method, key)) is None else f"{cost:,.0f}" for key in costs),
            *(beats.get((name, method["name"]), "") for name in own),
        ]
        for method in methods
    ]
    columns = "runs", "mean", "IQM", *rates.values(), *costs.values()
    headers = [*columns, *(f"P({labels[name]} beats it)" for name in own)]
    parts = " and ".join(part["suite"].partition("/")[2] for part in result["parts"])
    title = f"{table['suite']}{f', over {parts}' * (not is_part)}: {words}"
    notes = " ".join([*_notes(table, result, labels), *label_notes(labels)])
    return TextTable(title, ["method", *(f"{each} " for each in headers)], rows, notes)


def _notes(table: Result, result: Result, labels: Mapping[str, str]) -> Iterator[str]:
    yield "Brackets hold 95% intervals over the seeds."
    for method in table["methods"]:
        if not method["mean"]["ci95"]:
            yield f"{labels[method['name']]} has one seed, so it has no interval."
    if (suite := SUITES.get(table["suite"])) and suite.scale:
        yield suite.scale.note(suite.opponents)
    yield from training_notes(map(_marks, table["methods"]), labels)
    if not result["standard"]:
        yield "A trial with fewer games: not for citing."


def tables_of(result: Result) -> list[TextTable]:
    return [_table(table, result) for table in (*result["parts"], result["overall"]) if table]


def show(result: Result) -> None:
    for table in tables_of(result):
        print_text_table(table)


def draw(result: Result, sheet: Figure) -> None:
    sheet.set_size_inches(8, 0.4 + 3.1 * len(result["parts"]))
    sheet.suptitle("Learning curves: the mean and the range of the seeds", fontsize="medium")
    grid = sheet.subplots(len(result["parts"]), squeeze=False)[:, 0]
    names = sorted({method["name"] for part in result["parts"] for method in part["methods"]})
    own = {m["name"] for part in result["parts"] for m in part["methods"] if not m["shipped"]}
    # A method looks the same in every part.
    ordered = sorted(names, key=lambda name: name not in own)
    styles = {
        name: {"color": f"C{number}", "marker": marker, "linewidth": 2.5 if name in own else 1}
        for number, (name, marker) in enumerate(zip(ordered, cycle("os^Dv<>P")))
    }
    for axes, part in zip(grid, result["parts"], strict=True):
        _draw_part(part, axes, styles)


def _draw_part(part: Result, axes: Axes, styles: Mapping[str, Any]) -> None:
    labels, lines = short_labels(method["name"] for method in part["methods"]), []
    for method in part["methods"]:
        steps, values = _shared_curve([seed["curve"] for seed in method["seeds"]])
        style, label = styles[method["name"]], labels[method["name"]] + table_marks(_marks(method))
        (line,) = axes.plot(steps, values.mean(axis=0), markersize=3, **style)
        ends = values.min(axis=0), values.max(axis=0)
        axes.fill_between(steps, *ends, color=line.get_color(), alpha=0.15, linewidth=0)
        lines.append((line, label + ": logged no curve" * (not steps)))
    if (suite := SUITES.get(part["suite"])) and suite.scale:
        lines.append((axes.axhline(suite.scale.ceiling, color="grey", ls=":"), "ceiling"))
        lines.append((axes.axhline(suite.scale.floor, color="grey", ls="--"), "floor"))
    group, _, name = logged_for(part["suite"]).partition("/")
    rate = (
        "accuracy at the lengths of training" if suite and suite.lengths else f"wins against {name}"
    )
    axes.set(title=part["suite"], xlabel="steps", ylabel=rate if group == "win_rate" else name)
    axes.set_xlim(0, None)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    # Given by hand, since a legend leaves out any label that begins with an underscore.
    legend = axes.legend(
        [line for line, _ in lines], ["-"] * len(lines), loc="center left", bbox_to_anchor=(1, 0.5)
    )
    for text, (_, label) in zip(legend.get_texts(), lines, strict=True):
        text.set_text(label)


def _shared_curve(curves: Sequence[Result]) -> tuple[list[int], Any]:
    """At the steps of the seed that got least far."""
    steps = min((curve["steps"] for curve in curves), key=lambda steps: steps[-1:])
    values: Any = [
        np.interp(steps, each["steps"], each["values"]) if steps else [] for each in curves
    ]
    return steps, np.array(values)


def _csv_rows(result: Result) -> dict[str, list[dict[str, Any]]]:
    rows: dict[str, list[dict[str, Any]]] = {"methods": [], "seeds": [], "beats": []}
    for table in filter(None, (*result["parts"], result["overall"])):
        for method in table["methods"]:
            named = {"suite": table["suite"], "method": method["name"], "measure": table["measure"]}
            row = named | {"runs": len(method["seeds"])}
            for key in ("mean", "iqm"):
                row |= with_ends(key, method[key]["value"], method[key]["ci95"])
            rows["methods"].append(row | {"marks": " ".join(training_notes([_marks(method)]))})
            for seed in method["seeds"] if table is not result["overall"] else ():
                rates = {f"rate_{name}": rate for name, rate in seed["rates"].items()}
                rows["seeds"].append(named | {key: seed[key] for key in ("score", *_COSTS)} | rates)
        for pair in table["beats"]:
            named = {"suite": table["suite"], "method": pair["method"], "other": pair["other"]}
            rows["beats"].append(named | with_ends("probability", pair["value"], pair["ci95"]))
    return rows


def files(result: Result) -> dict[str, bytes]:
    tables, markups = tables_of(result), {"table.md": as_markdown, "table.tex": as_latex}
    sheets = {f"{name}.csv": as_csv(rows) for name, rows in _csv_rows(result).items()}
    return sheets | {name: "\n".join(map(of, tables)).encode() for name, of in markups.items()}
