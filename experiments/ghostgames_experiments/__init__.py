"""Matches, studies, training and benchmarks, and the `ghostgames` command."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ghostgames_experiments.benchmarks.benchmark import benchmark
    from ghostgames_experiments.comparison.compare import compare
    from ghostgames_experiments.datasets.writing import dataset
    from ghostgames_experiments.matches.match import match
    from ghostgames_experiments.results import plot, print_result, save_result
    from ghostgames_experiments.studies.bluffing.measure import study_bluffing
    from ghostgames_experiments.studies.exploit.measure import exploit
    from ghostgames_experiments.studies.memory.measure import study_memory
    from ghostgames_experiments.studies.probe.measure import study_probe
    from ghostgames_experiments.studies.sight.measure import study_sight
    from ghostgames_experiments.tournaments.tournament import tournament
    from ghostgames_experiments.training.function import train
    from ghostgames_experiments.viewing.replay import replay

__all__ = [
    "benchmark",
    "compare",
    "dataset",
    "exploit",
    "match",
    "plot",
    "print_result",
    "replay",
    "save_result",
    "study_bluffing",
    "study_memory",
    "study_probe",
    "study_sight",
    "tournament",
    "train",
]

_MODULES = {
    "benchmark": "benchmarks.benchmark",
    "compare": "comparison.compare",
    "dataset": "datasets.writing",
    "exploit": "studies.exploit.measure",
    "match": "matches.match",
    "plot": "results",
    "print_result": "results",
    "replay": "viewing.replay",
    "save_result": "results",
    "study_bluffing": "studies.bluffing.measure",
    "study_memory": "studies.memory.measure",
    "study_probe": "studies.probe.measure",
    "study_sight": "studies.sight.measure",
    "tournament": "tournaments.tournament",
    "train": "training.function",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `ghostgames --help` does not wait for Numba.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
