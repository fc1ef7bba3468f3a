"""Where work is done: in this process, in local ones, or on a Ray cluster."""

import logging
import os
import signal
import socket
import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager, redirect_stdout
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlsplit

import cloudpickle
import loky
import psutil

from ghostgames_env.core import checks
from ghostgames_env.core.errors import GhostGamesError, InputError, PlayError
from ghostgames_env.core.extras import require_extra
from ghostgames_env.core.jit import source_digest

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")

MAX_JOBS = 1024
_ATTEMPTS = 4
_CONNECT_SECONDS = 5
PACKAGES = ("ghostgames_env", "ghostgames_agents", "ghostgames_experiments")


class Workers:
    """This process, one task at a time."""

    is_elsewhere = False
    shares_disk = True

    def reserve(self, cpus: int, gpus: int) -> None:
        """What each task needs, for a cluster's scheduler."""

    def run(
        self,
        keys: Iterable[Key],
        task_for: Callable[[Key], Callable[[], Result]],
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[Key, Result]]:
        """Results as they come. Keys are taken only as workers fall free.

        `task_for` is asked again if a worker dies, and `meanwhile` is called about once a second.
        """
        for key in keys:
            yield key, task_for(key)()


class _Pool(Workers):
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
        task_for: Callable[[Key], Callable[[], Result]],
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[Key, Result]]:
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


class _Processes(_Pool):
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self.executor = self._new_executor()

    def _new_executor(self) -> Any:
        return loky.ProcessPoolExecutor(self._jobs, initializer=_follow, initargs=(os.getpid(),))

    def _capacity(self) -> int:
        return self._jobs + 1

    def _submit(self, task: bytes) -> Future[Any]:
        try:
            future: Future[Any] = self.executor.submit(_execute, task, _release())
        except BrokenExecutor:
            self.executor = self._new_executor()
            future = self.executor.submit(_execute, task, _release())
        return future

    def _is_death(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)


class _Cluster(_Pool):
    shares_disk = False

    def __init__(self, ray: Any) -> None:
        self._ray = ray
        self._references: dict[Future[Any], Any] = {}
        self.reserve(cpus=1, gpus=0)

    def reserve(self, cpus: int, gpus: int) -> None:
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        if not any(node.get("CPU", 0) >= cpus and node.get("GPU", 0) >= gpus for node in nodes):
            logging.getLogger(__name__).warning(
                "Waiting for a node with %d CPU, %d GPU", cpus, gpus
            )
        self._remote = self._ray.remote(num_cpus=cpus, num_gpus=gpus, max_retries=0)(_execute)

    def _capacity(self) -> int:
        # More than can run, so that an autoscaler sees the demand.
        return 2 * int(self._ray.cluster_resources().get("CPU", 0)) + 2

    def _submit(self, task: bytes) -> Future[Any]:
        reference = self._remote.remote(task, _release())
        future: Future[Any] = reference.future()
        self._references[future] = reference
        future.add_done_callback(self._references.pop)
        return future

    def _is_death(self, error: BaseException) -> bool:
        if isinstance(error, self._ray.exceptions.RayTaskError):
            raise PlayError(f"a Ray worker failed with {error.cause!r}; {_SAME_INSTALL}") from error
        return isinstance(error, self._ray.exceptions.RayError)

    def cancel(self) -> None:
        for reference in list(self._references.values()):
            self._ray.cancel(reference, force=True)


_SAME_INSTALL = "every node needs this ghostgames, its extras and the agents' libraries installed"


def _release() -> str:
    return "".join(map(source_digest, PACKAGES))


def _execute(task: bytes, release: str) -> object:
    """An error for the user comes back as a result, so that its message stays as it is."""
    try:
        # Whatever a user's agent prints must not end up in the JSON.
        with redirect_stdout(sys.stderr):
            work = cloudpickle.loads(task)
            if _release() != release:
                raise PlayError(f"a worker on {socket.gethostname()} differs: {_SAME_INSTALL}")
            return work()
    except GhostGamesError as error:
        return error


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        process = psutil.Process(parent)
        while process.is_running() and os.getppid() == parent:
            threading.Event().wait(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def check_workers(jobs: object, ray: object) -> None:
    """The refusals that need no worker to be started."""
    if checks.whole("jobs", jobs, 1, MAX_JOBS) > 1 and ray is not None:
        raise InputError("give jobs or ray, not both: a cluster decides how much runs at once")
    if ray is not None:
        _host_and_port(checks.text("ray", ray))
        require_extra("ray")


def _host_and_port(address: str) -> tuple[str, int] | None:
    if address == "auto":
        return None
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.scheme in ("", "ray") and parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise checks.refuse("ray", "a running cluster's HOST:PORT, ray://HOST:PORT or 'auto'", address)


def _connect(ray: Any, address: str) -> None:
    try:
        if place := _host_and_port(address):
            socket.create_connection(place, _CONNECT_SECONDS).close()  # Ray would try for minutes
        ray.init(address, logging_level=logging.ERROR)
    except (OSError, RuntimeError) as error:
        raise InputError(f"cannot join a Ray cluster at {address!r}: {error}") from error


@contextmanager
def workers_for(jobs: int, address: str | None) -> Iterator[Workers]:
    """For arguments that passed `check_workers`."""
    if address is not None:
        import ray

        is_ours = not ray.is_initialized()
        if is_ours:
            _connect(ray, address)
        cluster = _Cluster(ray)
        try:
            yield cluster
        finally:
            ray.shutdown() if is_ours else cluster.cancel()
    elif jobs > 1:
        processes = _Processes(jobs)
        try:
            yield processes
        finally:
            processes.executor.shutdown(kill_workers=True)
    else:
        yield Workers()
