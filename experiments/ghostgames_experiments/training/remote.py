"""A run on a Ray worker that shares no disk: its folder travels there, and each checkpoint back."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import ray
from ray.util.queue import Empty, Queue

from ghostgames_agents.networks.checkpoint import IN_A_RUN
from ghostgames_env import Game
from ghostgames_env.play.agent_loading import named_agents
from ghostgames_env.utils.files import write_atomically
from ghostgames_experiments.matches.entrants import Entrant
from ghostgames_experiments.training.config import RunConfig
from ghostgames_experiments.training.folder import STATE, RunFolder
from ghostgames_experiments.training.run import resume_run
from ghostgames_experiments.workers.pool import Workers

# By path within the folder.
Files = dict[str, bytes]
_HEAD = "node:__internal_head__"  # a resource that Ray gives to its head alone


class Courier:
    def __init__(self, configs: Mapping[Path, RunConfig], workers: Workers) -> None:
        folder, config = next(iter(configs.items()))
        frozen = RunFolder(folder).frozen(config)
        self._agents = {
            name: (Entrant.of(name, name, game).packed_for(workers, game), game)
            for name, game in config.agents().items()
            # The others travel in the folder, or are installed there and built for each stage.
            if frozen[name] == name and name.partition(":")[0] not in named_agents()
        }
        # On the head, the one node that a cluster cannot lose. A restart would lose only
        # checkpoints on their way, since a run's last files are its task's result.
        lasting = {"resources": {_HEAD: 0.001}, "max_restarts": -1, "max_task_retries": -1}
        # Workers find it by name, since a handle made through ray:// is of no use to them.
        self._name = f"ghostgames-{uuid4()}"
        self._parcels = Queue(actor_options={"name": self._name, "num_cpus": 0} | lasting)

    def __enter__(self) -> "Courier":
        return self

    def __exit__(self, *_: object) -> None:
        self._parcels.shutdown(force=True)

    def task_for(self, folder: Path, changes: Mapping[str, Any]) -> Callable[[], Files]:
        send = partial(_send, self._name, str(folder))
        return partial(_train, _pack(folder), changes, self._agents, send)

    def collect(self) -> None:
        with suppress(Empty):
            for _ in range(self._parcels.size()):
                folder, files = self._parcels.get_nowait()
                _unpack(files, Path(folder))

    def deliver(self, folder: Path, last_files: Files) -> None:
        self.collect()  # first, or an older checkpoint would come after these
        _unpack(last_files, folder)


def _send(queue: str, folder: str, files: Files) -> None:
    ray.get(ray.get_actor(queue).put.remote((folder, files)))


def _pack(folder: Path) -> Files:
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _unpack(files: Files, folder: Path) -> None:
    """In the order in which a run saves, so that a kill at any point leaves one that resumes."""
    for name in sorted(files, key=lambda name: (name != STATE, name.endswith(".json"))):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])
    for path in sorted((folder / IN_A_RUN).glob("step-*")):
        if f"{IN_A_RUN}/{path.name}" not in files:
            path.unlink()


def _train(
    files: Files,
    changes: Mapping[str, Any],
    agents: Mapping[str, tuple[Entrant, Game]],
    send: Callable[[Files], None],
) -> Files:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _unpack(files, folder)
        sent = RunFolder(folder).saved_steps()

        def watch(*_: object) -> None:
            nonlocal sent
            if (saved := RunFolder(folder).saved_steps()) != sent:
                send(_pack(folder))
                sent = saved

        stand_ins = {name: entrant.build(game) for name, (entrant, game) in agents.items()}
        resume_run(changes, folder, watch, stand_ins)
        return _pack(folder)
