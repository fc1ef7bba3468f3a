"""An agent in a form that can be built again and again, here or in another process."""

import inspect
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from ghostgames_env import Agent, Game
from ghostgames_env.play.agent_handle import marks_of
from ghostgames_env.play.agent_loading import (
    AgentLike,
    is_read_from_a_file,
    load_agent,
    name_of,
    named_agents,
    names_code,
)
from ghostgames_env.play.views import recall_of
from ghostgames_env.utils.errors import InputError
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
    marks: Mapping[str, Any] = field(default_factory=dict)  # as results have them
    identity: str | None = None  # only if it is certain that this is all that the agent is
    training_record: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, name: str, agent: AgentLike, game: Game) -> "Entrant":
        """Refuses an agent that cannot be built. One from a file is read now, once."""
        text = name_of(agent) if isinstance(agent, str) or hasattr(agent, "__fspath__") else None
        built = cls(name, text, agent).build(game)
        is_built_anew = isinstance(agent, str | type) and not is_read_from_a_file(agent)
        source = agent if is_built_anew else built
        identity = _identity(agent, built, text)
        about = recall_of(built, game), marks_of(built, game), identity
        return cls(
            name, text, source, *about, built.training_record if isinstance(built, Agent) else None
        )

    @property
    def cost(self) -> dict[str, Any]:
        """As a benchmark's result has it."""
        record = {key: x for key, x in (self.training_record or {}).items() if key != "config"}
        return {"training": record} if record else {}

    def _is_installed(self) -> bool:
        return isinstance(self.source, str) and self.source.partition(":")[0] in named_agents()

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


def _identity(agent: AgentLike, built: Agent, text: str | None) -> str | None:
    for owner in (built, getattr(built, "function", None)):
        # Without waking a `__getattr__`, which might answer for an agent that this one wraps.
        if inspect.getattr_static(owner, "identity", None) and isinstance(owner.identity, str):  # type: ignore[union-attr]
            return f"{text or ''} {owner.identity}"  # type: ignore[union-attr]
    entry = named_agents().get((text or "").partition(":")[0])
    is_shipped = entry is not None and type(built).__module__.partition(".")[0] in PACKAGES
    if is_read_from_a_file(agent):
        digest = built.checkpoint_digest if is_shipped or not entry else None
        return digest and f"{text} {digest}"
    return text if is_shipped and not names_code(text or "") else None


def _is_users_own(module: object) -> bool:
    """Whether it is neither installed, nor Python's, nor ours."""
    members = getattr(module, "__dict__", {})
    file, package = members.get("__file__"), members.get("__name__", "").partition(".")[0]
    if not isinstance(file, str) or package in sys.stdlib_module_names or package in PACKAGES:
        return False
    is_library = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return Path(file).is_absolute() and not is_library


def _uninstalled_modules() -> list[ModuleType]:
    modules = list(sys.modules.items())
    return [module for name, module in modules if _is_users_own(module) and name == module.__name__]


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
