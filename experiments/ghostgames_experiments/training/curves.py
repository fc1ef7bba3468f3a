"""Learning curves, as one sheet of plots."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any, BinaryIO

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from ghostgames_agents.networks.checkpoint import help_in
from ghostgames_env import load
from ghostgames_experiments.reporting.labels import help_mark
from ghostgames_experiments.reporting.plot_style import sheet_saved_to
from ghostgames_experiments.training.history import (
    HIGH,
    LOW,
    MEAN_RETURN,
    MEASURE,
    WIN_RATE,
    Row,
    against,
    chance_in,
    column,
    names_in,
    rivals_in,
)

_PANELS = {
    MEASURE + "exploitability": "Exact exploitability",
    MEASURE + "feint_rate": "Feint rate against itself",
    MEAN_RETURN: "Mean return in training",
    "train/value_loss": "Value loss",
    "train/entropy_loss": "Entropy loss",
    "train/aux_loss": "Auxiliary loss",
    "train/teacher_loss": "Teacher loss",
}


def draw_curves(run: Mapping[str, Any], file: BinaryIO) -> None:
    with sheet_saved_to(file) as sheet:
        draw(run, sheet)


def draw(run: Mapping[str, Any], sheet: Figure) -> None:
    config, rows = run["config"], run["history"]
    game, names, rivals = load(config["game"], **config["options"]), names_in(rows), rivals_in(rows)
    seeds = f"mean of {len(run['runs'])} seeds" if "runs" in run else f"seed {config['seed']}"
    title = [f"{config['algorithm']} on {game!r}", seeds, help_mark(help_in(config))]
    panels = [WIN_RATE] * bool(rivals) + [name for name in _PANELS if name in names]
    sheet.set_size_inches(7, 0.8 + 2 * max(len(panels), 1))
    sheet.suptitle(fill(", ".join(filter(None, title)), 70))
    grid = sheet.subplots(max(len(panels), 1), sharex=True, squeeze=False)[:, 0]
    for axes, name in zip(grid, panels, strict=False):
        if name == WIN_RATE:
            _draw_win_rates(axes, rows, rivals, chance_in(game))
        else:
            axes.plot(*column(rows, name), marker="." if len(rows) < 20 else "")
            axes.set_title(_PANELS[name])
    grid[-1].set(xlabel="steps", xlim=(0, None))
    grid[-1].xaxis.set_major_formatter(EngFormatter(sep=""))


def _draw_win_rates(axes: Axes, rows: Sequence[Row], rivals: Sequence[str], chance: float) -> None:
    for rival in rivals:
        steps, rates = column(rows, WIN_RATE + rival)
        axes.plot(steps, rates, marker="o", markersize=3, label=against(rival))
        lows, highs = (column(rows, end + rival)[1] for end in (LOW, HIGH))
        axes.fill_between(steps, lows, highs, alpha=0.2, linewidth=0)
    axes.axhline(chance, color="grey", linestyle="--", label="chance")
    axes.set_title("Win rate, with 95% intervals")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
