"""Matches, training and benchmarks, and the `ghostgames` command."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ghostgames_experiments.matches import match

__all__ = ["match"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `ghostgames --help` does not wait for Numba.
    if name == "match":
        from ghostgames_experiments.matches import match

        return match
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
