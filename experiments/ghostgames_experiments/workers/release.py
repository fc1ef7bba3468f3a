"""Telling whether a worker on another machine has the same ghostgames."""

import ast
import hashlib
import socket
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

from ghostgames_env.utils.errors import PlayError
from ghostgames_experiments.workers.pool import PACKAGES, execute

SAME_INSTALL = "every node needs this ghostgames, its extras and the agents' libraries installed"


def module_digests(package: Path) -> dict[str, str]:
    """By file, whatever its comments and line ends."""
    digests = {}
    for path in package.rglob("*.py"):
        with suppress(OSError, SyntaxError, ValueError):  # such as an editor's lock file
            code = ast.dump(ast.parse(path.read_bytes())).encode()
            digests[path.relative_to(package.parent).as_posix()] = hashlib.sha256(code).hexdigest()
    return digests


@cache
def release() -> dict[str, str]:
    folders = (Path(import_module(package).__path__[0]) for package in PACKAGES)
    return {file: digest for folder in folders for file, digest in module_digests(folder).items()}


def execute_if_alike(task: bytes, senders: Mapping[str, str]) -> object:
    """A file that only one side has is a stray one, unless a file that differs imports it."""
    for file, digest in release().items():
        if senders.get(file, digest) != digest:
            return PlayError(f"{file} differs on {socket.gethostname()}: {SAME_INSTALL}")
    return execute(task)
