"""Training in the terminal."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ghostgames_agents.networks.checkpoint import help_in
from ghostgames_agents.training.settings import PoolSettings
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils import checks
from ghostgames_experiments.matches.intervals import rate_over_seeds
from ghostgames_experiments.reporting.estimate import cell
from ghostgames_experiments.reporting.labels import help_mark
from ghostgames_experiments.reporting.terminal import print_table, progress_bar
from ghostgames_experiments.training.config import RunConfig, read_config
from ghostgames_experiments.training.history import (
    ALONE,
    BEATS_CHANCE,
    HIGH,
    LOW,
    MEAN_RETURN,
    WIN_RATE,
    Row,
    Watch,
    against,
    chance_in,
    rivals_in,
)
from ghostgames_experiments.training.protocol import PROTOCOLS, beyond_protocol


@contextmanager
def training_bar(label: str) -> Iterator[Watch]:
    with progress_bar(label, keep=True) as update:

        def watch(row: Row, steps: int) -> None:
            note = f"mean return {row[MEAN_RETURN]:+.2f}" if MEAN_RETURN in row else ""
            for rival in rivals_in([row]):
                rate, low, high = (f"{row[name + rival]:.1%}" for name in (WIN_RATE, LOW, HIGH))
                line = f"{row['steps']:>12,} steps: wins {rate} ({low} to {high}) {against(rival)}"
                update(row["steps"], steps, note, line)
            update(row["steps"], steps, note)

        yield watch


def description(config: RunConfig) -> Iterator[str]:
    """What a run says as it starts."""
    game = config.game
    shown = {"players": game.players} | simulator_of(game).changed_options()
    yield f"Training {config.algorithm} for {config.steps:,} steps on {game.id}{_with(shown)}"
    total = sum(stage.share for stage in config.plan)
    for number, stage in enumerate(config.plan, 1):
        selves = ["its past selves" if isinstance(stage.settings, PoolSettings) else "itself"]
        rivals = selves * (stage.self_play or stage.settings.plays_itself) + [*stage.against]
        line = against(", ".join(dict.fromkeys(rivals)) or ALONE)
        line += f", taught by {stage.teacher}" if stage.teacher else ""
        changed = {name: x for name, x in stage.game.options.items() if x != game.options[name]}
        part = f"Stage {number} has {stage.share / total:.0%} of the steps{_with(changed)},"
        yield f"{part if config.stages else 'It plays'} {line}"
    data = config.to_data()
    followed = (
        part
        for part in PROTOCOLS
        if RunConfig.from_data(read_config(PROTOCOLS[part])).game == game
        and not beyond_protocol(part, data)
    )
    if protocol := next(followed, None):
        yield f"It has no help beyond the protocol of {protocol}"
    elif mark := help_mark(help_in(data)):
        hint = " --reward-only uses no labels and no teacher." * (not config.reward_only)
        yield f"The agent is {mark}, and its results will say so.{hint}"
    yield f"Chance is {chance_in(config.game):.0%}" + " against random" * (config.game.players > 1)


def _with(options: Mapping[str, Any]) -> str:
    return "".join(f", {name}={checks.shown(value)}" for name, value in options.items())


def verdicts(run: Mapping[str, Any], out: Path) -> Iterator[str]:
    runs = {out / name: each for name, each in run.get("runs", {"": run}).items()}
    for folder, each in runs.items():
        if each["history"][-1].get(BEATS_CHANCE) == 0:
            yield (
                f"The agent in {folder} ends no better than chance, as far as "
                f"{each['config']['evaluation_games']:,} games can tell"
            )


def print_seeds(run: Mapping[str, Any]) -> None:
    last = {name: each["history"][-1] for name, each in run["runs"].items()}
    rivals = rivals_in(list(last.values()))
    rows = [
        [name, f"{row['steps']:,.0f}", *(f"{row[WIN_RATE + rival]:.1%}" for rival in rivals)]
        for name, row in last.items()
    ]
    if rivals and len(rows) > 1:
        means = (rate_over_seeds([row[WIN_RATE + r] for row in last.values()]) for r in rivals)
        rows.append(["mean, 95% over seeds", "", *map(cell, means)])
    print_table(["run", "steps ", *(f"{against(rival)} " for rival in rivals)], rows)
