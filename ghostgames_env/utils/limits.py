"""How much memory this process may still take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# For control groups of versions 2 and 1, as a container sees its own: the files of its limit and
# its use, and the line of memory.stat for files that the system would drop to make room.
_CONTROL_GROUPS = (
    (Path("/sys/fs/cgroup"), "memory.max", "memory.current", "inactive_file"),
    (
        Path("/sys/fs/cgroup/memory"),
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ),
)


def free_ram() -> int:
    """In bytes: the least that the machine, `ulimit -v`, `ulimit -d` and a container leave."""
    return max(
        min(psutil.virtual_memory().available, *_under_ulimit(), *_in_a_container(), 2**63), 0
    )


def _under_ulimit() -> Iterator[int]:
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for kind, size in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - size


def _in_a_container() -> Iterator[int]:
    for folder, limit, use, cached in _CONTROL_GROUPS:
        with suppress(OSError, ValueError):  # there is no such group, or its limit is "max"
            room = int((folder / limit).read_text()) - int((folder / use).read_text())
            lines = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            yield room + int(lines.get(cached, 0))
