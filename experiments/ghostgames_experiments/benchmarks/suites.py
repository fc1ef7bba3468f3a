"""The standard benchmark: one agent against fixed opponents, on fixed dice."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ghostgames_env import Game, load
from ghostgames_env.engine import (
    AgentLike,
    InputError,
    Progress,
    checks,
    name_of,
    read_versioned_json,
    stamp,
    write_json,
)
from ghostgames_experiments.benchmarks.exact import EXACT_SUITE, ExactSuite
from ghostgames_experiments.matches.entrants import Entrant
from ghostgames_experiments.matches.intervals import lowest_rate_interval
from ghostgames_experiments.tournaments.competition import Competition
from ghostgames_experiments.tournaments.folder import RESULTS
from ghostgames_experiments.tournaments.playing import Contest, Terms
from ghostgames_experiments.tournaments.pooling import Pooled
from ghostgames_experiments.workers.pool import Workers

RESULT_FORMAT = 1
MAX_GAMES = 100_000_000
# Written by `python experiments/reproduce.py leaderboard`.
LEADERBOARD = Path(__file__).with_name("leaderboard.json")


@dataclass(frozen=True)
class Suite:
    """Published figures rest on it, so any change makes a new version beside this one."""

    game: Game
    opponents: tuple[str, ...]
    games: int  # against each opponent
    seed: int
    scores_the_worst_case: bool = False  # over the opponents, rather than the mean


SUITES = {
    "memory-v0": Suite(
        load("spooky_stairs-v0", players=2),
        ("random", "forgetful:miss=0.1", "greedy", "optimal"),
        games=19_200,
        seed=1959_001,
    ),
    "bluffing-v0": Suite(
        load("spooky_stairs-v0", players=2, secret_swaps=True),
        ("credulous", "reader", "bluffer"),
        games=9600,
        seed=1959_002,
    ),
    "casper-v0": Suite(
        load("casper-v0", players=2), ("random", "heuristic", "value"), games=2400, seed=1959_003
    ),
    "bluffing-v1": Suite(
        load("spooky_stairs-v0", players=2, secret_swaps=True),
        ("credulous", "reader", "bluffer", "selfplay"),
        games=9600,
        seed=1959_004,
        scores_the_worst_case=True,
    ),
}
ALL_SUITES = (*SUITES, EXACT_SUITE)
_DEFAULT_SUITES = ("memory-v0", "bluffing-v0", "casper-v0")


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

    agent: any agent, or {name: agent} to show it by another name.
    suites: names such as "memory-v0"; by default, those of memory-v0, bluffing-v0 and casper-v0
        that the agent can be built for.
    games: against each opponent, for a trial whose figures are not the standard ones.
    The other arguments are those of `tournament`.
    """
    return Benchmark(agent, suites, games).play(out, jobs, ray, progress)


def suite_names(suites: str | Sequence[str] | None) -> list[str]:
    def versioned(_: str, name: object) -> str:
        typed = str(name).lower()
        for known in ALL_SUITES:
            if known in (typed, f"{typed}-v0"):  # as with games, a bare name means v0 for ever
                return known
        raise checks.unknown("suite", name, ALL_SUITES)

    names = _DEFAULT_SUITES if suites is None else [suites] if isinstance(suites, str) else suites
    return list(dict.fromkeys(checks.listed("suites", names, range(1, 100), versioned)))


def leaderboard() -> dict[str, list[dict[str, Any]]]:
    """By suite, the shipped agents' results, best first."""
    saved = read_versioned_json(LEADERBOARD, "a leaderboard", 1, ["suites"])["suites"]
    return {name: saved.get(name, []) for name in ALL_SUITES}


class Benchmark(Competition):
    def __init__(
        self,
        agent: AgentLike | Mapping[str, AgentLike],
        suites: str | Sequence[str] | None,
        games: int | None,
    ) -> None:
        named = agent if isinstance(agent, Mapping) else {name_of(agent): agent}
        if len(named) != 1:
            raise checks.refuse("agent", "one agent; for several, use a tournament", agent)
        ((shown, agent),) = named.items()
        self._name = checks.label("an agent's name", shown)
        games = checks.optional_integer("games", games, 1, MAX_GAMES)
        entrants: dict[str, Entrant] = {}
        self._skipped: dict[str, str] = {}
        names = suite_names(suites)
        is_trial = games is not None
        self._exact = ExactSuite(self._name, agent, is_trial) if EXACT_SUITE in names else None
        for name in (name for name in names if name in SUITES):
            try:
                entrants[name] = Entrant.of(self._name, agent, SUITES[name].game)
            except InputError as error:
                if suites is not None:
                    raise
                self._skipped[name] = str(error)
        if not entrants and not self._exact:
            raise InputError("; ".join(dict.fromkeys(self._skipped.values())))
        self.contests = [_contest(name, entrant, games) for name, entrant in entrants.items()]
        self.plan = {
            "kind": "benchmark",
            "agent": self._name,
            "suites": list(entrants),
            "games": games,
        }
        if self._exact:
            self.plan = {
                **self.plan,
                EXACT_SUITE: {"the agent's identity": self._exact.identities()},
            }

    def _play_contests(
        self, folder: Path, is_kept: bool, workers: Workers, advance: Callable[[int], None]
    ) -> None:
        super()._play_contests(folder, is_kept, workers, advance)
        if self._exact:
            self._exact.measure(folder, workers)

    def _result(self) -> dict[str, Any]:
        suites = list(map(_suite_result, self.plan["suites"], self.contests))
        if self._exact:
            suites.append(self._exact.result() | {"shipped": leaderboard()[EXACT_SUITE]})
        return {
            **stamp(RESULT_FORMAT),
            "agent": self._name,
            "suites": suites,
            "skipped": self._skipped,
        }

    def _save(self, result: dict[str, Any], folder: Path) -> None:
        write_json(folder / RESULTS, result)


def _contest(name: str, entrant: Entrant, games: int | None) -> Contest:
    suite = SUITES[name]
    terms = Terms(suite.game, games or suite.games, suite.seed, luck=True)
    rivals = [Entrant.of(rival, rival, suite.game) for rival in suite.opponents]
    lineups = [(0, number) for number in range(1, len(rivals) + 1)]
    return Contest(terms, [entrant, *rivals], lineups, f"{name}-")


def _worst_case(opponents: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    rates = {opponent["name"]: opponent["corrected"] for opponent in opponents}
    worst = min(rates, key=lambda name: rates[name]["win_rate"])
    ends = lowest_rate_interval([(rate["win_rate"], *rate["ci95"]) for rate in rates.values()])
    return {"win_rate": rates[worst]["win_rate"], "ci95": list(ends), "against": worst}


def _suite_result(name: str, contest: Contest) -> Mapping[str, Any]:
    entrant, wins = contest.entrants[0], Pooled()
    opponents: list[dict[str, Any]] = []
    for lineup, tally in contest.tallies():
        schedule = contest.schedules[lineup]
        result = tally.result(0, schedule.block_size, luck=True)
        opponents.append({"name": contest.entrants[lineup[1]].name, **result})
        wins.add((), tally.corrected_wins()[:, 0], tally.blocks, schedule.games)
    counts = [each["invalid_replies"] for each in opponents if "invalid_replies" in each]
    mean = None if contest.failures else wins.rate(lambda won: float(won / contest.games))
    scores: dict[str, Any] = {"score": mean}
    if SUITES[name].scores_the_worst_case:
        scores = {"score": mean and _worst_case(opponents), "mean": mean}
    return {
        "suite": name,
        "game": contest.terms.game.id,
        "options": contest.terms.game.options,
        "seed": contest.terms.seed,
        "games": contest.games // len(contest.lineups),
        "standard": contest.terms.games == SUITES[name].games,
        "name": entrant.name,
        "recall": entrant.recall,
        **scores,
        **({"invalid_replies": sum(counts)} if counts else {}),
        "opponents": opponents,
        "failures": contest.failures,
        "shipped": leaderboard()[name],
    }
