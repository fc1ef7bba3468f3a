"""Kernels on plain threads. Numba's own `parallel=True` would not survive a fork."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

from ghostgames_env.core import checks

MAX_THREADS = 256
# Below this, waking a thread costs more than it saves.
_MIN_ROWS_PER_THREAD = 64
# The caller takes a little more, since the others must wake first; then it need not sleep either.
_HEAD_START_ROWS = 256


def thread_count(threads: object) -> int:
    return checks.whole("threads", threads, 1, MAX_THREADS)


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(MAX_THREADS, "ghostgames")


def spread(
    loop: Callable[..., int], count: int, threads: int, *arguments: object, quick_rows: bool = False
) -> None:
    """Call `loop(start, stop, *arguments)`, which returns how far it got, over `count` rows.

    `quick_rows`: a row takes well under a microsecond, so the time to wake a thread counts.
    """
    parts = min(threads, count // _MIN_ROWS_PER_THREAD)
    if parts > 1:
        _spread_over(parts, loop, count, min(_HEAD_START_ROWS * quick_rows, count // 2), arguments)
        return
    start = 0
    while start < count:
        start = loop(start, count, *arguments)


def _spread_over(
    parts: int, loop: Callable[..., int], count: int, head_start: int, arguments: tuple[object, ...]
) -> None:
    abandoned = False

    def finish(start: int, stop: int) -> None:
        while start < stop and not abandoned:
            start = loop(start, stop, *arguments)

    edges = [0, *(head_start + (count - head_start) * n // parts for n in range(1, parts + 1))]
    pool = _pool(os.getpid())
    others = [pool.submit(finish, edges[part], edges[part + 1]) for part in range(1, parts)]
    try:
        finish(edges[0], edges[1])
        for other in others:
            other.result()
    except BaseException:
        abandoned = True
        wait(others)
        raise
