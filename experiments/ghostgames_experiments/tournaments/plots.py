"""The plots of a tournament's report."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ghostgames_env.engine import InputError
from ghostgames_experiments.matches.lead import best_rate
from ghostgames_experiments.reporting.plot_style import sheet_saved_to
from ghostgames_experiments.tournaments import wording
from ghostgames_experiments.tournaments.wording import Result

_MOST_NUMBERED = 14
_LONGEST_ON_A_PHONE = 12

Draw = Callable[[Result, Figure], None]


def as_svg(draw: Draw, result: Result) -> bytes:
    file = BytesIO()
    with sheet_saved_to(file, "svg") as sheet:
        draw(result, sheet)
    return file.getvalue()


def narrowed(draw: Draw) -> Draw:
    """For a phone, where an agent with a long name goes by its rank."""

    def draw_narrow(result: Result, sheet: Figure) -> None:
        draw(result, sheet)
        axes = sheet.axes[0]
        labels = enumerate((label.get_text() for label in axes.get_yticklabels()), 1)
        axes.set_yticklabels([s if len(s) <= _LONGEST_ON_A_PHONE else f"{n}." for n, s in labels])
        for colour_bar in sheet.axes[1:]:
            colour_bar.remove()
        heat_map_inches = sheet.get_figheight() if axes.images else 0
        sheet.set_figwidth(max(4.2, heat_map_inches))

    return draw_narrow


def _by_agent(result: Result, sheet: Figure, row_inches: float) -> Any:
    labels = wording.labels_of(result)
    names = [labels[standing["name"]] for standing in result["standings"]]
    sheet.set_size_inches(7.5, 0.9 + row_inches * len(names))
    axes = sheet.subplots()
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(axis="x", color="0.9")
    return axes


def _dots(axes: Any, values: list[float], ends: list[Any], shift: float = 0, **style: Any) -> None:
    rows = np.arange(len(values)) + shift
    (dots,) = axes.plot(values, rows, linestyle="", **style)
    if all(ends):
        axes.hlines(rows, *zip(*ends, strict=True), color=dots.get_color())


def draw_ratings(result: Result, sheet: Figure) -> None:
    axes, rows = _by_agent(result, sheet, 0.3), result["standings"]
    _dots(axes, [row["rating"] for row in rows], [row["rating_ci95"] for row in rows], marker="o")
    axes.set_xlabel("rating, in Elo points from the mean")


def draw_seats(result: Result, sheet: Figure) -> None:
    players = len(result["seats"])
    axes = _by_agent(result, sheet, 0.15 + 0.12 * players)
    for seat, marker in zip(range(players), "os^D", strict=False):
        rates = [standing["seats"][seat] for standing in result["standings"]]
        values, ends = ([rate[key] for rate in rates] for key in ("win_rate", "ci95"))
        shift = 0.7 * ((seat + 0.5) / players - 0.5)
        _dots(axes, values, ends, shift, marker=marker, markersize=4, label=f"seat {seat}")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("win rate")
    sheet.legend(loc="outside upper right", ncols=players, handletextpad=0, columnspacing=0.5)


def draw_payoff(result: Result, sheet: Figure) -> None:
    if not result["lineups"]:
        raise InputError("every line-up failed, so there is nothing to plot; see its 'failures'")
    order, fair = wording.ranked_order(result), 1 / result["options"]["players"]
    cells = [[result["payoff"][agent][rival] for rival in order] for agent in order]
    rates = np.array([[best_rate(c)["win_rate"] if c else np.nan for c in row] for row in cells])
    rates = rates.clip(0, 1)
    side = 1.2 + len(order) * (0.55 if len(order) <= _MOST_NUMBERED else 0.2)
    sheet.set_size_inches(side + 3.5, side)
    axes = sheet.subplots()
    shade: Any = TwoSlopeNorm(fair, 0, 1)
    image = axes.imshow(rates, cmap="RdBu", norm=shade)
    axes.set_yticks(range(len(order)), wording.ranked_labels(result))
    axes.set_xticks(range(len(order)), map(str, range(1, len(order) + 1)))
    axes.set_xlabel(f"against\n{wording.clear_mark_note(result)}")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    sheet.colorbar(image, format=PercentFormatter(1), ticks=[0, fair, 1], label="win rate")
    for (row, column), rate in np.ndenumerate(rates):
        if np.isfinite(rate):
            text = f"{rate:z.0%}" if len(order) <= _MOST_NUMBERED else ""
            text += wording.clear_mark(result, cells[row][column])
            colour = "white" if abs(float(shade(rate)) - 0.5) > 0.3 else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour)
