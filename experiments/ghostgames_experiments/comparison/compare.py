"""`compare`: several methods in a suite, each over its seeds, and beside our own baselines."""

import os
from collections.abc import Mapping, Sequence
from itertools import permutations
from math import inf
from pathlib import Path
from typing import Any

from ghostgames_env.play.agent_loading import load_agent
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import require_unused, stamp, user_path
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.benchmarks.benchmark import MAX_GAMES
from ghostgames_experiments.benchmarks.exact import is_exact
from ghostgames_experiments.benchmarks.suites import (
    SUITES,
    nearest_parts,
    parts_of,
    parts_to_compare,
    shipped_baselines,
    suite_names,
    suites_for,
)
from ghostgames_experiments.comparison import statistics
from ghostgames_experiments.comparison.runs import Entry, Run, entry_of, runs_at
from ghostgames_experiments.reporting.estimate import Estimate, estimate
from ghostgames_experiments.results import save_result
from ghostgames_experiments.workers import check_workers

RESULT_FORMAT = 1
Location = str | os.PathLike[str]
# By method, and then by part and seed.
Entries = Mapping[str, Sequence[Sequence[Entry]]]


def compare(
    methods: Mapping[str, Location | Sequence[Location]] | None = None,
    suite: str | None = None,
    *,
    baselines: bool = True,
    games: int | None = None,
    out: Location | None = None,
    jobs: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Benchmark every seed of each method, and return what `ghostgames compare --json` prints.

    methods: by name, a run's folder, a folder of seeds, or a list of those. Each run plays the part
        of the suite that is nearest to the game that it was trained on.
    suite: a suite or one part; by default, that which `benchmark` would choose for the runs.
    baselines: also show ours, whose scores and curves come with the package.
    out: a folder for the tables as CSV, Markdown and LaTeX, the curves, and the JSON.
    The other arguments are those of `benchmark`.
    """
    check_workers(jobs, ray)
    games = checks.optional_integer("games", games, 1, MAX_GAMES)
    runs = {
        checks.label("a method's name", name): _runs_of(name, locations)
        for name, locations in checks.dictionary("methods", methods or {}).items()
    }
    suite = _usual_suite(runs) if suite is None else suite_names(checks.text("suite", suite))[0]
    parts = parts_to_compare(suite)
    plan = [(name, run, _part_for(run, parts)) for name in runs for run in runs[name]]
    if not plan and (games, jobs, ray) != (None, 1, None):
        raise InputError("games, jobs and ray are for runs of your own; name some")
    if out is not None:
        require_unused(user_path(out))

    found: dict[str, dict[str, list[Entry]]] = {part: {} for part in parts}
    for done, (name, run, part) in enumerate(plan):
        if progress:
            progress(done, len(plan))
        found[part].setdefault(name, []).append(entry_of(run, part, games, jobs, ray))
    if plan:
        found = {part: entries for part, entries in found.items() if entries}
    for part, entries in found.items() if checks.flag("baselines", baselines) else ():
        for name, seeds in shipped_baselines(part).items():
            entries.setdefault(f"{name} (shipped)", seeds)
    if not (found := {part: entries for part, entries in found.items() if entries}):
        raise InputError(f"there is nothing to compare in {suite}; name some runs")

    in_all = [name for name in next(iter(found.values())) if all(name in e for e in found.values())]
    overall = {name: [entries[name] for entries in found.values()] for name in in_all}
    result = {
        **stamp(RESULT_FORMAT, "comparison"),
        "comparison": suite,
        "standard": games is None,
        "parts": [
            _table(part, {name: [seeds] for name, seeds in entries.items()}, runs)
            for part, entries in found.items()
        ],
        "overall": _table(suite, overall, runs) if len(found) > 1 and overall else None,
    }
    if out is not None:
        save_result(result, out)
    return result


def _runs_of(name: str, locations: object) -> list[Run]:
    def runs(what: str, location: object) -> list[Run]:
        path = os.fspath(location) if isinstance(location, os.PathLike) else location
        return runs_at(checks.text(what, path))

    listed = locations if isinstance(locations, list | tuple) else [locations]
    found = [run for each in checks.listed(name, listed, range(1, 1001), runs) for run in each]
    if len({Path.resolve(run.folder) for run in found}) < len(found):
        raise InputError(f"{name} has one run twice, which would count as two seeds")
    for run in found:  # so that a refusal comes before any play
        load_agent(run.agent, run.game)
    return found


def _usual_suite(runs: Mapping[str, Sequence[Run]]) -> str:
    games = {run.game for each in runs.values() for run in each}
    suites = {part.partition("/")[0] for game in games for part in suites_for(game)}
    if len(suites) != 1:
        fitting = f", since the runs fit {' and '.join(sorted(suites))}" * bool(suites)
        raise InputError(f"name a suite, such as memory-v2{fitting}")
    return suites.pop()


def _part_for(run: Run, parts: Sequence[str]) -> str:
    if not (nearest := nearest_parts(run.game, parts)):
        raise InputError(f"{run.folder} was trained on {run.game!r}, unlike {', '.join(parts)}")
    return nearest[0]


def _table(name: str, entries: Entries, own: Mapping[str, object]) -> dict[str, Any]:
    """Best first."""
    scale = SUITES[[*parts_of(name), name][0]].scale if not is_exact(name) else None
    sign, least, most = -1 if is_exact(name) else 1, -inf if scale else 0, inf if scale else 1
    scores = {
        method: [[seed["score"] for seed in seeds] for seeds in parts]
        for method, parts in entries.items()
    }

    def aggregate(statistic: Any, method: str) -> Estimate:
        found = statistics.aggregate(statistic, scores[method])
        ends = found["ci95"] and [min(max(end, least), most) for end in found["ci95"]]
        return estimate(found["value"], ends)

    methods: list[dict[str, Any]] = [
        {
            "name": method,
            "shipped": method not in own,
            "mean": aggregate(statistics.mean, method),
            "iqm": aggregate(statistics.interquartile_mean, method),
            "seeds": [seed for seeds in parts for seed in seeds],
        }
        for method, parts in entries.items()
    ]
    beats = [
        {"method": pair[0], "other": pair[1]}
        | dict(statistics.probability_of_improvement(*(scores[each] for each in pair[::sign])))
        for pair in permutations(scores, 2)
    ]
    methods.sort(key=lambda method: -sign * method["mean"]["value"])
    measure = "exploitability" if is_exact(name) else "normalised" if scale else "win_rate"
    return {"suite": name, "measure": measure, "methods": methods, "beats": beats}
