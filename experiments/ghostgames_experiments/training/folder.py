"""A run's folder. At any moment, what is in it opens as an agent and can be resumed."""

import platform
import shutil
from collections.abc import Container, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ghostgames_agents.networks.checkpoint import (
    IN_A_RUN,
    Checkpoint,
    checkpoints_in_run,
    is_saved_model,
    opening,
    path_in_run,
)
from ghostgames_env.engine import (
    DRAFTS,
    LOCK,
    InputError,
    checks,
    is_path,
    locked,
    read_bytes,
    read_versioned_json,
    require_unused,
    user_path,
    with_paths_replaced,
    write_atomically,
    write_json,
)
from ghostgames_experiments.training.config import RunConfig
from ghostgames_experiments.training.logs import EVENTS, PROGRESS_CSV
from ghostgames_experiments.training.state_file import read_state, write_state

FORMAT = 1
RUN_FILE, STATE, OPPONENTS = "run.json", "trainer.safetensors", "opponents"
_EVALUATED = "evaluated"
_LIBRARIES = (
    "ghostgames",
    "numpy",
    "numba",
    "torch",
    "stable-baselines3",
    "sb3-contrib",
    "pytorch-optimizer",
)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._starts: list[Any] = []

    def require_new(self) -> None:
        if (self.path / RUN_FILE).exists():
            raise InputError(
                f"{str(self.path)!r} already holds a run; give --out a new or empty folder, "
                "or go on with that run by `ghostgames train --resume`"
            )
        require_unused(self.path, apart_from=(LOCK, DRAFTS))

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.path, "training")

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"cannot resume {str(self.path)!r}: {error}") from error

    def read_config(self) -> RunConfig:
        record = read_versioned_json(self.path / RUN_FILE, "a run", FORMAT, ["config", "starts"])
        self._starts = checks.listed("starts", record["starts"], range(10**6), checks.dictionary)
        return RunConfig.from_data(checks.dictionary("config", record["config"]))

    def adjusted_config(self, changes: Mapping[str, Any]) -> RunConfig:
        with self.reading():
            return self.read_config().adjusted(changes)

    def saved_steps(self) -> int:
        newest = checkpoints_in_run(self.path)[-1:]
        return int(newest[0].stem.partition("-")[2]) if newest else 0

    def read_state(self) -> dict[str, Any] | None:
        """None if the run ended before its first checkpoint."""
        if (self.path / STATE).exists():
            return read_state(self.path / STATE)
        if checkpoints_in_run(self.path):
            raise InputError(f"it has checkpoints, but no {STATE}")
        return None

    def record_start(self, config: RunConfig, steps: int) -> None:
        for folder in (self.path, self.path / IN_A_RUN):
            for draft in folder.glob(DRAFTS):  # left by a kill
                draft.unlink()
        versions = {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES}
        self._starts.append({"from_steps": steps, "to_steps": config.steps, "versions": versions})
        self.record(config)

    def record(self, config: RunConfig) -> None:
        record = {"format": FORMAT, "config": config.to_data(), "starts": self._starts}
        write_json(self.path / RUN_FILE, record)

    def opponents(self, config: RunConfig, apart_from: Container[str] = ()) -> list[str]:
        """The fixed opponents. Files are copied in once, since theirs may change or vanish."""
        return [
            name if name in apart_from else with_paths_replaced(name, partial(self._copy, index))
            for index, name in enumerate(config.against)
        ]

    def _copy(self, index: int, setting: str, location: str) -> Path | None:
        stem = self.path / OPPONENTS / (f"{index}-{setting}" if setting else str(index))
        model, checkpoint = stem.with_suffix(".zip"), stem.with_suffix(".json")
        if not (model.exists() or checkpoint.exists()):
            if is_saved_model(location) and is_path(location):
                stem.parent.mkdir(exist_ok=True)
                write_atomically(model, read_bytes(user_path(location)))
            elif _opens(location):
                stem.parent.mkdir(exist_ok=True)
                with opening(location) as saved:
                    saved.save(checkpoint)
        return next((copy for copy in (model, checkpoint) if copy.exists()), None)

    def withdraw(self) -> None:
        """Leave the folder free, after a new run that failed before it saved anything."""
        if not (self.path / STATE).exists():
            for name in (OPPONENTS, EVENTS, _EVALUATED):
                shutil.rmtree(self.path / name, ignore_errors=True)
            for name in (PROGRESS_CSV, RUN_FILE):
                (self.path / name).unlink(missing_ok=True)

    def save_state(self, state: Mapping[str, Any]) -> None:
        write_state(self.path / STATE, state)

    def keep_evaluated(self, checkpoint: Checkpoint, steps: int) -> None:
        (self.path / _EVALUATED).mkdir(exist_ok=True)
        checkpoint.save(self.path / _EVALUATED / path_in_run(self.path, steps).name)

    def save_agent(self, checkpoint: Checkpoint, steps: int, keep: int) -> None:
        """After the state, so that no checkpoint is ever ahead of it and has to be replaced."""
        path = path_in_run(self.path, steps)
        if not _opens(path):
            path.parent.mkdir(exist_ok=True)
            checkpoint.save(path)
        for old in checkpoints_in_run(self.path)[:-keep]:
            old.unlink()
            old.with_suffix(".safetensors").unlink(missing_ok=True)


def _opens(path: Path | str) -> bool:
    try:
        with opening(path):
            return True
    except InputError:
        return False
