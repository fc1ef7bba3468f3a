"""Makes the larger figures of docs/bluffing_results.md. Run it again to go on after a stop."""

from pathlib import Path
from statistics import mean

import click
import numpy as np
from matplotlib.ticker import EngFormatter

from ghostgames_env import load
from ghostgames_env.engine import atomic_file
from ghostgames_experiments import exploit, train
from ghostgames_experiments.reporting import terminal
from ghostgames_experiments.reporting.plot_style import sheet_saved_to
from ghostgames_experiments.studies.display import cell
from ghostgames_experiments.training.config import read_config
from ghostgames_experiments.training.history import MEASURE, column

CONFIGS = Path(__file__).parent / "configs/self-play"
SEEDS, FRESH_SEED = (1, 2, 3), 2026
UNLIKE_AGENTS = ("random", "greedy", "reader", "bluffer", "selfplay")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--runs", type=click.Path(path_type=Path), default="runs", show_default=True)
def curves(runs: Path) -> None:
    """Train each kind of self-play with three seeds, for a table and RUNS/self_play.png."""
    curves, rows = {}, []
    for path in sorted(CONFIGS.glob("*.toml")):
        config, name, by_seed = dict(read_config(path)), path.stem[2:].replace("-", " "), []
        game = config.pop("game")
        for seed in SEEDS:
            out = runs / f"self-play/{path.stem}-{seed}"
            run = train(game, out, resume=out.exists(), seed=seed, **config)
            steps, values = column(run["history"], MEASURE + "exploitability")
            by_seed.append(100 * np.array(values))
        curves[name], last = (steps, np.array(by_seed)), [values[-1] for values in by_seed]
        rows.append([name, f"{mean(last):.1f} ({min(last):.1f} to {max(last):.1f})"])
    terminal.print_table(["self-play", "exploitability at the end, points "], rows)
    with atomic_file(runs / "self_play.png") as file, sheet_saved_to(file) as sheet:
        sheet.set_size_inches(6.5, 3.8)
        axes = sheet.subplots()
        for name, (steps, points) in curves.items():
            axes.plot(steps, points.mean(axis=0), marker="o", label=name)
            axes.fill_between(steps, points.min(axis=0), points.max(axis=0), alpha=0.2, linewidth=0)
        axes.set(
            xlabel="steps", ylabel="exact exploitability, points", xlim=(0, None), ylim=(0, None)
        )
        axes.set_title("Self-play in the medium game: mean and range of three seeds")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend()


@main.command()
@click.argument("preset")
@click.option("--steps", default=750_000, show_default=True)
def responder(preset: str, steps: int) -> None:
    """How much of the exact exploitability the belief responder finds in a small game."""
    game, rows = load("spooky_stairs", preset=preset), []
    for agent in UNLIKE_AGENTS:
        found = exploit(game, agent, steps=steps, seed=FRESH_SEED, exact=True, responders="belief")
        gain = cell({"value": found["gain"], "ci95": found["ci95"]}, "points")
        rows.append(
            [agent, f"{100 * found['exact']:.2f}", gain, f"{found['gain'] / found['exact']:.0%}"]
        )
    terminal.print_table(["agent", "exact ", "found ", "share "], rows)


if __name__ == "__main__":
    main()
