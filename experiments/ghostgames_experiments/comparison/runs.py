"""A trained run as one seed's entry in a comparison: its score, its cost and its curve."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ghostgames_agents.networks.checkpoint import RUN_FILE, opening, runs_in
from ghostgames_env import Game
from ghostgames_env.play.agent_handle import options_unlike
from ghostgames_env.play.agent_loading import split_path
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_experiments.benchmarks.benchmark import Benchmark
from ghostgames_experiments.benchmarks.exact import is_exact
from ghostgames_experiments.benchmarks.suites import SUITES, game_of
from ghostgames_experiments.reporting.estimate import best_rate
from ghostgames_experiments.training.history import ALONE, MEASURE, WIN_RATE, column, read_run

Entry = dict[str, Any]


class Run(NamedTuple):
    agent: str  # its path, with any settings
    folder: Path
    game: Game


def runs_at(location: str) -> list[Run]:
    """Of a run, or of a folder of seeds. Settings may follow the path."""
    path, settings = split_path(location)
    found = []
    for folder in runs_in(path) or [path]:
        if not (folder / RUN_FILE).exists():
            raise InputError(f"{str(folder)!r} is no folder of a training run, or of several seeds")
        with opening(folder) as checkpoint:
            agent = f"{folder.absolute()}{':' * bool(settings)}{settings}"
            found.append(Run(agent, folder, checkpoint.game))
    return found


def logged_for(part: str) -> str:
    """What a run must log to have a curve in this part."""
    if is_exact(part):
        return MEASURE + "exploitability"
    return WIN_RATE + [*SUITES[part].opponents, ALONE][0]


def entry_of(run: Run, part: str, games: int | None, jobs: int, ray: str | None) -> Entry:
    benchmark = Benchmark(str(run.folder), run.agent, part, games)
    (result,) = benchmark.play(None, jobs, ray, None)["suites"]
    if result["failures"]:
        raise PlayError(f"{run.folder} failed in {part}: {result['failures'][0]['error']}")
    score: Mapping[str, float] = result["score"]
    columns = result.get("opponents") or result.get("lengths", ())
    # A run evaluates itself in its own game, so that of another game is no curve for this one.
    history = [] if options_unlike(run.game, game_of(part)) else read_run(run.folder)["history"]
    steps, values = column(history, logged_for(part))
    return {
        "score": next(score[k] for k in ("normalised", "win_rate", "exploitability") if k in score),
        "rates": {each["name"]: best_rate(each)["win_rate"] for each in columns},
        **result["training"],
        **{key: result[key] for key in ("help", "trained_under") if key in result},
        "curve": {"steps": list(map(int, steps)), "values": values},
    }
