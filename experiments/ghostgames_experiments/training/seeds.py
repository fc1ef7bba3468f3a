"""One run for each of several seeds, in DIR/seed-N, here or on workers."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ghostgames_agents.networks.checkpoint import SEED, runs_in
from ghostgames_agents.training.algorithms import algorithms, register_algorithm
from ghostgames_env import Game
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import DRAFTS, LOCK, require_unused
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.training.config import RunConfig
from ghostgames_experiments.training.folder import RunFolder
from ghostgames_experiments.training.run import check_new_run, resume_run
from ghostgames_experiments.workers.pool import Workers

MAX_SEEDS = 1000


class _Seed(NamedTuple):
    folder: Path

    def __str__(self) -> str:
        return f"the run in {self.folder}"


def prepare_seeds(config: RunConfig, seeds: object, out: Path) -> None:
    """Make the runs' folders, from which they start as if resumed."""
    numbers = checks.integers("seeds", seeds, range(1, MAX_SEEDS + 1), 0, checks.MAX_SEED)
    if len(set(numbers)) < len(numbers):
        raise checks.refuse("seeds", "all different", seeds)
    if runs_in(out):
        raise InputError(
            f"{str(out)!r} already holds runs; give --out a new or empty folder, "
            "or go on with them by `ghostgames train --resume`"
        )
    require_unused(out, apart_from=(LOCK, DRAFTS))
    check_new_run(config)
    with ExitStack() as undo:
        for seed in numbers:
            folder, own = RunFolder(out / f"{SEED}{seed}"), replace(config, seed=seed)
            with folder.locked():
                folder.require_new()  # again: another run may have taken it meanwhile
                undo.callback(shutil.rmtree, folder.path)
                folder.frozen(own)
                if own.start_from:
                    folder.first_network(own)
                folder.record(own)
        undo.pop_all()


def require_seeds(seeds: Sequence[int], out: Path) -> None:
    found = [folder.name.removeprefix(SEED) for folder in runs_in(out)]
    if set(found) != set(map(str, seeds)):
        raise InputError(
            f"cannot resume {str(out)!r}: its seeds are [{', '.join(found)}], not {list(seeds)}"
        )


def train_seeds(
    changes: Mapping[str, Any],
    out: Path,
    workers: Workers,
    progress: Progress,
) -> None:
    """Finish every run in `out`."""
    configs = {folder: RunFolder(folder).adjusted_config(changes) for folder in runs_in(out)}
    first = next(iter(configs.values()))
    total = sum(config.steps for config in configs.values())

    def report(*_: object) -> None:
        saved = (min(RunFolder(folder).saved_steps(), c.steps) for folder, c in configs.items())
        progress(sum(saved), total)

    workers.reserve(first.threads, first.device)
    with ExitStack() as stack:
        if workers.shares_disk:
            watch = _ignore if workers.is_elsewhere else report

            def task_for(seed: _Seed) -> Callable[[], Any]:
                return partial(resume_run, changes, seed.folder, watch)

            meanwhile = report
        else:
            from ghostgames_experiments.training.remote import Courier  # needs Ray

            for folder in configs:
                stack.enter_context(RunFolder(folder).locked())
            courier = stack.enter_context(Courier(configs, workers))

            def task_for(seed: _Seed) -> Callable[[], Any]:
                return courier.task_for(seed.folder, changes)

            def meanwhile(*_: object) -> None:
                courier.collect()
                report()

        known = partial(_knowing, first.game, first.algorithm, algorithms()[first.algorithm])
        tasks = workers.run(map(_Seed, configs), lambda s: partial(known, task_for(s)), meanwhile)
        for seed, result in tasks:
            if not workers.shares_disk:
                courier.deliver(seed.folder, result)
            report()


def _knowing(game: Game, algorithm: str, parts: Any, task: Callable[[], Any]) -> Any:
    """A worker lacks the user's own algorithm, and game, which registers itself on arrival."""
    register_algorithm(algorithm, *parts)
    return task()


def _ignore(*_: object) -> None:
    pass
