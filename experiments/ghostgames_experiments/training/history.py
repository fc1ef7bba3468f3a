"""What a run reports after each rollout, and a run's folder read back as a result."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

from ghostgames_agents.networks.checkpoint import RUN_FILE, help_in, runs_in
from ghostgames_env import Game
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import read_versioned_json
from ghostgames_experiments.matches.intervals import rate_over_seeds

RUN_FORMAT = 2  # 1 had no stages
PROGRESS_CSV = "progress.csv"

# "steps", "seconds", and metrics named GROUP/NAME.
Row: TypeAlias = dict[str, float]
# Called with a row, and the steps of the whole run.
Watch: TypeAlias = Callable[[Row, int], None]

MEAN_RETURN = "rollout/mean_return"
BEATS_CHANCE = "beats_chance"  # 1 or 0, in the last row
MEASURE = "measure/"  # followed by its name
# Each is followed by a rival's name.
WIN_RATE, LOW, HIGH = "win_rate/", "win_rate_low/", "win_rate_high/"
ALONE = "alone"  # stands for that name in a game for one player


def names_in(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def rivals_in(rows: Sequence[Row]) -> list[str]:
    return [name.removeprefix(WIN_RATE) for name in names_in(rows) if name.startswith(WIN_RATE)]


def against(rival: str) -> str:
    return ALONE if rival == ALONE else f"against {rival}"


def column(rows: Sequence[Row], name: str) -> tuple[list[float], list[float]]:
    """The steps at which it was logged, and its values."""
    logged = [row for row in rows if name in row]
    return [row["steps"] for row in logged], [row[name] for row in logged]


def chance_in(game: Game) -> float:
    """The share of the decided games that `random` wins, among its like."""
    if game.players > 1:
        return 1 / game.players
    loss = simulator_of(game).ruleset.facts(game.options).lowest_return
    return loss / (loss - 1)  # at which a guess breaks even


def read_record(folder: Path) -> dict[str, Any]:
    return read_versioned_json(folder / RUN_FILE, "a run", RUN_FORMAT, ["config", "starts"])


def read_run(folder: Path) -> dict[str, Any]:
    """For a folder of seeds: each one's under "runs", and their mean as the "history"."""
    if runs := {run.name: read_run(run) for run in runs_in(folder)}:
        histories = [run["history"] for run in runs.values()]
        return next(iter(runs.values())) | {"history": _mean_of(histories), "runs": runs}
    config = read_record(folder)["config"]
    if not (folder / PROGRESS_CSV).exists():
        raise InputError(f"the run in {str(folder)!r} has logged nothing yet")
    with (folder / PROGRESS_CSV).open(encoding="utf-8-sig", newline="") as file:
        rows = [{name: float(x) for name, x in row.items() if x} for row in csv.DictReader(file)]
    return {"kind": "run", "config": config, "help": help_in(config), "history": rows}


def _mean_of(histories: Sequence[Sequence[Row]]) -> list[Row]:
    """At the steps that all have logged. A win rate's interval is then one over the seeds."""
    by_steps, means = [{row["steps"]: row for row in rows} for rows in histories], []
    for steps in (each for each in by_steps[0] if all(each in rows for rows in by_steps)):
        rows = [each[steps] for each in by_steps]
        mean = {n: fmean(row[n] for row in rows) for n in rows[0] if all(n in row for row in rows)}
        for rival in rivals_in([mean]) if rows[1:] else ():
            ends = rate_over_seeds([row[WIN_RATE + rival] for row in rows])["ci95"]
            mean[LOW + rival], mean[HIGH + rival] = ends
        means.append(mean)
    return means
