"""The standard suites, their names, and the shipped agents' results in them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from ghostgames_env import Game, load
from ghostgames_env.play.agent_handle import options_unlike
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import read_versioned_json
from ghostgames_experiments.benchmarks.exact import (
    EXACT_PARTS,
    EXACT_SUITE,
    EXACT_SUITES,
    exact_game,
    presets_of,
)
from ghostgames_experiments.benchmarks.views import NARROWEST_FIRST
from ghostgames_experiments.matches.intervals import mean_rate_interval
from ghostgames_experiments.reporting.estimate import Result

# Written by `python experiments/reproduce.py leaderboard`.
LEADERBOARD = Path(__file__).with_name("leaderboard.json")
# Written by `python experiments/baselines.py`.
BASELINES = LEADERBOARD.with_name("baselines.json")
# Each is two numbers of swaps, equally likely. With two ghosts, a known count would be the answer.
_LENGTHS = tuple((most - 1, most) for most in (2, 4, 8, 16, 32, 64, 128))


class Scale(NamedTuple):
    """Win rates that a normalised score lies between. docs/results.md has their sources."""

    floor: float  # of the best policy without memory that we know, against the first opponent
    ceiling: float  # of the exact best response to it, or of an agent that sees everything
    rivals_floor: float  # of the best without memory against the second, which plays well

    def normalised(self, rate: Mapping[str, Any]) -> dict[str, Any]:
        rates = rate["win_rate"], *rate["ci95"]
        value, *ends = ((each - self.floor) / (self.ceiling - self.floor) for each in rates)
        return {"normalised": value, "normalised_ci95": ends}

    def note(self, opponents: Sequence[str]) -> str:
        return (
            f"The score is 0 at {self.floor:.1%} against {opponents[0]}, and 1 at "
            f"{self.ceiling:.1%}. Against {opponents[1]}, a policy without memory reaches "
            f"{self.rivals_floor:.1%}."
        )


@dataclass(frozen=True)
class Suite:
    """Published figures rest on it, so any change makes a new version beside this one."""

    game: Game
    opponents: tuple[str, ...]  # each takes all the other seats in its turn
    games: int  # against each opponent, or of each length
    seed: int
    scores_the_worst_case: bool = False  # over the opponents, rather than the mean
    imposes_its_view: bool = False  # as a test of memory must
    lengths: tuple[tuple[int, int], ...] = ()  # the shell game's `swaps`, in place of opponents
    scale: Scale | None = None  # with one, only the first opponent counts for the score

    @property
    def columns(self) -> Sequence[str]:
        return self.opponents or [f"{least}-{most}" for least, most in self.lengths]


def _tracking(ghosts: int, follow: int, seed: int) -> Suite:
    game = load("shell_game-v0", ghosts=ghosts, swaps=(0, 16), follow=follow)
    return Suite(game, (), games=1000, seed=seed, imposes_its_view=True, lengths=_LENGTHS)


def _rung(rival: str, seed: int, scale: Scale, **options: Any) -> Suite:
    game = load("spooky_stairs-v0", recall="rivals_only", **options)
    return Suite(game, ("random", rival), 19_200, seed, imposes_its_view=True, scale=scale)


def _bluffing(players: int, games: int, seed: int) -> Suite:
    game = load("spooky_stairs-v0", players=players, secret_swaps=True)
    rivals = (
        "credulous",
        "reader",
        "bluffer",
        "selfplay",
        "unsearched" if players == 2 else "balanced",
    )
    return Suite(game, rivals, games, seed, scores_the_worst_case=True)


def _fog(sight: int, seed: int, scale: Scale) -> Suite:
    game = load("casper-v0", players=2, sight=sight)
    return Suite(game, ("heuristic", "value"), 2400, seed, scale=scale)


# "suite/part" is a part of a suite. Parts have different seeds, so their results are independent.
SUITES = {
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
    "memory-v1/two-players": Suite(
        load("spooky_stairs-v0", players=2, recall="rivals_only"),
        ("random", "forgetful:miss=0.1", "greedy", "optimal"),
        games=19_200,
        seed=1959_005,
        imposes_its_view=True,
    ),
    "memory-v1/four-players": Suite(
        load("spooky_stairs-v0", players=4, recall="rivals_only"),
        ("random", "forgetful:miss=0.1", "greedy"),
        games=9600,
        seed=1959_006,
        imposes_its_view=True,
    ),
    "casper-v1/two-players": Suite(
        load("casper-v0", players=2), ("random", "heuristic", "value"), games=2400, seed=1959_010
    ),
    "casper-v1/four-players": Suite(
        load("casper-v0", players=4), ("random", "heuristic", "value"), games=1200, seed=1959_011
    ),
    "tracking-v0/easy": _tracking(ghosts=2, follow=1, seed=1959_007),
    "tracking-v0/medium": _tracking(ghosts=5, follow=1, seed=1959_008),
    "tracking-v0/hard": _tracking(ghosts=5, follow=5, seed=1959_009),
    "memory-v2/short": _rung(
        "optimal", 1959_012, Scale(0.685, 0.9690, 0.318), players=2, steps=7, cover_first=True
    ),
    "memory-v2/two-players": _rung("optimal", 1959_013, Scale(0.594, 0.9771, 0.402), players=2),
    "memory-v2/four-players": _rung("greedy", 1959_014, Scale(0.306, 0.6805, 0.223), players=4),
    "bluffing-v2/two-players": _bluffing(2, games=9600, seed=1959_015),
    "bluffing-v2/four-players": _bluffing(4, games=4800, seed=1959_016),
    "sight-v0/sight-0": _fog(0, 1959_017, Scale(0.572, 0.837, 0.624)),
    "sight-v0/sight-2": _fog(2, 1959_018, Scale(0.618, 0.804, 0.570)),
    "sight-v0/sight-4": _fog(4, 1959_019, Scale(0.652, 0.785, 0.572)),
}
ALL_SUITES = tuple(dict.fromkeys([*(name.partition("/")[0] for name in SUITES), *EXACT_SUITES]))
_BY_DEFAULT = ("memory", "bluffing", "casper", "sight", "tracking")
_REMOVED = ("memory-v0", "bluffing-v0")


def _newest(family: str) -> str | None:
    versions = (suite for suite in ALL_SUITES if suite.rpartition("-v")[0] == family)
    return max(versions, key=lambda suite: int(suite.rpartition("-v")[2]), default=None)


def game_of(part: str) -> Game:
    return exact_game(EXACT_PARTS[part]) if part in EXACT_PARTS else SUITES[part].game


def nearest_parts(game: Game, parts: Iterable[str]) -> list[str]:
    """Those with this game and players that come nearest to its options."""
    distances = {
        part: len(options_unlike(game, own))
        for part in parts
        if ((own := game_of(part)).id, own.players) == (game.id, game.players)
    }
    return [part for part, distance in distances.items() if distance == min(distances.values())]


def suites_for(game: Game) -> list[str]:
    """The nearest parts of the newest suites, or the part of the exact suite that is this game."""
    parts = [part for suite in suite_names(None) for part in parts_of(suite) or [suite]]
    small = nearest_parts(game, parts_to_compare(EXACT_SUITE))
    exact = [part for part in small if not options_unlike(game, game_of(part))]
    if not (nearest := exact or nearest_parts(game, parts)):
        raise InputError(
            f"no suite is for {game.id} with {game.players} players, which the agent was trained "
            "for; measure it with `ghostgames match`, or name a --suite"
        )
    return nearest


def parts_of(suite: str) -> list[str]:
    return [name for name in SUITES if name.startswith(f"{suite}/")]


def parts_to_compare(suite: str) -> list[str]:
    exact = [part for part in EXACT_PARTS if part.startswith(f"{suite}/")]
    return exact or parts_of(suite) or [suite]


def suite_names(suites: str | Sequence[str] | None) -> list[str]:
    known = list(dict.fromkeys([*ALL_SUITES, *SUITES, *EXACT_PARTS]))

    def versioned(_: str, name: object) -> str:
        suite, slash, part = str(name).lower().partition("/")
        if suite in _REMOVED:
            raise InputError(
                f"{suite} could be passed without the skill that it was for, so it is gone; "
                f"use {_newest(suite.rpartition('-v')[0])}"
            )
        if (full := (_newest(suite) or suite) + slash + part) in known:
            return full
        raise checks.unknown("suite", name, known)

    names = _BY_DEFAULT if suites is None else [suites] if isinstance(suites, str) else suites
    return list(dict.fromkeys(checks.listed("suites", names, range(1, 100), versioned)))


def headline(score: Mapping[str, Any]) -> tuple[float, float, float]:
    """What agents are ranked by, with the ends of its interval."""
    value, ends = (
        ("normalised", "normalised_ci95") if "normalised" in score else ("win_rate", "ci95")
    )
    return score[value], score[ends][0], score[ends][1]


def combined(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One agent's result in a whole suite. Its score is the mean of the parts' scores."""
    score, scores = None, [part["score"] for part in parts]
    if all(scores):
        rate, *ends = mean_rate_interval([(each["win_rate"], *each["ci95"]) for each in scores])
        score = {"win_rate": rate, "ci95": ends}
        if "normalised" in scores[0]:
            value, *ends = mean_rate_interval(list(map(headline, scores)))
            score |= {"normalised": value, "normalised_ci95": ends}
    views = {part["recall"] for part in parts}
    # The one that shows most, so that it is marked for that.
    recall = next((view for view in reversed(NARROWEST_FIRST) if view in views), None)
    kinds = list(dict.fromkeys(kind for part in parts for kind in part.get("help", ())))
    about = {"name": parts[0]["name"], "recall": recall} | ({"help": kinds} if kinds else {})
    if unlike := {k: x for part in parts for k, x in part.get("trained_under", {}).items()}:
        about["trained_under"] = unlike
    if counts := [part["invalid_replies"] for part in parts if "invalid_replies" in part]:
        about["invalid_replies"] = sum(counts)
    return about | {"score": score, "parts": list(parts)}


def leaderboard() -> dict[str, list[dict[str, Any]]]:
    """By suite and by part, the shipped agents' results, best first."""
    saved = read_versioned_json(LEADERBOARD, "a leaderboard", 1, ["suites"])["suites"]
    board = {name: saved.get(name, []) for name in (*ALL_SUITES, *SUITES)}
    for suite in filter(parts_of, ALL_SUITES):
        parts = [{row["name"]: row for row in board[part]} for part in parts_of(suite)]
        in_all = (name for name in parts[0] if all(name in rows for rows in parts))
        whole = [combined([rows[name] for rows in parts]) for name in in_all]
        board[suite] = sorted(whole, key=lambda row: -headline(row["score"])[0])
    baselines = {part: shipped_baselines(part) for part in parts_to_compare(EXACT_SUITE)}
    return board | {
        name: _exact_rows(name, saved, baselines) for name in (*EXACT_SUITES, *EXACT_PARTS)
    }


def _exact_rows(suite: str, saved: Result, baselines: Result) -> list[dict[str, Any]]:
    """Of the shipped agents, and of the methods that were trained for one game at a time."""
    rows: dict[str, dict[str, Any]] = {}
    for preset in presets_of(suite):
        part = f"{EXACT_SUITE}/{preset}"
        trained: Iterable[dict[str, Any]] = (
            {"name": name, "recall": None, "presets": {preset: fmean(s["score"] for s in seeds)}}
            for name, seeds in baselines[part].items()
        )
        for row in (*saved.get(part, ()), *trained):
            known = rows.get(row["name"], {"presets": {}})
            rows[row["name"]] = known | row | {"presets": known["presets"] | row["presets"]}
    for row in rows.values():
        is_whole = len(row["presets"]) == len(presets_of(suite))
        row["score"] = {"exploitability": fmean(row["presets"].values())} if is_whole else None
    return list(rows.values())


def shipped_baselines(part: str) -> dict[str, list[dict[str, Any]]]:
    """By method, the entry of each seed in a comparison."""
    part = f"{EXACT_SUITE}/{EXACT_PARTS[part]}" if part in EXACT_PARTS else part
    return dict(
        read_versioned_json(BASELINES, "the baselines", 1, ["parts"])["parts"].get(part, {})
    )
