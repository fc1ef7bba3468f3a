"""Kernels on plain threads. Numba's own `parallel=True` would not survive a fork."""

import os
from collections.abc import Callable
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import TypeAlias

from ghostgames_env.utils import checks

MAX_THREADS = 256
# Below these, waking a thread costs more than it saves.
_MIN_ROWS_PER_THREAD, _MIN_QUICK_ROWS_PER_THREAD = 64, 1024
# The caller takes a little more, since the others must wake first; then it need not sleep either.
_HEAD_START_ROWS = 512

_Inbox: TypeAlias = SimpleQueue[Callable[[], None]]


def thread_count(threads: object) -> int:
    return checks.integer("threads", threads, 1, MAX_THREADS)


def spread(
    loop: Callable[..., int], count: int, threads: int, *arguments: object, quick_rows: bool = False
) -> None:
    """Call `loop(start, stop, *arguments)`, which returns how far it got, over `count` rows.

    `quick_rows`: a row takes well under a microsecond, so the time to wake a thread counts.
    """
    least = _MIN_QUICK_ROWS_PER_THREAD if quick_rows else _MIN_ROWS_PER_THREAD
    if threads > 1 and count >= 2 * least:
        parts = min(threads, count // least)
        _spread_over(parts, loop, count, _HEAD_START_ROWS * quick_rows, arguments)
        return
    start = 0
    while start < count:
        start = loop(start, count, *arguments)


def _spread_over(
    parts: int, loop: Callable[..., int], count: int, head_start: int, arguments: tuple[object, ...]
) -> None:
    stops = [head_start + (count - head_start) * part // parts for part in range(1, parts + 1)]
    starts, locks = [0, *stops[:-1]], [Lock() for _ in stops]
    errors: list[BaseException] = []

    def finish(part: int) -> None:
        """Do what is left of a part, or wait for the thread that is at it."""
        with locks[part]:
            try:
                while starts[part] < stops[part] and not errors:
                    starts[part] = loop(starts[part], stops[part], *arguments)
            except BaseException as error:
                errors.append(error)

    try:
        for part in range(1, parts):
            _hand_over(partial(finish, part))
        # So a thread that is slow to wake holds nothing up.
        for part in range(parts):
            finish(part)
    except BaseException as error:  # Ctrl-C while waiting: stop the others, and wait for that
        errors.append(error)
        for part in range(parts):
            finish(part)
    if errors:
        raise errors[0]


@cache
def _idle_threads(process_id: int) -> list[_Inbox]:
    """By process, since a forked child inherits the list without the threads."""
    return []


def _hand_over(job: Callable[[], None]) -> None:
    """An executor's futures would cost as much as stepping 200 tables."""
    idle = _idle_threads(os.getpid())
    try:
        inbox = idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        Thread(target=_serve, args=(inbox, idle), name="ghostgames", daemon=True).start()
    inbox.put(job)


def _serve(inbox: _Inbox, idle: list[_Inbox]) -> None:
    while True:
        inbox.get()()
        idle.append(inbox)
