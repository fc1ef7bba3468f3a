"""The standard benchmark: one agent against fixed opponents, on fixed dice."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ghostgames_agents.analysis import analyst_for
from ghostgames_agents.networks.checkpoint import seeds_of, trained_game
from ghostgames_env import load
from ghostgames_env.play.agent_loading import AgentLike, name_of
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import stamp
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.benchmarks.exact import ExactSuite, is_exact
from ghostgames_experiments.benchmarks.seeds import SeedsBenchmark
from ghostgames_experiments.benchmarks.suites import (
    SUITES,
    combined,
    leaderboard,
    parts_of,
    suite_names,
    suites_for,
)
from ghostgames_experiments.benchmarks.views import entered
from ghostgames_experiments.matches.entrants import Entrant
from ghostgames_experiments.matches.intervals import lowest_rate_interval
from ghostgames_experiments.reporting.estimate import best_rate
from ghostgames_experiments.tournaments.competition import Competition
from ghostgames_experiments.tournaments.playing import Contest, Terms
from ghostgames_experiments.tournaments.pooling import Pooled
from ghostgames_experiments.training.protocol import PROTOCOLS, beyond_protocol
from ghostgames_experiments.workers.pool import Workers

RESULT_FORMAT = 1
MAX_GAMES = 100_000_000


def benchmark(
    agent: AgentLike | Mapping[str, AgentLike],
    suites: str | Sequence[str] | None = None,
    *,
    games: int | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Run the standard suites, and return what `ghostgames benchmark --json` prints.

    agent: any agent, or {name: agent} to show it by another name. A folder of several seeds gets
        the mean over them.
    suites: names such as "memory-v2", or a part such as "tracking-v0/easy"; by default, those that
        fit the game that a run was trained on or, for any other agent, the newest of
        memory, bluffing, casper, sight and tracking, as far as it can be built for them.
    games: against each opponent or of each length, for a trial that is not standard.
    The other arguments are those of `tournament`.
    """
    return benchmark_of(agent, suites, games).play(out, jobs, ray, progress)


def benchmark_of(
    agent: AgentLike | Mapping[str, AgentLike],
    suites: str | Sequence[str] | None,
    games: int | None,
) -> "Benchmark | SeedsBenchmark":
    named = agent if isinstance(agent, Mapping) else {name_of(agent): agent}
    if len(named) != 1:
        raise checks.refuse("agent", "one agent; for several, use a tournament", agent)
    ((name, agent),) = named.items()
    seeds = {seed: Benchmark(name, run, suites, games) for seed, run in seeds_of(agent).items()}
    return SeedsBenchmark(seeds) if seeds else Benchmark(name, agent, suites, games)


class Benchmark(Competition):
    def __init__(
        self, name: str, agent: AgentLike, suites: str | Sequence[str] | None, games: int | None
    ) -> None:
        self._name = checks.label("an agent's name", name)
        if suites is None and (home := trained_game(agent)):
            suites = suites_for(home)
        games = checks.optional_integer("games", games, 1, MAX_GAMES)
        exact, is_trial = filter(is_exact, suite_names(suites)), games is not None
        self._exact = [ExactSuite(suite, self._name, agent, is_trial) for suite in exact]
        self._suites: list[str] = []
        self._contests: dict[str, list[Contest]] = {}
        self._skipped: dict[str, str] = {}
        for suite in (each for each in suite_names(suites) if not is_exact(each)):
            self._enter(suite, agent, games, may_skip=suites is None)
        if not self._contests and not self._exact:
            raise InputError("; ".join(dict.fromkeys(self._skipped.values())))
        self.contests = [contest for each in self._contests.values() for contest in each]
        self.plan = {
            "kind": "benchmark",
            "agent": self._name,
            "suites": list(self._contests),
            "games": games,
            **{exact.suite: True for exact in self._exact},
        }

    def _enter(self, suite: str, agent: AgentLike, games: int | None, may_skip: bool) -> None:
        playable, refusals = [], {}
        for name in parts_of(suite) or [suite]:
            try:
                self._contests[name] = _contests(name, self._name, agent, games)
                playable.append(name)
            except InputError as error:
                refusals[name] = str(error)
        first = next(iter(refusals.values()), None)
        if first and not may_skip:
            raise InputError(first + f"; or ask for {', '.join(playable)} alone" * bool(playable))
        self._suites += playable if first else [suite]
        self._skipped |= {suite: first} if first and not playable else refusals

    def _outdated_in(self, folder: Path, workers: Workers) -> dict[Path, str]:
        exact = {path: x for each in self._exact for path, x in each.outdated_in(folder).items()}
        return super()._outdated_in(folder, workers) | exact

    def _play_contests(
        self, folder: Path, workers: Workers, advance: Callable[[int], None]
    ) -> None:
        super()._play_contests(folder, workers, advance)
        for exact in self._exact:
            exact.measure(folder, workers)

    def _result(self) -> dict[str, Any]:
        board = leaderboard()

        def result_of(name: str) -> dict[str, Any]:
            if parts := list(map(result_of, parts_of(name))):
                failures = [failure for part in parts for failure in part["failures"]]
                found = {"standard": parts[0]["standard"], **combined(parts), "failures": failures}
            else:
                found = _suite_result(name, self._contests[name])
            return {"suite": name, **found, "shipped": board[name]}

        suites = [result_of(name) for name in self._suites]
        suites += [exact.result() | {"shipped": board[exact.suite]} for exact in self._exact]
        return {
            **stamp(RESULT_FORMAT, "benchmark"),
            "agent": self._name,
            "suites": suites,
            "skipped": self._skipped,
        }


def _contests(name: str, shown: str, agent: AgentLike, games: int | None) -> list[Contest]:
    """One against all the opponents, or one for each length."""
    suite, prefix = SUITES[name], name.replace("/", "-")
    luck = analyst_for(suite.game).measures_luck()
    entrant, game = entered(shown, agent, suite.game, suite.imposes_its_view)
    terms = Terms(game, games or suite.games, suite.seed, luck)
    if suite.lengths:
        contests = []
        for swaps, column in zip(suite.lengths, suite.columns, strict=True):
            game = load(suite.game.id, **suite.game.options | {"swaps": swaps})
            own = replace(terms, game=game, seed=derive_seed(suite.seed, *swaps))
            contests.append(Contest(own, [entrant], [(0,)], f"{prefix}-{column}-"))
        return contests
    rivals = [Entrant.of(rival, rival, suite.game) for rival in suite.opponents]
    lineups = [(0, *[n] * (suite.game.players - 1)) for n in range(1, len(rivals) + 1)]
    return [Contest(terms, [entrant, *rivals], lineups, f"{prefix}-")]


def _worst_case(opponents: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    rates = {opponent["name"]: best_rate(opponent) for opponent in opponents}
    worst = min(rates, key=lambda name: rates[name]["win_rate"])
    ends = lowest_rate_interval([(rate["win_rate"], *rate["ci95"]) for rate in rates.values()])
    return {"win_rate": rates[worst]["win_rate"], "ci95": list(ends), "against": worst}


def _marks(part: str, entrant: Entrant) -> Mapping[str, Any]:
    """Where there is a protocol, only what goes beyond it counts as help."""
    if not (part in PROTOCOLS and (config := (entrant.training_record or {}).get("config"))):
        return entrant.marks
    marks = {**entrant.marks, "help": beyond_protocol(part, config)}
    return {key: mark for key, mark in marks.items() if mark}


def _suite_result(part: str, contests: Sequence[Contest]) -> dict[str, Any]:
    suite = SUITES[part]
    terms, entrant, wins = contests[0].terms, contests[0].entrants[0], Pooled()
    names = iter(suite.columns)
    columns: list[dict[str, Any]] = []
    for contest in contests:
        tallies = dict(contest.tallies())
        for (lineup, schedule), name in zip(contest.schedules.items(), names, strict=False):
            if tally := tallies.get(lineup):
                swaps = {"swaps": contest.terms.game.options["swaps"]} if suite.lengths else {}
                result = tally.result(0, schedule.block_size, terms.luck)
                columns.append({"name": name, **swaps, **result})
                wins.add((), tally.corrected_wins()[:, 0], tally.blocks, schedule.games)
    games = sum(contest.games for contest in contests)
    failures = [failure for contest in contests for failure in contest.failures]
    counts = [each["invalid_replies"] for each in columns if "invalid_replies" in each]
    mean = None if failures else wins.rate(lambda won: float(won / games))
    scores: dict[str, Any] = {"score": mean}
    if suite.scores_the_worst_case:
        scores = {"score": mean and _worst_case(columns), "mean": mean}
    if suite.scale and mean:
        rate = {key: best_rate(columns[0])[key] for key in ("win_rate", "ci95")}
        scores = {"score": rate | suite.scale.normalised(rate)}
    return {
        "game": suite.game.id,
        "options": suite.game.options,
        "seed": suite.seed,
        "games": games // len(suite.columns),
        "standard": terms.games == suite.games,
        "name": entrant.name,
        "recall": entrant.recall,
        **_marks(part, entrant),
        **entrant.cost,
        **scores,
        **(suite.scale._asdict() if suite.scale else {}),
        **({"chance": 1 / suite.game.options["ghosts"]} if suite.lengths else {}),
        **({"invalid_replies": sum(counts)} if counts else {}),
        "lengths" if suite.lengths else "opponents": columns,
        "failures": failures,
    }
