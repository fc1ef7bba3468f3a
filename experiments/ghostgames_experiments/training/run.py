"""The loop of a training run: learn, evaluate, log, save."""

import json
import math
import shlex
import time
import warnings
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from torch.distributions import Distribution

from ghostgames_agents.analysis import analyst_for
from ghostgames_agents.networks.cell_names import trust_cell
from ghostgames_agents.networks.checkpoint import Checkpoint, help_in
from ghostgames_agents.training.algorithms import algorithms
from ghostgames_agents.training.loop import Task, Trainer
from ghostgames_agents.training.optimizers import usable_device
from ghostgames_env.play.agent_loading import AgentLike, load_agent, names_code
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_experiments.matches.entrants import global_randomness
from ghostgames_experiments.matches.match import match
from ghostgames_experiments.training.config import RunConfig
from ghostgames_experiments.training.folder import STATE, RunFolder
from ghostgames_experiments.training.history import (
    ALONE,
    BEATS_CHANCE,
    HIGH,
    LOW,
    MEASURE,
    WIN_RATE,
    Row,
    Watch,
    chance_in,
)
from ghostgames_experiments.training.logs import Logs

_ROWS = 200
# Purposes of derived seeds, so that a match with the run's own seed meets none of its dice.
_TRAINING, _EVALUATION = range(2)


def check_new_run(config: RunConfig, stand_ins: Container[str] = ()) -> None:
    config.require_all_used()
    if cell := vars(config.settings).get("cell"):
        trust_cell(cell)
    for agent, game in config.agents().items():
        if agent not in stand_ins:
            load_agent(agent, game)


@contextmanager
def _leaving_no_trace(config: RunConfig) -> Iterator[None]:
    """The caller gets back its generators, and torch as it was."""
    device = usable_device(config.device, config.settings)
    threads, validates = torch.get_num_threads(), Distribution._validate_args  # noqa: SLF001
    forked = torch.random.fork_rng([device] * (device.type != "cpu"), device_type=device.type)
    try:
        # These checks cost SB3 a tenth of its time, and the run looks for NaN itself.
        Distribution.set_default_validate_args(False)
        with global_randomness(derive_seed(config.seed)), forked, torch.enable_grad():
            yield
    except torch.cuda.OutOfMemoryError as error:
        raise PlayError(f"{device} has too little memory; lower tables or batch_size") from error
    finally:
        torch.set_num_threads(threads)
        Distribution.set_default_validate_args(validates)


def start_run(
    config: RunConfig, out: Path, watch: Watch, stand_ins: Mapping[str, AgentLike] | None = None
) -> Row:
    """Train into a new folder. Returns the steps and seconds taken.

    stand_ins: by name, the run's agents that are not to be loaded from their names.
    """
    folder = RunFolder(out)
    folder.require_new()
    with _leaving_no_trace(config):
        check_new_run(config, stand_ins or {})
    with folder.locked(), _leaving_no_trace(config):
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
        # Before the lock too, which would leave a file in a stranger's folder.
        config = folder.read_config().adjusted(changes)
    with folder.locked(), _leaving_no_trace(config):
        with folder.reading():
            stored = folder.read_config()
            config = stored.adjusted(changes)
            _require_named_again(config, folder, changes, stand_ins or {})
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


def _require_named_again(
    config: RunConfig, folder: RunFolder, given: Mapping[str, Any], stand_ins: Container[str]
) -> None:
    """A run's folder may come from anyone, so its record alone imports nothing."""
    for name, found in folder.frozen(config, apart_from=stand_ins).items():
        is_given = json.dumps(name) in json.dumps(given, default=str) or name in stand_ins
        if names_code(found) and not is_given:
            raise InputError(
                f"it needs the agent {name}, and importing that would run its code; if you trust "
                f"it, add {shlex.join(config.flags_naming({name}))}"
            )


class _Run:
    def __init__(
        self,
        config: RunConfig,
        folder: RunFolder,
        state: Mapping[str, Any] | None,
        stand_ins: Mapping[str, AgentLike],
    ) -> None:
        self._config, self._folder = config, folder
        self._agents = {**folder.frozen(config, apart_from=stand_ins), **stand_ins}
        self._rivals = {
            n: load_agent(self._agents[n], config.game) for n in config.evaluate_against
        }
        shares = list(accumulate(stage.share for stage in config.plan))
        self._ends = [config.steps * share / shares[-1] for share in shares[:-1]]
        self._stage = state.get("stage", 0) if state else 0
        if state:
            try:
                self.trainer = self._trainer_of(self._stage, state["trainer"])
            except InputError:
                raise
            except (RuntimeError, LookupError, ValueError) as error:
                raise InputError(f"its {STATE} is not from a run with its settings") from error
        else:
            self._begin()
        self._logs = Logs(folder.path, state["history"] if state else [], config.to_data())
        self._began = time.monotonic() - (state["seconds"] if state else 0)
        self._saved_steps, self._saved_at = self.trainer.steps, time.monotonic()

    def _trainer_of(self, number: int, state: Mapping[str, Any] | None = None) -> Trainer[Any]:
        """A stage takes over from the last just as a resumed run does."""
        config, stage = self._config, self._config.plan[number]
        task = Task(
            stage.game,
            stage.settings,
            # By the steps, so that a resumed run does not play its first games again.
            derive_seed(config.seed, _TRAINING, state["steps"] if state else 0),
            [self._agents[name] for name in stage.against],
            stage.self_play,
            self._agents[stage.teacher] if stage.teacher else None,
            "labels" in help_in(config.to_data()),
            usable_device(config.device, stage.settings),
            config.threads,
        )
        torch.set_num_threads(1)  # first weights depend on it
        trainer = algorithms()[config.algorithm][1](task)
        torch.set_num_threads(1 if trainer.shards > 1 else config.threads)
        if state:
            trainer.restore(state)
        return trainer

    def _begin(self) -> None:
        """Builds every stage, so that none can fail hours from now."""
        config, weights = self._config, None
        for number in reversed(range(len(config.plan))):
            self.trainer = self._trainer_of(number)
            if weights:
                self._load(weights, f"stages {number + 1} and {number + 2} have different networks")
            weights = self.trainer.network.state_dict()
        if config.start_from:
            refusal = f"cannot start from {config.start_from!r}, whose network differs"
            self._load(self._folder.first_network(config), refusal)
        elif config.plan[1:]:
            self.trainer = self._trainer_of(0)

    def _load(self, weights: Mapping[str, Any], refusal: str) -> None:
        try:
            self.trainer.network.load_state_dict(weights)
        except RuntimeError as error:
            raise InputError(f"{refusal}: {str(error).splitlines()[1].strip()}") from error

    def _clock(self) -> Row:
        return {"steps": self.trainer.steps, "seconds": round(time.monotonic() - self._began, 2)}

    def finish(self, watch: Watch) -> Row:
        config = self._config
        try:
            while self.trainer.steps < config.steps:
                watch(self._advance(), config.steps)
                if time.monotonic() - self._saved_at >= config.checkpoint_seconds:
                    self._save()
            if not self._logs.rows or self._logs.rows[-1]["steps"] != self.trainer.steps:
                # It was stopped in its last evaluation.
                self._logs.add(self._clock() | self._evaluate())
                self._saved_steps = 0
        finally:
            if self.trainer.steps and not self.trainer.has_diverged():
                self._save()
        return self._clock()

    def _advance(self) -> Row:
        config, before = self._config, self.trainer.steps
        # Never back, though more steps on resuming move the stages' ends.
        if (due := sum(before >= end for end in self._ends)) > self._stage:
            self.trainer, self._stage = self._trainer_of(due, self.trainer.state()), due
        metrics = self.trainer.iterate(config.steps)

        def is_due(times: int) -> bool:
            return self.trainer.steps * times // config.steps > before * times // config.steps

        metrics |= {"stage": self._stage + 1} if config.stages else {}
        metrics |= self._evaluate() if is_due(config.evaluations or 1) else {}
        row = self._clock() | {name: x for name, x in metrics.items() if math.isfinite(x)}
        if is_due(_ROWS) or is_due(config.evaluations):
            self._logs.add(row)
        return row

    def _evaluate(self) -> Row:
        """In the run's own game, whatever the stage."""
        config, game, steps = self._config, self._config.game, self.trainer.steps
        agent, seed = self._checkpoint().agent(game), derive_seed(config.seed, _EVALUATION, steps)

        def played(rival: AgentLike) -> Any:
            seated = [agent, *[rival] * (game.players - 1)]
            return match(game, seated, config.evaluation_games, seed, luck=False)

        row: Row = {}
        for name, rival in (self._rivals or {ALONE: agent}).items() if config.evaluations else ():
            result = played(rival)["agents"][0]
            rates = result["win_rate"], *result["ci95"]
            row |= {n + name: x for n, x in zip((WIN_RATE, LOW, HIGH), rates, strict=True)}
        for name in config.measures:
            value = analyst_for(game).measure(name)(agent, config.evaluation_games, seed)
            row |= {MEASURE + name: value} if math.isfinite(value) else {}
        if config.keep_evaluated:
            self._folder.keep_evaluated(self._checkpoint(), steps)
        if steps >= config.steps:
            last = played("random")
            decided = 1 - last["truncated"] / last["games"]
            row[BEATS_CHANCE] = int(last["agents"][0]["ci95"][0] > decided * chance_in(game))
        return row

    def _checkpoint(self) -> Checkpoint:
        config = self._config.to_data()
        training = {**self._clock(), "help": help_in(config), "config": config}
        return replace(self.trainer.checkpoint(), game=self._config.game, training=training)

    def _save(self) -> None:
        """The state goes first. Whatever a kill leaves out after it is made from it on resuming."""
        config, trainer, clock = self._config, self.trainer, self._clock()
        if trainer.steps != self._saved_steps:
            state = {"trainer": trainer.state(), "stage": self._stage, "history": self._logs.rows}
            self._folder.save_state(state | {"seconds": clock["seconds"]})
            self._saved_steps = trainer.steps
        self._folder.save_agent(self._checkpoint(), trainer.steps, config.keep_checkpoints)
        self._logs.write_table()
        self._logs.draw()
        self._saved_at = time.monotonic()
