"""Running tasks here, or on a pool of workers that may die."""

import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import redirect_stdout
from itertools import islice
from typing import Any, TypeVar

import cloudpickle

from ghostgames_env.utils.errors import GhostGamesError, PlayError

Key = TypeVar("Key", bound=Hashable)
Outcome = TypeVar("Outcome")

_ATTEMPTS = 4
PACKAGES = ("ghostgames_env", "ghostgames_agents", "ghostgames_experiments")


class Workers:
    """This process, one task at a time."""

    is_elsewhere = False
    shares_disk = True

    def close(self) -> None:
        """End the workers, and any tasks that still run."""

    def reserve(self, cpus: int, device: str) -> None:
        """What each task needs, for a cluster's scheduler."""

    def run(
        self,
        keys: Iterable[Key],
        task_for: Callable[[Key], Callable[[], Outcome]],
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[Key, Outcome]]:
        """Results as they come. Keys are taken only as workers fall free.

        `task_for` is asked again if a worker dies, and `meanwhile` is called about once a second.
        """
        for key in keys:
            yield key, task_for(key)()


class WorkerPool(Workers):
    is_elsewhere = True

    def _capacity(self) -> int:
        raise NotImplementedError

    def _submit(self, task: bytes) -> Future[Any]:
        raise NotImplementedError

    def _is_death(self, error: BaseException) -> bool:
        raise NotImplementedError

    def run(
        self,
        keys: Iterable[Key],
        task_for: Callable[[Key], Callable[[], Outcome]],
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[Key, Outcome]]:
        waiting, deaths = iter(keys), Counter[Key]()
        running: dict[Future[Any], Key] = {}

        def submit(key: Key) -> None:
            running[self._submit(cloudpickle.dumps(task_for(key)))] = key

        while True:
            for key in islice(waiting, max(self._capacity() - len(running), 0)):
                submit(key)
            if not running:
                return
            finished = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            meanwhile()
            # Successes first, so that they are saved before an error ends the run.
            for future in sorted(finished, key=lambda future: future.exception() is not None):
                key, error = running.pop(future), future.exception()
                if error is None or not self._is_death(error):
                    if isinstance(result := future.result(), GhostGamesError):
                        raise result
                    yield key, result
                    continue
                deaths[key] += 1
                if deaths[key] == _ATTEMPTS:
                    raise PlayError(
                        f"a worker died {_ATTEMPTS} times while {key} was under way: it may be "
                        "short of memory, or an agent may crash it. What was finished is saved"
                    )
                submit(key)


def execute(task: bytes) -> object:
    """An error for the user comes back as a result, so that its message stays as it is."""
    try:
        # Whatever a user's agent prints must not end up in the JSON.
        with redirect_stdout(sys.stderr):
            return cloudpickle.loads(task)()
    except GhostGamesError as error:
        return error
