"""A training run, and the folder that it leaves."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from ghostgames_agents.checkpoint import save_checkpoint
from ghostgames_env import Game
from ghostgames_env.core import checks
from ghostgames_env.core.extras import require_extra
from ghostgames_env.core.files import require_unused, write_json

RUN_FORMAT = 1
MAX_STEPS = 10**12
_LIBRARIES = ("ghostgames", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")


def train(
    game: Game,
    out: Path,
    opponents: Sequence[str],
    steps: int,
    seed: int,
    progress: Callable[[int, float | None], None],
) -> int:
    """Train into a new folder and return the steps taken.

    If Ctrl-C or an error cuts it short, what was learnt until then is saved.
    """
    steps, seed = checks.whole("steps", steps, 1, MAX_STEPS), checks.seed(seed)
    require_unused(out)
    require_extra("train")
    from ghostgames_agents.ppo import PPOSettings, PPOTrainer

    settings = PPOSettings()
    trainer = PPOTrainer(game, opponents, seed, settings)
    run = {
        "format": RUN_FORMAT,
        "game": game.id,
        "options": game.options,
        "opponents": list(opponents),
        "steps": steps,
        "seed": seed,
        "algorithm": "MaskablePPO",
        "settings": asdict(settings),
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
    }
    require_unused(out)  # again: loading torch left time for another run to take it
    out.mkdir(parents=True, exist_ok=True)
    write_json(out / "run.json", run)
    try:
        trainer.learn(steps, progress)
    finally:
        if trainer.model.num_timesteps:
            save_checkpoint(trainer.agent(), out, trainer.model.num_timesteps)
        else:
            (out / "run.json").unlink()
    return trainer.model.num_timesteps
