"""One run for each of several seeds, in DIR/seed-N, here or on workers."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ghostgames_env.engine import DRAFTS, LOCK, InputError, Progress, checks, require_unused
from ghostgames_experiments.training.config import RunConfig
from ghostgames_experiments.training.folder import RUN_FILE, RunFolder
from ghostgames_experiments.training.history import Row
from ghostgames_experiments.training.logs import read_table
from ghostgames_experiments.training.run import check_new_run, resume_run
from ghostgames_experiments.workers.pool import Workers

MAX_SEEDS = 1000
_PREFIX = "seed-"


class _Seed(NamedTuple):
    folder: Path

    def __str__(self) -> str:
        return f"the run in {self.folder}"


def runs_in(out: Path) -> list[Path]:
    folders = [record.parent for record in out.glob(f"{_PREFIX}*/{RUN_FILE}")]
    return sorted(folders, key=lambda folder: (len(folder.name), folder.name))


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
    for seed in numbers:
        folder = RunFolder(out / f"{_PREFIX}{seed}")
        with folder.locked():
            folder.opponents(config)
            folder.record(replace(config, seed=seed))


def require_seeds(seeds: Sequence[int], out: Path) -> None:
    found = [folder.name.removeprefix(_PREFIX) for folder in runs_in(out)]
    if set(found) != set(map(str, seeds)):
        raise InputError(
            f"cannot resume {str(out)!r}: its seeds are [{', '.join(found)}], not {list(seeds)}"
        )


def train_seeds(
    changes: Mapping[str, Any],
    out: Path,
    workers: Workers,
    progress: Progress,
) -> dict[str, Row]:
    """Finish every run in `out`. Returns the last row of each one's log, by its folder's name."""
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

        for seed, result in workers.run(map(_Seed, configs), task_for, meanwhile):
            if not workers.shares_disk:
                courier.deliver(seed.folder, result)
            report()
    return {folder.name: read_table(folder)[-1] for folder in configs}


def _ignore(*_: object) -> None:
    pass
