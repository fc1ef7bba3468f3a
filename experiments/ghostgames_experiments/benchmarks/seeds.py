"""The benchmark of a folder of several seeds: each one's own, and their mean."""

import os
from collections.abc import Mapping, Sequence
from math import hypot
from pathlib import Path
from statistics import fmean, variance
from typing import Any

from ghostgames_env.utils.files import user_path, write_json
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.benchmarks.suites import headline
from ghostgames_experiments.matches.intervals import as_share, mean_interval
from ghostgames_experiments.reporting.estimate import Result
from ghostgames_experiments.tournaments.competition import Competition
from ghostgames_experiments.tournaments.folder import RESULTS, folder_for, new_default_folder


class SeedsBenchmark:
    """Each seed's results are kept in a folder of its name."""

    def __init__(self, seeds: Mapping[str, Competition]) -> None:
        self._seeds = seeds
        self._plan = {**next(iter(seeds.values())).plan, "seeds": list(seeds)}

    def default_folder(self) -> Path:
        contests = (contest for seed in self._seeds.values() for contest in seed.contests)
        return new_default_folder(self._plan, [contest.identities for contest in contests])

    def play(
        self,
        out: str | os.PathLike[str] | None,
        jobs: int,
        ray: str | None,
        progress: Progress | None,
    ) -> dict[str, Any]:
        results: dict[str, Any] = {}

        def report(done: int, total: int) -> None:
            if progress:
                progress(len(results) * total + done, len(self._seeds) * total)

        with folder_for(self._plan, None if out is None else user_path(out)) as folder:
            for name, seed in self._seeds.items():
                results[name] = seed.play(None if out is None else folder / name, jobs, ray, report)
            by_suite = zip(*(result["suites"] for result in results.values()), strict=True)
            suites = [_mean_suite(dict(zip(results, each, strict=True))) for each in by_suite]
            result: dict[str, Any] = results[name] | {"suites": suites}
            write_json(folder / RESULTS, result)
        return result


def _mean_suite(seeds: Mapping[str, Result]) -> dict[str, Any]:
    runs = list(seeds.values())
    failures = [failure for run in runs for failure in run["failures"]]
    suite = {**runs[0], "seeds": {name: run["score"] for name, run in seeds.items()}}
    suite["failures"] = failures
    if "parts" in suite:
        parts = zip(*(run["parts"] for run in runs), strict=True)
        suite["parts"] = [_mean_suite(dict(zip(seeds, part, strict=True))) for part in parts]
    if failures:  # the seed that failed stands for all
        failed = next(run for run in runs if run["failures"])
        return {
            **failed,
            **{key: suite[key] for key in ("seeds", "failures", "parts") if key in suite},
        }
    if "training" in suite and all(run["training"]["seconds"] for run in runs):
        seconds = fmean(run["training"]["seconds"] for run in runs)
        suite["training"] = suite["training"] | {"seconds": seconds}
    if "presets" in suite:
        scores = [run["score"]["exploitability"] for run in runs]
        ends = mean_interval(len(runs), fmean(scores), variance(scores))
        presets = {name: fmean(run["presets"][name] for run in runs) for name in suite["presets"]}
        return suite | {
            "score": {"exploitability": fmean(scores), "ci95": [*ends]},
            "presets": presets,
        }
    for key in suite.keys() & {"score", "mean"}:
        suite[key] = _mean_rate([run[key] for run in runs])
    for key in suite.keys() & {"opponents", "lengths"}:
        suite[key] = list(map(_mean_column, zip(*(run[key] for run in runs), strict=True)))
    return suite


def _mean_column(columns: Sequence[Result]) -> dict[str, Any]:
    corrected = [column["corrected"] for column in columns]
    return {
        **{key: columns[0][key] for key in ("name", "swaps") if key in columns[0]},
        **_mean_rate(columns),
        "truncated": sum(column["truncated"] for column in columns),
        "corrected": _mean_rate(corrected) if all(corrected) else None,
    }


def _mean_rate(rates: Sequence[Result]) -> dict[str, Any]:
    centre, ends = _mean([(rate["win_rate"], *rate["ci95"]) for rate in rates])
    mean = {"win_rate": centre, "ci95": list(map(as_share, ends))}
    if "normalised" in rates[0]:
        mean["normalised"], mean["normalised_ci95"] = _mean(list(map(headline, rates)))
    return mean


def _mean(estimates: Sequence[Sequence[float]]) -> tuple[float, list[float]]:
    """The seeds meet the same dice, so their spread lacks the error from those, which is added."""
    values, *sides = zip(*estimates, strict=True)
    centre = fmean(values)
    margin = mean_interval(len(values), 0, variance(values))[1]
    below, above = (hypot(margin, fmean(ends) - centre) for ends in sides)
    return centre, [centre - below, centre + above]
