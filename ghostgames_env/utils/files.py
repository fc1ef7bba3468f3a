"""Reading stored files, and writing them so that a reader finds all of one or none of it."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO

from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
DRAFTS = ".*.????????.tmp"  # the names that `atomic_file` writes under
LOCK = ".lock"
# What file managers leave in any folder that they show.
_LITTER = (".DS_Store", "._*", "Thumbs.db", "desktop.ini", ".directory")


def user_path(path: str | os.PathLike[str]) -> Path:
    """A path as a user gives it, in which ~ is the home folder."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise checks.refuse("a path", "the name of a file or folder", path)
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on an unknown user)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    if not path.is_file():
        raise InputError(f"there is no file {path.name}")
    if path.stat().st_size > limit:
        raise InputError(f"{path.name} is larger than the limit of {limit:,} bytes")
    return path.read_bytes()


def stamp(number: int, kind: str | None = None) -> dict[str, Any]:
    """The first keys of a result: its format's number, the release that wrote it, and its kind."""
    keys = {"format": number, "ghostgames_version": metadata.version("ghostgames")}
    return keys | {"kind": kind} if kind else keys


def read_versioned_json(
    path: Path, kind: str, newest: int, keys: Sequence[str], limit: int = MAX_FILE_BYTES
) -> dict[str, Any]:
    """An object with these keys, and a "format" from 1 to `newest`."""
    text = read_bytes(path, limit)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is damaged ({error})") from error
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is int and version > newest:
        raise InputError(f"its format is {version}, but this ghostgames reads {newest}: upgrade")
    is_known = type(version) is int and version >= 1
    if missing := [key for key in ("format", *keys) if not is_known or key not in data]:
        raise InputError(f"{path.name} is not that of {kind}: it has no valid {missing[0]!r}")
    return dict(data)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    # Said here, since the system's own message would name the draft.
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {str(path.parent)!r}")
    if path.is_dir():
        raise IsADirectoryError(f"{str(path)!r} is a folder")
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with atomic_file(path) as file:
        file.write(data)


def write_json(path: Path, data: object) -> None:
    write_atomically(path, (json.dumps(data, indent=2) + "\n").encode())


def digest_of(data: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


def require_unused(folder: Path, apart_from: Sequence[str] = ()) -> None:
    """`apart_from`: patterns of names that do not count."""
    apart_from = (*apart_from, *_LITTER)
    if folder.exists() and (
        not folder.is_dir() or any(not any(map(f.match, apart_from)) for f in folder.iterdir())
    ):
        raise InputError(f"{str(folder)!r} is already in use; give --out a new or empty folder")


@contextmanager
def locked(folder: Path, work: str) -> Iterator[None]:
    """The system frees the lock when its process ends, however that happens."""
    from filelock import FileLock, Timeout  # slow to import

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is {work} in {str(folder)!r}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """A new or empty folder, in which no other process starts to write meanwhile."""
    require_unused(folder, apart_from=[LOCK])
    with locked(folder, "writing"):
        require_unused(folder, apart_from=[LOCK])
        try:
            yield
        finally:
            with suppress(OSError):  # Windows keeps an open file
                (folder / LOCK).unlink()
