"""The loop of a training run: learn, evaluate, log, save."""

import math
import time
import warnings
from collections.abc import Container, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from ghostgames_agents.analysis import analyst_for
from ghostgames_agents.networks.cell_names import trust_cell
from ghostgames_agents.networks.checkpoint import Checkpoint
from ghostgames_agents.training.footprint import require_room_to_train
from ghostgames_agents.training.mmd import MMDTrainer
from ghostgames_agents.training.pbs import PBSTrainer
from ghostgames_agents.training.ppo import PPOTrainer
from ghostgames_agents.training.settings import (
    MemorySettings,
    MMDSettings,
    PBSSettings,
    PolicySettings,
    PPOSettings,
    TDSettings,
)
from ghostgames_agents.training.td import TDTrainer
from ghostgames_agents.training.trainer import Trainer, usable_device
from ghostgames_env.engine import AgentLike, InputError, derive_seed, load_agent, user_path
from ghostgames_experiments.matches.match import match
from ghostgames_experiments.training.config import RunConfig
from ghostgames_experiments.training.folder import STATE, RunFolder
from ghostgames_experiments.training.history import ALONE, HIGH, LOW, MEASURE, WIN_RATE, Row, Watch
from ghostgames_experiments.training.logs import Logs
from ghostgames_experiments.training.state_file import read_state

_ROWS = 200
# Purposes of derived seeds, so that a match with the run's own seed meets none of its dice.
_TRAINING, _EVALUATION = range(2)


def check_new_run(config: RunConfig, stand_ins: Container[str] = ()) -> None:
    config.warn_of_what_is_unused()
    if isinstance(config.settings, MemorySettings):
        trust_cell(config.settings.cell)
    for agent in dict.fromkeys((*config.against, *config.evaluate_against)):
        if agent not in stand_ins:
            load_agent(agent, config.game)


def start_run(
    config: RunConfig, out: Path, watch: Watch, stand_ins: Mapping[str, AgentLike] | None = None
) -> Row:
    """Train into a new folder. Returns the steps and seconds taken.

    stand_ins: by name, the run's agents that are not to be loaded from their names.
    """
    folder = RunFolder(out)
    folder.require_new()
    usable_device(config.device, config.settings)
    check_new_run(config, stand_ins or {})
    with folder.locked():
        folder.require_new()  # again: another run may have taken it meanwhile
        try:
            folder.record_start(config, 0)
            return _Run(config, folder, None, stand_ins or {}).finish(watch)
        except BaseException:
            folder.withdraw()
            raise


def resume_run(
    changes: Mapping[str, Any],
    out: Path,
    watch: Watch,
    stand_ins: Mapping[str, AgentLike] | None = None,
) -> Row:
    """`stand_ins`: by name, the run's agents that cannot be found on this machine."""
    folder = RunFolder(out)
    with folder.reading():
        folder.read_config()  # before the lock, which would leave a file in a stranger's folder
    with folder.locked():
        with folder.reading():
            stored = folder.read_config()
            config = stored.adjusted(changes)
            run = _Run(config, folder, folder.read_state(), stand_ins or {})
        if run.trainer.steps < config.steps:
            folder.record_start(config, run.trainer.steps)
        elif config != stored:
            warnings.warn(
                f"the run in {out} has already taken {run.trainer.steps:,} steps, so these "
                "changes have no effect; give more steps to train on",
                stacklevel=1,
            )
        return run.finish(watch)


def _new_trainer(config: RunConfig, opponents: list[AgentLike], steps: int) -> Trainer:
    # By the steps, so that a resumed run does not play its first games again.
    seed = derive_seed(config.seed, _TRAINING, steps)
    device = usable_device(config.device, config.settings)
    torch.set_num_threads(config.threads)
    # These checks cost a tenth of the time, and the run looks for NaN itself.
    torch.distributions.Distribution.set_default_validate_args(False)
    if isinstance(config.settings, TDSettings):
        return TDTrainer(config.game, config.settings, seed, device)
    if isinstance(config.settings, PBSSettings):
        return PBSTrainer(config.game, config.settings, seed, device)
    assert isinstance(config.settings, PolicySettings)
    require_room_to_train(config.game, config.settings, config.self_play)
    if isinstance(config.settings, MMDSettings):
        return MMDTrainer(config.game, config.settings, seed, device)
    assert isinstance(config.settings, PPOSettings)
    return PPOTrainer(config.game, config.settings, seed, device, opponents, config.self_play)


def _take_network(trainer: Trainer, run: str) -> None:
    if not (path := user_path(run) / STATE).exists():
        raise InputError(f"cannot start from {run!r}: it is no run's folder, with a {STATE}")
    try:
        trainer.network.load_state_dict(read_state(path)["trainer"]["network"])
    except RuntimeError as error:
        cause = str(error).splitlines()[1].strip()
        raise InputError(f"cannot start from {run!r}, whose network differs: {cause}") from error


class _Run:
    def __init__(
        self,
        config: RunConfig,
        folder: RunFolder,
        state: Mapping[str, Any] | None,
        stand_ins: Mapping[str, AgentLike],
    ) -> None:
        self._config, self._folder = config, folder
        frozen = folder.opponents(config, apart_from=stand_ins)
        found = {**dict(zip(config.against, frozen, strict=True)), **stand_ins}
        opponents = [found[name] for name in config.against]
        self._rivals = {
            name: load_agent(found.get(name, name), config.game) for name in config.evaluate_against
        }
        self.trainer = _new_trainer(config, opponents, state["trainer"]["steps"] if state else 0)
        if state:
            try:
                self.trainer.restore(state["trainer"])
            except (RuntimeError, KeyError, ValueError) as error:
                raise InputError(f"its {STATE} is not from a run with its settings") from error
        elif config.start_from:
            _take_network(self.trainer, config.start_from)
        title = f"{config.algorithm} on {config.game!r}, seed {config.seed}"
        self._logs = Logs(folder.path, state["history"] if state else [], title)
        self._began = time.monotonic() - (state["seconds"] if state else 0)
        self._saved_steps, self._saved_at = self.trainer.steps, time.monotonic()

    def _clock(self) -> Row:
        return {"steps": self.trainer.steps, "seconds": round(time.monotonic() - self._began, 2)}

    def finish(self, watch: Watch) -> Row:
        config, trainer = self._config, self.trainer
        try:
            while trainer.steps < config.steps:
                watch(self._advance(), config.steps)
                if time.monotonic() - self._saved_at >= config.checkpoint_seconds:
                    self._save()
            if not self._logs.rows or self._logs.rows[-1]["steps"] != trainer.steps:
                # It was stopped in its last evaluation.
                last = self._evaluate() if config.evaluations else {}
                self._logs.add(self._clock() | last)
                self._saved_steps = 0
        finally:
            if trainer.steps and not trainer.has_diverged():
                self._save()
        return self._clock()

    def _advance(self) -> Row:
        config, trainer, before = self._config, self.trainer, self.trainer.steps
        figures = trainer.iterate(config.steps)

        def is_due(times: int) -> bool:
            return trainer.steps * times // config.steps > before * times // config.steps

        if is_due(config.evaluations):
            figures |= self._evaluate()
        row = self._clock() | {name: x for name, x in figures.items() if math.isfinite(x)}
        if is_due(_ROWS) or is_due(config.evaluations):
            self._logs.add(row)
        return row

    def _evaluate(self) -> Row:
        config = self._config
        row: Row = {}
        agent = self.trainer.checkpoint().agent(config.game)
        seed = derive_seed(config.seed, _EVALUATION, self.trainer.steps)
        others = {name: [rival] * (config.game.players - 1) for name, rival in self._rivals.items()}
        for name, rivals in (others or {ALONE: []}).items():
            played = match(config.game, [agent, *rivals], config.evaluation_games, seed, luck=False)
            result = played["agents"][0]
            figures = result["win_rate"], *result["ci95"]
            row |= {n + name: x for n, x in zip((WIN_RATE, LOW, HIGH), figures, strict=True)}
        for name in config.measures:
            value = analyst_for(config.game).measure(name)(agent, config.evaluation_games, seed)
            row |= {MEASURE + name: value} if math.isfinite(value) else {}
        if config.keep_evaluated:
            self._folder.keep_evaluated(self._checkpoint(), self.trainer.steps)
        return row

    def _checkpoint(self) -> Checkpoint:
        training = self._clock() | {"config": self._config.to_data()}
        return replace(self.trainer.checkpoint(), training=training)

    def _save(self) -> None:
        """The state goes first. Whatever a kill leaves out after it is made from it on resuming."""
        config, trainer, clock = self._config, self.trainer, self._clock()
        if trainer.steps != self._saved_steps:
            state = {"trainer": trainer.state(), "history": self._logs.rows}
            self._folder.save_state(state | {"seconds": clock["seconds"]})
            self._saved_steps = trainer.steps
        self._folder.save_agent(self._checkpoint(), trainer.steps, config.keep_checkpoints)
        self._logs.write_table()
        self._logs.draw()
        self._saved_at = time.monotonic()
