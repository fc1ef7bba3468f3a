"""An agent in a form that can be built again and again, here or in another process."""

import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

import cloudpickle
import numpy as np

from ghostgames_env import Agent, Game
from ghostgames_env.engine import (
    AgentLike,
    InputError,
    help_entry,
    is_read_from_a_file,
    load_agent,
    name_of,
    named_agents,
    recall_of,
)
from ghostgames_experiments.workers.pool import PACKAGES, Workers


@contextmanager
def global_randomness(seed: int) -> Iterator[None]:
    """Seeds Python's, NumPy's and torch's own generators for a while, for agents that use them."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch:
        torch.default_generator.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
        if torch:
            torch.set_rng_state(states[2])


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    text: str | None  # as a command line would give it; None for a Python object
    source: AgentLike | bytes  # bytes: a pickle
    recall: str | None = None
    help: Mapping[str, list[str]] = field(default_factory=dict)  # as results have it

    @classmethod
    def of(cls, name: str, agent: AgentLike, game: Game) -> "Entrant":
        """Refuses an agent that cannot be built. One from a file is read now, once."""
        text = name_of(agent) if isinstance(agent, str) or hasattr(agent, "__fspath__") else None
        built = cls(name, text, agent).build(game)
        is_built_anew = isinstance(agent, str | type) and not is_read_from_a_file(agent)
        source = agent if is_built_anew else built
        return cls(name, text, source, recall_of(built, game), help_entry(built))

    def _is_installed(self) -> bool:
        return isinstance(self.source, str) and self.source.partition(":")[0] in named_agents()

    def is_shipped_under_its_name(self) -> bool:
        """Whether its name alone tells what it is."""
        if not self._is_installed() or self.name.partition(" #")[0] != self.text:
            return False
        return named_agents()[self.text.partition(":")[0]].module.partition(".")[0] in PACKAGES

    def build(self, game: Game) -> Agent:
        source = cloudpickle.loads(self.source) if isinstance(self.source, bytes) else self.source
        with global_randomness(0):  # so that it is built alike every time
            return load_agent(source, game)

    def packed_for(self, workers: Workers, game: Game) -> "Entrant":
        """Workers on another disk get it ready built, with the code of the user's own modules."""
        is_found_there = isinstance(self.source, str) and workers.shares_disk
        if not workers.is_elsewhere or is_found_there or self._is_installed():
            return self
        agent = self.build(game)
        try:
            with _by_value([] if workers.shares_disk else _uninstalled_modules()):
                return replace(self, source=cloudpickle.dumps(agent))
        except Exception as error:
            raise InputError(
                f"agent {self.name!r} cannot be pickled to send it to the workers ({error}); "
                "open whatever holds it back in its start(), or use one process"
            ) from error


def is_users_own(module: object) -> bool:
    """Whether it is neither installed, nor Python's, nor ours."""
    members = getattr(module, "__dict__", {})
    file, package = members.get("__file__"), members.get("__name__", "").partition(".")[0]
    if not isinstance(file, str) or package in sys.stdlib_module_names or package in PACKAGES:
        return False
    is_library = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return Path(file).is_absolute() and not is_library


def _uninstalled_modules() -> list[ModuleType]:
    modules = list(sys.modules.items())
    return [module for name, module in modules if is_users_own(module) and name == module.__name__]


@contextmanager
def _by_value(modules: list[ModuleType]) -> Iterator[None]:
    added = [m for m in modules if m.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
