"""Train an agent on each game, then play it against the baselines."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from ghostgames_agents.training.settings import MAX_STEPS, PPOSettings
from ghostgames_env import load
from ghostgames_env.engine import checks, require_extra
from ghostgames_experiments.matches.match import MAX_GAMES, match
from ghostgames_experiments.reporting import terminal
from ghostgames_experiments.training.config import RunConfig
from ghostgames_experiments.training.printing import training_bar


class _Lesson(NamedTuple):
    game: str
    options: dict[str, Any]
    steps: int
    sparring: tuple[str, ...]
    baselines: tuple[str, ...]


_LESSONS = (
    _Lesson(
        "spooky_stairs",
        {"recall": "perfect"},
        2_000_000,
        ("random", "greedy"),
        ("random", "forgetful:miss=0.1", "greedy"),
    ),
    _Lesson("casper", {}, 3_000_000, ("random",), ("random", "runner", "heuristic")),
)


def run_demo(steps: int | None, games: int, seed: int, out: Path | None) -> None:
    checks.optional_integer("steps", steps, 1, MAX_STEPS)
    checks.integer("games", games, 1, MAX_GAMES)
    checks.seed(seed)
    require_extra("train")
    from ghostgames_experiments.training.run import start_run

    terminal.say("Training MaskablePPO for two players. A first run compiles each game, too.")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for lesson in _LESSONS:
            game = load(lesson.game, players=2, **lesson.options)
            folder = (out or Path(scratch)) / lesson.game
            config = RunConfig(
                game=game,
                steps=steps or lesson.steps,
                seed=seed,
                against=lesson.sparring,
                evaluations=0,
                settings=PPOSettings(),
            )
            with training_bar(f"{lesson.game:13}") as watch:
                start_run(config, folder, watch)
            for baseline in lesson.baselines:
                with terminal.progress_bar(f"against {baseline}") as update:
                    result = match(
                        game, [folder, baseline], games, seed, luck=False, progress=update
                    )
                rows.append([lesson.game, baseline, *terminal.rate_cells(result["agents"][0])])
    terminal.say(f"\nThe trained agents, over {result['games']:,} fresh games a row; chance is 50%")
    terminal.print_table(["game", "against", "win rate ", "95% interval "], rows)
    terminal.say(f"\nThe agents are in {out}" if out else "\nTo keep the agents, add --out DIR.")
