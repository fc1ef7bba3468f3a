"""Matches, studies, training and benchmarks, and the `ghostgames` command."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ghostgames_experiments.matches import match
    from ghostgames_experiments.studies.bluffing import study_bluffing
    from ghostgames_experiments.studies.memory import study_memory
    from ghostgames_experiments.studies.sight import study_sight
    from ghostgames_experiments.tournaments.benchmark import benchmark
    from ghostgames_experiments.tournaments.tournament import tournament

__all__ = ["benchmark", "match", "study_bluffing", "study_memory", "study_sight", "tournament"]

_MODULES = {
    "benchmark": "tournaments.benchmark",
    "match": "matches",
    "study_bluffing": "studies.bluffing",
    "study_memory": "studies.memory",
    "study_sight": "studies.sight",
    "tournament": "tournaments.tournament",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `ghostgames --help` does not wait for Numba.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
