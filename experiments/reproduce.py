"""Makes the shipped agents and the docs' larger tables. Run it again to go on after a stop."""

import re
from pathlib import Path
from statistics import mean, median
from typing import Any

import click
from matplotlib.ticker import EngFormatter, PercentFormatter
from scipy.stats import norm

from ghostgames_agents.networks.checkpoint import opening
from ghostgames_agents.networks.shipped import WEIGHTS
from ghostgames_env import load
from ghostgames_env.engine import atomic_file, write_atomically, write_json
from ghostgames_experiments import benchmark, match
from ghostgames_experiments.benchmarks.report import leaderboard_table
from ghostgames_experiments.benchmarks.suites import ALL_SUITES, LEADERBOARD, SUITES, parts_of
from ghostgames_experiments.benchmarks.suites import leaderboard as saved_leaderboard
from ghostgames_experiments.cli.options import PATH
from ghostgames_experiments.reporting import terminal
from ghostgames_experiments.reporting.plot_style import sheet_saved_to
from ghostgames_experiments.tournaments.wording import TextTable
from ghostgames_experiments.training.config import RunConfig, read_config
from ghostgames_experiments.training.folder import RUN_FILE
from ghostgames_experiments.training.history import WIN_RATE, Row, column
from ghostgames_experiments.training.logs import read_table
from ghostgames_experiments.training.printing import training_bar
from ghostgames_experiments.training.run import resume_run, start_run

CONFIGS = Path(__file__).parent / "configs"
SEEDS = (1, 2, 3)
GAMES, FRESH_SEED = 20_000, 2026
DOCS = Path(__file__).parent.parent / "docs"
_IN_MEMORY_V1 = ("recurrent", "greedy", "forgetful:miss=0.1", "guesser", "notepad", "random")
SHIPPED = {
    "memory-v0": (
        "optimal",
        "recurrent",
        "greedy",
        "notepad",
        "forgetful:miss=0.1",
        "forgetful:miss=1",
        "random",
    ),
    "bluffing-v0": ("selfplay", "bluffer", "reader", "credulous", "greedy", "random"),
    "casper-v0": ("value:depth=1", "value", "expectimax", "heuristic", "runner", "random"),
    "bluffing-v1": ("balanced", "selfplay", "bluffer", "reader", "credulous", "greedy", "random"),
    "bluffing-exact-v0": ("equilibrium", "balanced", "bluffer", "credulous", "random"),
    "memory-v1/two-players": ("optimal", *_IN_MEMORY_V1),
    "memory-v1/four-players": _IN_MEMORY_V1,
    **dict.fromkeys(
        parts_of("tracking-v0"),
        ("follower", "follower:last=16", "follower:last=4", "follower:last=0", "random"),
    ),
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
_KEPT = ("name", "recall", "games", "score", "mean", "opponents", "lengths", "presets")
_RUNS = click.option("--runs", type=PATH, default="runs", show_default=True)


def train(config: Path, out: Path, **changes: int) -> Row:
    given = {**read_config(config), **changes}
    with training_bar(out.name) as watch:
        if (out / RUN_FILE).exists():
            return resume_run(given, out, watch)
        return start_run(RunConfig.from_data(given), out, watch)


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
        train(CONFIGS / f"{name}.toml", runs / name)
        with opening(runs / name) as checkpoint:
            checkpoint.save(WEIGHTS / name)


@main.command()
@_RUNS
@click.option("--steps", type=click.IntRange(1), help="For a quick trial, in RUNS/trial-STEPS.")
@click.option("--games", default=GAMES, show_default=True)
def compare(runs: Path, steps: int | None, games: int) -> None:
    """Train each kind of memory with three seeds. Prints a table, and draws RUNS/memory.png."""
    game, rows = load("spooky_stairs", players=2), []
    folders, runs = {}, runs / f"trial-{steps}" if steps else runs
    for config in sorted(CONFIGS.glob("memory/*.toml")):
        kind = config.stem.partition("-")[2].replace("-", " ").replace("gru", "GRU")
        folders[kind] = {seed: runs / f"memory/{config.stem}-seed-{seed}" for seed in SEEDS}
        seconds = [
            train(config, out, seed=seed, **{"steps": steps} if steps else {})["seconds"]
            for seed, out in folders[kind].items()
        ]
        cells = []
        for rival in ("optimal", "greedy", "random"):
            results = (
                match(game, [out, rival], games, FRESH_SEED, luck=False)
                for out in folders[kind].values()
            )
            rates = [result["agents"][0]["win_rate"] for result in results]
            cells.append(f"{mean(rates):.1%} ({min(rates):.1%} to {max(rates):.1%})")
        rows.append([kind, *cells, f"{mean(seconds):.0f}"])
    terminal.say(f"Mean and range over seeds {SEEDS}, of {games:,} games each")
    terminal.print_table(["learner", "optimal ", "greedy ", "random ", "seconds "], rows)
    _draw({kind: list(by_seed.values()) for kind, by_seed in folders.items()}, runs / "memory.png")


def _curve(folder: Path) -> tuple[list[float], list[float]]:
    return column(read_table(folder), f"{WIN_RATE}optimal")


def _draw(folders: dict[str, list[Path]], path: Path) -> None:
    with atomic_file(path) as file, sheet_saved_to(file) as sheet:
        sheet.set_size_inches(7, 3.6)
        axes = sheet.subplots()
        for (kind, by_seed), marker in zip(folders.items(), "os^Dv", strict=True):
            steps, rates = zip(*map(_curve, by_seed), strict=True)
            by_step = list(zip(*rates, strict=True))
            axes.plot(steps[0], list(map(mean, by_step)), marker=marker, markersize=4, label=kind)
            lows, highs = list(map(min, by_step)), list(map(max, by_step))
            axes.fill_between(steps[0], lows, highs, alpha=0.2, linewidth=0)
        axes.set(xlabel="steps", ylabel="win rate against optimal", xlim=(0, None), ylim=(0, 0.5))
        axes.set_title("Two-player Spooky Stairs: mean and range of three seeds")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        sheet.legend(loc="outside right center")


@main.command()
@click.argument("names", nargs=-1, type=click.Choice([*dict.fromkeys([*ALL_SUITES, *SUITES])]))
@_RUNS
@click.option("--jobs", default=1, show_default=True)
def leaderboard(names: tuple[str, ...], runs: Path, jobs: int) -> None:
    """Benchmark the shipped agents in these suites or in all, for the package and its docs."""
    suites = {name: rows for name, rows in saved_leaderboard().items() if not parts_of(name)}
    for suite in (part for name in names or SHIPPED for part in parts_of(name) or [name]):
        suites[suite] = []
        for agent in SHIPPED[suite]:
            out = runs / "leaderboard" / re.sub("[:/]", "-", f"{suite}-{agent}")
            with terminal.progress_bar(out.name, keep=True) as update:
                (result,) = benchmark(agent, suite, out=out, jobs=jobs, progress=update)["suites"]
            if result["failures"]:
                raise click.ClickException(f"{agent} failed: {result['failures'][0]['error']}")
            suites[suite].append({key: result[key] for key in _KEPT if key in result})
        suites[suite].sort(key=_best_first)
    write_json(LEADERBOARD, {"format": 1, "suites": suites})
    board, page = saved_leaderboard(), DOCS / "benchmark.md"
    above = page.read_text(encoding="utf-8").partition("\n### ")[0]
    sections = (
        f"\n### {name}\n\n{_markdown(leaderboard_table(name, board[name]))}"
        for suite in ALL_SUITES
        for name in (suite, *parts_of(suite))
    )
    write_atomically(page, "".join([above, *sections]).encode())


def _best_first(row: dict[str, Any]) -> float:
    score: dict[str, float] = row["score"]
    return score["exploitability"] if "exploitability" in score else -score["win_rate"]


def _markdown(table: TextTable) -> str:
    rows = ([f"`{name}`", *cells] for name, *cells in table.rows)
    lines = [table.headers, ["---"] * len(table.headers), *rows]
    return "".join(f"| {' | '.join(map(str.strip, line))} |\n" for line in lines)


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


if __name__ == "__main__":
    main()
