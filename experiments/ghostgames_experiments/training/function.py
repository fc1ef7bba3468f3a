"""Training from Python."""

import os
from typing import Any

from ghostgames_env import Game
from ghostgames_env.engine import as_game, checks, require_extra, user_path
from ghostgames_experiments.training.config import RunConfig, checked_keys, merged


def train(
    game: Game | str, out: str | os.PathLike[str], *, resume: bool = False, **config: Any
) -> dict[str, Any]:
    """What `ghostgames train` does. `out` then serves as an agent. Needs the [train] extra.

    config: the keys of a config file, such as `steps=100_000` or `settings={"aux_coef": 2}`.
    Returns the run's full "config", and its "history": the rows of progress.csv.
    """
    require_extra("train")
    from ghostgames_experiments.training.folder import RunFolder
    from ghostgames_experiments.training.logs import read_table
    from ghostgames_experiments.training.run import resume_run, start_run

    options = game.options if isinstance(game, Game) else {}
    given = merged({"game": as_game(game, {}).id, "options": options}, checked_keys(config))
    folder = user_path(out)
    if checks.flag("resume", resume):
        resume_run(given, folder, lambda *_: None)
    else:
        start_run(RunConfig.from_data(given), folder, lambda *_: None)
    return {"config": RunFolder(folder).read_config().to_data(), "history": read_table(folder)}
