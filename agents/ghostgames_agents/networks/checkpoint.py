"""A checkpoint is NAME.json beside NAME.safetensors. Loading one runs no pickle."""

import hashlib
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ghostgames_agents.networks.cell_names import SHIPPED, is_import_path, trust_cell
from ghostgames_agents.networks.inference import DENSE, IN_CELL, NUMPY_CELLS, Network, Weights
from ghostgames_agents.networks.policy_agent import Policy, PolicyAgent, Stacked, checked_recall
from ghostgames_agents.networks.seed_mixture import SeedMixture
from ghostgames_env import Agent, Game
from ghostgames_env.play.agent_loading import is_path, require_settings, split_path
from ghostgames_env.simulation.layout import bounds_of
from ghostgames_env.simulation.options import RECALLS
from ghostgames_env.simulation.ruleset import find_ruleset
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import (
    digest_of,
    read_bytes,
    read_versioned_json,
    stamp,
    user_path,
    write_atomically,
    write_json,
)

FORMAT = 1
MAX_FRAMES = 1000
MAX_WIDTH = 4096
IN_A_RUN, RUN_FILE = "checkpoints", "run.json"
SEED = "seed-"  # followed by its number, the name of a run in a folder of seeds
_SUFFIXES = (".json", ".safetensors")
_KEYS = ("game", "options", "recall", "observation_layout", "network", "weights_sha256")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    game: Game  # with the options that it was trained under
    recall: str | None
    network: str  # "dense", a cell's name, or a game's own kind
    weights: Weights
    frames: int = 1
    deterministic: bool = False
    training: Mapping[str, Any] = field(default_factory=dict)  # only a record of how it came about
    memory_size: int = 0
    last_action: bool = False
    digest: str | None = None  # of its files, if it was read from any

    def agent(self, game: Game, /, **settings: Any) -> Agent:
        build = partial(_GAMES_OWN.get(self.network, _policy_agent), self)
        require_settings("checkpoint", settings, build)
        agent = build(game, **settings)
        self.mark(agent)
        return agent

    def mark(self, agent: Agent) -> None:
        agent.trained_with, agent.trained_on = self.help, self.game
        sight = agent.game.options.get("sight")
        if sight in self.training.get("config", {}).get("settings", {}).get("sights", ()):
            agent.trained_on = Game(
                find_ruleset(self.game.id), self.game.options | {"sight": sight}
            )
        agent.training_record = {
            "parameters": sum(array.size for array in self.weights.values()),
            "state_size": agent.state_size if isinstance(agent, PolicyAgent) else None,
            **{key: self.training.get(key) for key in ("steps", "seconds", "config")},
        }
        if not is_import_path(self.network):  # a user's cell may have changed
            agent.checkpoint_digest = self.digest

    @property
    def help(self) -> tuple[str, ...]:
        return tuple(help_in(self.training.get("config", {})))

    def policy(self, game: Game) -> Policy:
        self.require_game(game)
        size = game.observation_size
        shape = self.frames * size, game.num_actions, self.memory_size, self.last_action
        inner = Network(self.network, self.weights, *shape)
        return inner if self.frames == 1 else Stacked(inner, self.frames, size)

    def require_game(self, game: Game) -> None:
        if self.game.id != game.id:
            raise InputError(f"it plays {self.game.id!r}, not {game.id!r}")

    def save(self, path: Path) -> None:
        """Under a name not yet in use. The JSON goes last: a checkpoint exists once both do."""
        weights = save({name: np.asarray(array, order="C") for name, array in self.weights.items()})
        write_atomically(path.with_suffix(".safetensors"), weights)
        description = {
            **stamp(FORMAT),
            "game": self.game.id,
            "options": self.game.options,
            "recall": self.recall,
            "observation_layout": bounds_of(self.game.observation_layout),
            "network": self.network,
            "memory_size": self.memory_size,
            "last_action": self.last_action,
            "frames": self.frames,
            "deterministic": self.deterministic,
            "weights_sha256": hashlib.sha256(weights).hexdigest(),
            "training": self.training,
        }
        write_json(path.with_suffix(".json"), description)


def help_in(config: Mapping[str, Any]) -> list[str]:
    """What a run with this config learns from, beyond the reward of its own game."""
    stages, own = config.get("stages", ()), config.get("settings", {})
    settings = [own | stage.get("settings", {}) for stage in stages or [{}]]
    used = {
        "labels": any(each.get("aux_coef") for each in settings),
        "teacher": any(each.get("teacher") and each.get("teacher_coef", 1) for each in settings),
        "stages": stages,
        "start_from": config.get("start_from"),
    }
    return [kind for kind, is_used in used.items() if is_used]


def _policy_agent(
    saved: Checkpoint,
    game: Game,
    recall: str | None = None,
    deterministic: bool | None = None,
    cell: str | None = None,
) -> Agent:
    """cell: the user's word that this class, which the checkpoint needs, may be imported."""
    if cell is not None:
        if not is_import_path(saved.network):
            raise InputError(f"its network is our own {saved.network!r}, so it takes no cell")
        saved = replace(saved, network=trust_cell(cell))
    return PolicyAgent(
        game,
        saved.policy(game),
        saved.recall if recall is None else checked_recall(game, recall),
        saved.deterministic if deterministic is None else deterministic,
    )


_GAMES_OWN: dict[str, Callable[..., Agent]] = {}


def register_network(kind: str, agent: Callable[..., Agent]) -> None:
    """For a network that only one game has: `agent(checkpoint, game, **settings)` plays it."""
    _GAMES_OWN[kind] = agent


def path_in_run(folder: Path, steps: int) -> Path:
    return folder / IN_A_RUN / f"step-{steps:013}.json"


def checkpoints_in_run(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted((folder / IN_A_RUN).glob(f"step-{'[0-9]' * 13}.json"))


def runs_in(folder: Path) -> list[Path]:
    """Those of a folder of seeds, in order. Any other path has none."""
    runs = (
        run
        for run in folder.glob(f"{SEED}*")
        if (run / RUN_FILE).exists() or checkpoints_in_run(run)
    )
    return sorted(runs, key=lambda run: (len(run.name), run.name))


def is_saved_model(location: str | Path) -> bool:
    """SB3 adds no ".zip" to a name that has a dot already, such as "lr-0.01"."""
    path = user_path(location)
    if path.is_dir() or path.suffix in _SUFFIXES:
        return False
    return path.suffix.lower() == ".zip" or (path.is_file() and zipfile.is_zipfile(path))


def seeds_of(agent: object) -> dict[str, str]:
    """By its run's name, the agent of each seed, if `agent` is a folder of several."""
    if not (isinstance(agent, str | os.PathLike) and is_path(text := str(os.fspath(agent)))):
        return {}
    folder, settings = split_path(text)
    runs = runs_in(folder)
    return {run.name: f"{run}{':' * bool(settings)}{settings}" for run in runs} if runs[1:] else {}


def trained_game(agent: object) -> Game | None:
    """With its options, if `agent` is the path of a checkpoint, a model, a run or several seeds."""
    if not (isinstance(agent, str | os.PathLike) and is_path(str(agent))):
        return None
    if is_saved_model(path := split_path(str(agent))[0]):
        from ghostgames_agents.sb3.model_agent import saved_game

        return saved_game(str(path))
    with opening([*runs_in(path), path][0]) as checkpoint:
        return checkpoint.game


def load_path(game: Game, source: Any, settings: Mapping[str, Any]) -> Agent:
    """From a run or several seeds, either file of a checkpoint, or an SB3 .zip, model or policy."""
    if isinstance(source, str) and (runs := runs_in(user_path(source))):
        seeds = [load_path(game, str(run), settings) for run in runs]
        return SeedMixture(game, seeds) if seeds[1:] else seeds[0]
    if isinstance(source, str) and not is_saved_model(source):
        with opening(source) as checkpoint:
            return checkpoint.agent(game, **settings)
    from ghostgames_agents.sb3.model_agent import live_agent, saved_agent

    if not isinstance(source, str):
        return live_agent(source, game)
    build = partial(saved_agent, source)
    require_settings("SB3 model", settings, build)
    return build(game, **settings)


@contextmanager
def opening(location: str | Path) -> Iterator[Checkpoint]:
    """Whatever is found wrong with it, within the block too, is reported under its name."""
    try:
        yield _read(user_path(location))
    except (InputError, OSError, SafetensorError) as error:
        raise InputError(f"cannot load the checkpoint {str(location)!r}: {error}") from error


def _read(path: Path) -> Checkpoint:
    if path.is_dir():
        if runs := runs_in(path):
            raise InputError(f"it holds several seeds; name one, such as {runs[0]}")
        if not (found := checkpoints_in_run(path)):
            raise InputError(f"it is no training folder, or has nothing in {IN_A_RUN}/ yet")
        path = found[-1]
    elif path.suffix not in _SUFFIXES:
        raise InputError("give a training folder, or a .json, .safetensors or SB3 .zip file")
    description = read_versioned_json(path.with_suffix(".json"), "a checkpoint", FORMAT, _KEYS)
    data = read_bytes(path.with_suffix(".safetensors"))
    if hashlib.sha256(data).hexdigest() != description["weights_sha256"]:
        raise InputError("its weights are damaged, or belong to another checkpoint")
    game = Game(
        find_ruleset(description["game"]), checks.dictionary("options", description["options"])
    )
    if description["observation_layout"] != bounds_of(game.observation_layout):
        raise InputError(f"its observation layout is not that of {game.id}")
    recall, network = description["recall"], description["network"]
    if not is_import_path(network):
        network = checks.choice("its network", network, [DENSE, *SHIPPED, *_GAMES_OWN])
    return Checkpoint(
        game,
        None if recall is None else checks.choice("its recall", recall, RECALLS),
        network,
        _weights(data, network in NUMPY_CELLS),
        checks.integer("its frames", description.get("frames", 1), 1, MAX_FRAMES),
        checks.flag("deterministic", description.get("deterministic", False)),
        checks.dictionary("its training", description.get("training", {})),
        checks.integer("its memory_size", description.get("memory_size", 0), 0, MAX_WIDTH),
        checks.flag("last_action", description.get("last_action", False)),
        digest_of(description),
    )


def _weights(data: bytes, in_numpy: bool) -> Weights:
    try:
        saved = load(data)
    except KeyError as error:
        raise InputError(f"its weights are of type {error}, which NumPy lacks") from error
    # A cell of torch's takes its weights as they were trained, whatever their type.
    return {
        name: array if name.startswith(IN_CELL) and not in_numpy else array.astype(np.float32)
        for name, array in saved.items()
    }
