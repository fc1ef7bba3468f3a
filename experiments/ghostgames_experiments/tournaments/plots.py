"""A tournament's payoff table as a Matplotlib figure."""

from typing import Any

import numpy as np
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ghostgames_env.engine import InputError
from ghostgames_experiments.matches.lead import best_rate
from ghostgames_experiments.tournaments import wording
from ghostgames_experiments.tournaments.charts import MOST_NUMBERED
from ghostgames_experiments.tournaments.wording import Result


def draw_payoff(result: Result, sheet: Figure) -> None:
    if not result["lineups"]:
        raise InputError("every line-up failed, so there is nothing to plot; see its 'failures'")
    order, fair = wording.ranked_order(result), 1 / result["options"]["players"]
    cells = [[result["payoff"][agent][rival] for rival in order] for agent in order]
    rates = np.array([[best_rate(c)["win_rate"] if c else np.nan for c in row] for row in cells])
    rates = rates.clip(0, 1)
    side = 1.2 + len(order) * (0.55 if len(order) <= MOST_NUMBERED else 0.2)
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
            text = f"{rate:z.0%}" if len(order) <= MOST_NUMBERED else ""
            text += wording.clear_mark(result, cells[row][column])
            colour = "white" if abs(float(shade(rate)) - 0.5) > 0.3 else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour)
