"""Train an agent on each board game by its recipe, then play it against the baselines."""

import tempfile
from pathlib import Path

from ghostgames_agents.training.settings import MAX_STEPS
from ghostgames_env import load
from ghostgames_env.utils import checks
from ghostgames_experiments.matches.match import MAX_GAMES, match
from ghostgames_experiments.reporting import terminal
from ghostgames_experiments.reporting.estimate import cell
from ghostgames_experiments.training.function import train_in
from ghostgames_experiments.training.printing import training_bar

# By game: fewer steps than its recipe takes, and the baselines.
_LESSONS = {
    "spooky_stairs": (2_000_000, ("random", "forgetful:miss=0.1", "greedy")),
    "casper": (2_000_000, ("random", "runner", "heuristic")),
}


def run_demo(steps: int | None, games: int, seed: int, out: Path | None) -> None:
    checks.optional_integer("steps", steps, 1, MAX_STEPS)
    checks.integer("games", games, 1, MAX_GAMES)
    config, rows = {"options": {"players": 2}, "seed": checks.seed(seed), "evaluations": 0}, []
    with tempfile.TemporaryDirectory() as scratch:
        for name, (usual_steps, baselines) in _LESSONS.items():
            folder, given = (
                (out or Path(scratch)) / name,
                {"game": name, "steps": steps or usual_steps},
            )
            with training_bar(f"{name:13}") as watch:
                run = train_in(folder, config | given, False, terminal.say, watch=watch)
            game = load(name, **run["config"]["options"])
            for baseline in baselines:
                with terminal.progress_bar(f"against {baseline}") as update:
                    result = match(
                        game, [folder, baseline], games, seed, luck=False, progress=update
                    )
                rows.append([name, baseline, cell(result["agents"][0])])
            terminal.say("")
    terminal.say(f"The trained agents, over {result['games']:,} fresh games a row; chance is 50%")
    terminal.print_table(["game", "against", "win rate (95% interval) "], rows)
    terminal.say(f"\nThe agents are in {out}" if out else "\nTo keep the agents, add --out DIR.")
