"""What `ghostgames train` and Python's `train` both do."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ghostgames_agents.networks.checkpoint import runs_in
from ghostgames_env import Game
from ghostgames_env.api.game import as_game
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.extras import require_extra
from ghostgames_env.utils.files import user_path
from ghostgames_experiments.reporting.terminal import say
from ghostgames_experiments.training.config import RunConfig, checked_keys, merged, read_config
from ghostgames_experiments.training.history import Row, Watch, read_run
from ghostgames_experiments.training.printing import description, verdicts
from ghostgames_experiments.workers import check_workers, workers_for


def train(
    game: Game | str,
    out: str | os.PathLike[str],
    *,
    config: str | os.PathLike[str] | None = None,
    resume: bool = False,
    seeds: Sequence[int] | None = None,
    jobs: int = 1,
    ray: str | None = None,
    **keys: Any,
) -> dict[str, Any]:
    """What `ghostgames train` does. `out` then serves as an agent. Needs the [train] extra.

    config: a TOML file, or a suite's protocol such as "memory-v2/short". All else overrides it.
    keys: those of a config file, such as `steps=100_000` or `settings={"aux_coef": 2}`.
    seeds, jobs, ray: one run for each seed, in this many processes or on this Ray cluster.
    Returns the run's full "config", the "help" that it had, and its "history": the rows of
    progress.csv. With seeds, "runs" has those for each, and the "history" is their mean.
    """
    if seeds is not None and "seed" in keys:
        raise InputError("give seed or seeds, not both")
    options = game.options if isinstance(game, Game) else {}
    given = merged({"game": as_game(game, {}).id, "options": options}, checked_keys(keys))
    if config is not None:
        path = os.fspath(config) if isinstance(config, os.PathLike) else config
        given = merged(read_config(checks.text("config", path)), given)
    tell = partial(say, stderr=True)
    return train_in(user_path(out), given, checks.flag("resume", resume), tell, seeds, jobs, ray)


def train_in(
    out: Path,
    given: Mapping[str, Any],
    resume: bool,
    tell: Callable[[str], None],
    seeds: Sequence[int] | None = None,
    jobs: int = 1,
    ray: str | None = None,
    watch: Watch = lambda row, steps: None,
) -> dict[str, Any]:
    require_extra("train")
    from ghostgames_agents.training.optimizers import usable_device
    from ghostgames_experiments.training.folder import RunFolder
    from ghostgames_experiments.training.run import resume_run, start_run
    from ghostgames_experiments.training.seeds import prepare_seeds, require_seeds, train_seeds

    has_seeds = seeds is not None or (resume and bool(runs_in(out)))
    if not has_seeds and (jobs != 1 or ray is not None):
        raise InputError("--jobs and --ray spread the runs of --seeds; give those too")
    check_workers(jobs, ray)
    if has_seeds:  # each run has its own, whatever a config file says
        given = {key: value for key, value in given.items() if key != "seed"}
    if resume and seeds is not None:
        require_seeds(seeds, out)
    first = RunFolder([*runs_in(out), out][0])
    config = first.adjusted_config(given) if resume else RunConfig.from_data(given)
    untold = description(config)

    def told(row: Row, steps: int) -> None:
        """Only once it runs, so that a refusal stands alone."""
        for line in untold:
            tell(line)
        watch(row, steps)

    if has_seeds:
        with workers_for(jobs, ray) as workers:
            if not resume:
                if workers.shares_disk:
                    usable_device(config.device, config.settings)
                workers.reserve(config.threads, config.device)  # may refuse, so before any folder
                prepare_seeds(config, seeds, out)
            told({"steps": 0}, config.steps)
            train_seeds(given, out, workers, lambda done, total: watch({"steps": done}, total))
    elif resume:
        resume_run(given, out, told)
    else:
        start_run(config, out, told)
    run = read_run(out)
    for line in verdicts(run, out):
        tell(line)
    return run | {"config": RunFolder([*runs_in(out), out][0]).read_config().to_data()}
