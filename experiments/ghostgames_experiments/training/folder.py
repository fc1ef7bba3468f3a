"""A run's folder. At any moment, what is in it opens as an agent and can be resumed."""

import hashlib
import platform
import shutil
from collections.abc import Container, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from ghostgames_agents.casper.scout import MEMORYLESS_SCOUT, SCOUT
from ghostgames_agents.casper.value import VALUE
from ghostgames_agents.networks.checkpoint import (
    IN_A_RUN,
    RUN_FILE,
    SEED,
    Checkpoint,
    checkpoints_in_run,
    is_saved_model,
    opening,
    path_in_run,
    runs_in,
)
from ghostgames_agents.spooky_stairs.public_belief.agent import PUBLIC_BELIEF, SEARCHED_BELIEF
from ghostgames_env.play.agent_loading import is_path, with_paths_replaced
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import (
    DRAFTS,
    LOCK,
    locked,
    read_bytes,
    require_unused,
    user_path,
    write_atomically,
    write_json,
)
from ghostgames_experiments.training.config import RunConfig
from ghostgames_experiments.training.history import PROGRESS_CSV, RUN_FORMAT, read_record
from ghostgames_experiments.training.logs import EVENTS
from ghostgames_experiments.training.state_file import read_state, write_state

STATE, OPPONENTS = "trainer.safetensors", "opponents"
_EVALUATED, _START = "evaluated", "start.safetensors"
# The checkpoints that hold all that was trained. A policy's lacks its critic.
_WHOLE = VALUE, SCOUT, MEMORYLESS_SCOUT, PUBLIC_BELIEF, SEARCHED_BELIEF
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
        record = read_record(self.path)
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
        record = {"format": RUN_FORMAT, "config": config.to_data(), "starts": self._starts}
        write_json(self.path / RUN_FILE, record)

    def frozen(self, config: RunConfig, apart_from: Container[str] = ()) -> dict[str, str]:
        """By name, the run's agents. Files are copied in once, as theirs may change or vanish."""

        def found(name: str) -> str:
            digest = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:12]
            stem = config.against.index(name) if name in config.against else digest
            return with_paths_replaced(name, partial(self._copy, str(stem)))

        return {name: name if name in apart_from else found(name) for name in config.agents()}

    def _copy(self, name: str, setting: str, location: str) -> Path | None:
        stem = self.path / OPPONENTS / (f"{name}-{setting}" if setting else name)
        file = stem.with_suffix(".pkl" if setting == "normalizer" else ".zip")
        copies = _, checkpoint, _ = file, stem.with_suffix(".json"), stem
        if not any(copy.exists() for copy in copies):
            if (is_saved_model(location) or setting == "normalizer") and is_path(location):
                stem.parent.mkdir(exist_ok=True)
                write_atomically(file, read_bytes(user_path(location)))
            elif seeds := runs_in(user_path(location)):
                draft = stem.with_name(f".{stem.name}.seeds")
                shutil.rmtree(draft, ignore_errors=True)
                for run in seeds:
                    _copy_checkpoint(run, path_in_run(draft / run.name, 0))
                draft.rename(stem)
            elif _opens(location):
                _copy_checkpoint(location, checkpoint)
        return next((copy for copy in copies if copy.exists()), None)

    def first_network(self, config: RunConfig) -> dict[str, Any]:
        """That of `start_from`, which is copied in likewise. Of several seeds, it is its own."""
        if not (self.path / _START).exists():
            run = user_path(config.start_from or "")
            run = run / f"{SEED}{config.seed}" if runs_in(run) else run
            write_state(self.path / _START, _network_in(run))
        return read_state(self.path / _START)

    def withdraw(self) -> None:
        """Leave the folder free, after a new run that failed before it saved anything."""
        if not (self.path / STATE).exists():
            for name in (OPPONENTS, EVENTS, _EVALUATED):
                shutil.rmtree(self.path / name, ignore_errors=True)
            for name in (_START, PROGRESS_CSV, RUN_FILE):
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


def _copy_checkpoint(source: Path | str, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    with opening(source) as saved:
        saved.save(copy)


def _opens(path: Path | str) -> bool:
    try:
        with opening(path):
            return True
    except InputError:
        return False


def _network_in(run: Path) -> dict[str, Any]:
    if (run / STATE).exists():
        return dict(read_state(run / STATE)["trainer"]["network"])
    if run.suffix == ".json":
        with opening(run) as saved:
            if saved.network in _WHOLE:
                return {name: torch.tensor(array) for name, array in saved.weights.items()}
    raise InputError(
        f"cannot start from {str(run)!r}: it is no run's folder, with a {STATE}, and no checkpoint "
        "of a value network"
    )
