"""Workers in local processes."""

import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Future
from typing import Any

import loky
import psutil

from ghostgames_experiments.workers.pool import WorkerPool, execute


class Processes(WorkerPool):
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._executor = self._new_executor()

    def _new_executor(self) -> Any:
        return loky.ProcessPoolExecutor(self._jobs, initializer=_follow, initargs=(os.getpid(),))

    def _capacity(self) -> int:
        return self._jobs + 1

    def _submit(self, task: bytes) -> Future[Any]:
        try:
            future: Future[Any] = self._executor.submit(execute, task)
        except BrokenExecutor:
            self._executor = self._new_executor()
            future = self._executor.submit(execute, task)
        return future

    def _is_death(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        process = psutil.Process(parent)
        while process.is_running() and os.getppid() == parent:
            threading.Event().wait(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
