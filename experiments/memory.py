"""Makes the tables and the plot of docs/memory_results.md. Run it again to go on after a stop."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import click
import numpy as np
from loky import get_reusable_executor
from matplotlib.ticker import PercentFormatter

from ghostgames_agents.networks.cell_names import SHIPPED, is_import_path
from ghostgames_env.engine import atomic_file
from ghostgames_experiments import benchmark, train
from ghostgames_experiments.benchmarks.suites import SUITES, parts_of
from ghostgames_experiments.reporting import terminal
from ghostgames_experiments.reporting.plot_style import sheet_saved_to

SEEDS = (1, 2, 3)
PARTS = ("tracking", "stairs", "curriculum", "floor")
TWO_PLAYERS = "memory-v1/two-players"
# All settings were chosen on seed 0, by matches that are no suite's.
TRACKING = {
    "tables": 256,
    "n_steps": 32,
    "hidden": [64],
    "trunk": [],
    "learning_rate": 0.02,
    "vf_coef": 0.1,
    # One step in ten is a choice. A policy that is sure of a wrong lane learns nothing from it.
    "ent_coef": 1.5,
    "deterministic": True,
}
STAIRS_STEPS = 2_000_000
NO_LABELS = {
    "hidden": [64],
    "trunk": [],
    "learning_rate": 0.02,
    "gae_lambda": 0.8,
    "vf_coef": 0.5,
    "ent_coef": 0.03,
    "deterministic": True,
}
Result = Mapping[str, Any]
Stage = tuple[int, dict[str, Any]]  # its steps, and the options that differ from the suite's
# On a short staircase whose figures are covered from the start, every move tests the memory.
CURRICULUM: list[Stage] = [
    (1_000_000, {"cover_first": True, "steps": 7}),
    (1_000_000, {"cover_first": True, "steps": 12}),
]


class Learner(NamedTuple):
    name: str
    suite: str
    stages: Sequence[Stage]
    settings: dict[str, Any]
    algorithm: str = "recurrent"
    against: Sequence[str] = ("greedy", "random")


class Plan(NamedTuple):
    runs: Path
    is_trial: bool

    def result_of(self, learner: Learner, seed: int) -> Result:
        """Train it, each stage from the last, and play the suite."""
        game, run = SUITES[learner.suite].game, None
        folder = self.runs / learner.suite / re.sub("[: ]", "-", learner.name) / f"seed-{seed}"
        for number, (steps, options) in enumerate(learner.stages):
            before, run = run, folder / f"stage-{number}"
            train(
                game,
                run,
                resume=(run / "run.json").exists(),
                algorithm=learner.algorithm,
                steps=1 if self.is_trial else steps,
                seed=seed,
                start_from=before,
                against=list(learner.against),
                evaluations=0,
                options=options,
                settings={"optimizer": "soap", "learning_rate": 0.01} | learner.settings,
            )
        cell = learner.settings.get("cell")
        agent = {learner.name: f"{run}{f':cell={cell}' * is_import_path(cell)}"}
        games = 2 if self.is_trial else None
        (result,) = benchmark(agent, learner.suite, games=games, out=folder / "suite")["suites"]
        return dict(result)


Results = dict[str, list[Result]]  # by learner, then by seed


def _spread(rates: Sequence[float]) -> str:
    return f"{mean(rates):.1%} ({100 * min(rates):.1f} to {100 * max(rates):.1f})"


def _scores(results: Sequence[Result]) -> list[float]:
    return [result["score"]["win_rate"] for result in results]


def _rates(results: Sequence[Result]) -> dict[str, list[float]]:
    """By the suite's opponent or length, then by seed."""
    columns = zip(*(each.get("lengths") or each["opponents"] for each in results), strict=True)
    return {
        column[0]["name"]: [(each.get("corrected") or each)["win_rate"] for each in column]
        for column in columns
    }


def _print(suite: str, results: Results) -> None:
    terminal.say(f"\n{suite}: mean and range over seeds {SEEDS}")
    rows = {name: {"score": _scores(each), **_rates(each)} for name, each in results.items()}
    terminal.print_wide_table(
        ["learner", *(f"{column} " for column in next(iter(rows.values())))],
        [[name, *map(_spread, row.values())] for name, row in rows.items()],
    )


def _draw(levels: Mapping[str, Results], path: Path) -> None:
    with atomic_file(path) as file, sheet_saved_to(file) as sheet:
        sheet.set_size_inches(10, 3.7)
        for axes, level in zip(sheet.subplots(1, len(levels), sharey=True), levels, strict=True):
            options, swaps = SUITES[level].game.options, [n for _, n in SUITES[level].lengths]
            for (name, results), marker in zip(levels[level].items(), "os^Dv<>" * 9, strict=False):
                rates = np.array(list(_rates(results).values()))
                axes.plot(swaps, rates.mean(axis=1), marker=marker, markersize=4, label=name)
                axes.fill_between(swaps, rates.min(1), rates.max(1), alpha=0.15, linewidth=0)
            axes.axhline(1 / options["ghosts"], color="grey", linestyle="--", label="chance")
            axes.axvline(options["swaps"][1], color="grey", linestyle=":", label="longest trained")
            title = f"{Path(level).name}: {options['follow']} of {options['ghosts']} figures"
            axes.set(title=title, xscale="log", xlabel="swaps", ylim=(0, 1.03))
            axes.set_xticks(swaps, list(map(str, swaps)))
            axes.minorticks_off()
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        sheet.axes[0].set_ylabel("right answers")
        sheet.suptitle("Following swaps in the shell game: mean and range of three seeds")
        sheet.legend(*axes.get_legend_handles_labels(), loc="outside right center")


def _tracking(
    compare: Callable[[list[Learner]], Results], cells: Sequence[str]
) -> dict[str, Results]:
    stages: list[Stage] = [(400_000, {"swaps": (0, 4)}), (700_000, {})]
    return {
        level: compare(
            [Learner(cell, level, stages, TRACKING | {"cell": cell}, against=()) for cell in cells]
        )
        for level in parts_of("tracking-v0")
    }


def _best(levels: Mapping[str, Results], count: int) -> list[str]:
    def score(cell: str) -> float:
        return mean(each for results in levels.values() for each in _scores(results[cell]))

    return sorted(next(iter(levels.values())), key=score, reverse=True)[:count]


def _in_spooky_stairs(cell: str) -> list[Learner]:
    return [
        Learner(name, TWO_PLAYERS, [(STAIRS_STEPS, {})], {"cell": cell, "aux_coef": weight})
        for name, weight in ((cell, 0.0), (f"{cell} with labels", 2.0))
    ]


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--cell", "cells", multiple=True, help="Compare this one, and not ours. Repeatable.")
@click.option("--runs", type=click.Path(path_type=Path), default="runs/memory", show_default=True)
@click.option("--jobs", default=1, type=click.IntRange(1), show_default=True)
@click.option("--trial", is_flag=True, help="One rollout and two games each, in RUNS/trial.")
def main(parts: Sequence[str], cells: Sequence[str], runs: Path, jobs: int, trial: bool) -> None:
    plan, parts = Plan(runs / "trial" if trial else runs, trial), parts or PARTS
    run_all = map if jobs == 1 else get_reusable_executor(jobs).map

    def compare(learners: list[Learner]) -> Results:
        tasks = [(learner, seed) for learner in learners for seed in SEEDS]
        done = iter(run_all(plan.result_of, *zip(*tasks, strict=True)))
        results = {learner.name: [next(done) for _ in SEEDS] for learner in learners}
        _print(learners[0].suite, results)
        return results

    if "tracking" in parts or "stairs" in parts:  # which takes the best three of these
        levels = _tracking(compare, cells or list(SHIPPED))
        _draw(levels, plan.runs / "memory_comparison.png")
    if "stairs" in parts:
        compare([each for cell in _best(levels, 3) for each in _in_spooky_stairs(cell)])
    if "curriculum" in parts:
        compare([Learner("curriculum", TWO_PLAYERS, CURRICULUM, NO_LABELS, against=["random"])])
    if "floor" in parts:
        for suite in parts_of("memory-v1"):
            compare([Learner("no memory", suite, [(STAIRS_STEPS, {})], {}, "ppo")])


if __name__ == "__main__":
    main()
