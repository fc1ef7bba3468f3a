"""Makes the shipped agents and the docs' larger tables. Run it again to go on after a stop."""

import json
import re
from pathlib import Path
from statistics import median
from typing import Any

import click
from scipy.stats import norm

from ghostgames_agents.networks.checkpoint import RUN_FILE, checkpoints_in_run
from ghostgames_agents.networks.shipped import WEIGHTS
from ghostgames_env import load
from ghostgames_env.utils.files import write_atomically, write_json
from ghostgames_experiments import benchmark, exploit, match
from ghostgames_experiments.benchmarks.exact import EXACT_SUITE
from ghostgames_experiments.benchmarks.suites import (
    ALL_SUITES,
    LEADERBOARD,
    parts_of,
    parts_to_compare,
)
from ghostgames_experiments.cli.options import PATH
from ghostgames_experiments.reporting import terminal
from ghostgames_experiments.reporting.estimate import cell
from ghostgames_experiments.training.config import read_config
from ghostgames_experiments.training.function import train_in
from ghostgames_experiments.training.printing import training_bar

CONFIGS = Path(__file__).parent / "configs"
SEEDS = (1, 2, 3)
GAMES, FRESH_SEED = 20_000, 2026
_WEAKER = ("forgetful:miss=0.1", "guesser", "notepad", "random")
_IN_MEMORY_V1 = ("recurrent", "greedy", *_WEAKER)
_IN_SECRET = ("random", "greedy", "credulous", "reader", "bluffer", "selfplay", "balanced")
_EXACT = ("equilibrium", "balanced", "bluffer", "credulous", "random")
_FOLLOWERS = ("follower", "follower:last=16", "follower:last=4", "follower:last=0", "random")
SHIPPED = {
    "casper-v0": ("value:depth=1", "value", "expectimax", "heuristic", "runner", "random"),
    "bluffing-v1": (*_IN_SECRET, "unsearched"),
    "bluffing-v2/four-players": ("balanced", "selfplay", "bluffer", "reader", "random"),
    **dict.fromkeys(parts_to_compare(EXACT_SUITE), _EXACT),
    "bluffing-v2/two-players": (
        "balanced",
        "unsearched",
        "selfplay",
        "bluffer",
        "reader",
        "random",
    ),
    **dict.fromkeys(parts_of("sight-v0"), ("scout", "value", "tracker", "heuristic")),
    "memory-v1/two-players": ("optimal", *_IN_MEMORY_V1),
    "memory-v1/four-players": _IN_MEMORY_V1,
    "memory-v2/short": ("unaided", "greedy", *_WEAKER),
    "memory-v2/two-players": ("unaided", "recurrent", "greedy", *_WEAKER),
    "memory-v2/four-players": ("unaided", "recurrent", "greedy", *_WEAKER),
    **dict.fromkeys(
        parts_of("casper-v1"), ("value", "expectimax", "heuristic", "runner", "random")
    ),
    **dict.fromkeys(parts_of("tracking-v0"), _FOLLOWERS),
    "tracking-v0/hard": (*_FOLLOWERS, "unaided"),
}
LUCK_MATCHES: list[tuple[str, str, dict[str, Any], int]] = [
    ("spooky_stairs", "recurrent optimal", {}, 20_000),
    ("spooky_stairs", "recurrent greedy", {}, 20_000),
    ("spooky_stairs", "optimal greedy", {}, 20_000),
    ("spooky_stairs", "forgetful greedy", {}, 20_000),
    ("spooky_stairs", "greedy random", {}, 20_000),
    ("spooky_stairs", "bluffer reader", {"secret_swaps": True}, 4000),
    ("casper", "value heuristic", {}, 2000),
    ("casper", "heuristic random", {}, 2000),
    ("casper", "value heuristic heuristic heuristic", {}, 1200),
]
_KEPT = (
    "name",
    "recall",
    "help",
    "trained_under",
    "games",
    "score",
    "mean",
    "opponents",
    "lengths",
    "presets",
)
_RUNS = click.option("--runs", type=PATH, default="runs", show_default=True)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument(
    "names", nargs=-1, type=click.Choice(sorted(p.stem for p in CONFIGS.glob("*.toml")))
)
@_RUNS
def ship(names: tuple[str, ...], runs: Path) -> None:
    """Train these agents, and put each one's last checkpoint into the package."""
    for name in names:
        given, is_begun = read_config(CONFIGS / f"{name}.toml"), (runs / name / RUN_FILE).exists()
        with training_bar(name) as watch:
            train_in(runs / name, given, is_begun, terminal.say, watch=watch)
        last = checkpoints_in_run(runs / name)[-1]
        for file in (last.with_suffix(".safetensors"), last):
            write_atomically(WEIGHTS / f"{name}{file.suffix}", file.read_bytes())


@main.command()
@click.argument("names", nargs=-1, type=click.Choice([*dict.fromkeys([*ALL_SUITES, *SHIPPED])]))
@_RUNS
@click.option("--jobs", default=1, show_default=True)
def leaderboard(names: tuple[str, ...], runs: Path, jobs: int) -> None:
    """Benchmark the shipped agents in these suites or in all, for the package."""
    for suite in (part for name in names or SHIPPED for part in parts_to_compare(name)):
        rows = []
        for agent in SHIPPED[suite]:
            out = runs / "leaderboard" / re.sub("[:/]", "-", f"{suite}-{agent}")
            with terminal.progress_bar(out.name, keep=True) as update:
                (result,) = benchmark(agent, suite, out=out, jobs=jobs, progress=update)["suites"]
            if result["failures"]:
                raise click.ClickException(f"{agent} failed: {result['failures'][0]['error']}")
            rows.append({key: result[key] for key in _KEPT if key in result})
        suites = json.loads(LEADERBOARD.read_bytes())["suites"]
        suites[suite] = sorted(rows, key=_best_first)
        write_json(LEADERBOARD, {"format": 1, "suites": suites})


def _best_first(row: dict[str, Any]) -> float:
    score: dict[str, float] = row["score"]
    return score["exploitability"] if "exploitability" in score else -score["win_rate"]


@main.command()
def luck() -> None:
    """How many times fewer games the correction for luck needs, on three seeds."""
    rows = []
    for name, agents, options, games in LUCK_MATCHES:
        game, ratios = load(name, players=len(agents.split()), **options), []
        for seed in range(FRESH_SEED, FRESH_SEED + len(SEEDS)):
            first: Any = match(game, agents.split(), games, seed, luck=True)["agents"][0]
            ratio, rate = first["corrected"]["variance_ratio"], first["corrected"]["win_rate"]
            low, high = first["corrected"]["ci95"]
            independent = rate * (1 - rate) / games / ((high - low) / (2 * norm.ppf(0.975))) ** 2
            ratios.append((ratio, independent))
        cells = [
            f"{median(r):.1f} ({min(r):.1f} to {max(r):.1f})" for r in zip(*ratios, strict=True)
        ]
        rows.append([agents, repr(game), f"{games:,}", *cells])
    headers = ["agents", "game", "games ", "than duplicate play ", "than independent games "]
    terminal.print_table(headers, rows)


@main.command()
@click.argument("preset")
@click.argument("agents", nargs=-1)
def responder(preset: str, agents: tuple[str, ...]) -> None:
    """How much of the exact exploitability default `exploit` finds in a small game."""
    game, rows = load("spooky_stairs", preset=preset), []
    for agent in agents or _IN_SECRET:
        found = exploit(game, agent, seed=FRESH_SEED, exact=True)
        gain = cell({"value": found["gain"], "ci95": found["ci95"]}, "points")
        rows.append(
            [agent, f"{100 * found['exact']:.2f}", gain, f"{found['gain'] / found['exact']:.0%}"]
        )
    terminal.print_table(["agent", "exact ", "found ", "share "], rows)


if __name__ == "__main__":
    main()
