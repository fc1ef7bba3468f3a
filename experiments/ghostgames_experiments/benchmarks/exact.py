"""The suite that plays no games: an agent's exact exploitability in the small bluffing games."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from ghostgames_agents import exploitability
from ghostgames_env import Game, load
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.utils.errors import GhostGamesError, InputError
from ghostgames_env.utils.files import read_versioned_json, stamp, write_json
from ghostgames_experiments.benchmarks.views import entered
from ghostgames_experiments.matches.entrants import Entrant, global_randomness
from ghostgames_experiments.workers.pool import Workers

_FOR_TWO = "tiny", "medium", "large"
EXACT_SUITES = {"bluffing-exact-v0": _FOR_TWO, "bluffing-exact-v1": (*_FOR_TWO, "trio")}
EXACT_SUITE = [*EXACT_SUITES][-1]  # the newest, under whose parts our own figures are stored
EXACT_PARTS = {f"{suite}/{each}": each for suite in EXACT_SUITES for each in EXACT_SUITES[suite]}
_GAME = "spooky_stairs-v0"
_FORMAT = 2  # format 1 does not tell whose figure it is


def is_exact(suite: str) -> bool:
    return suite.partition("/")[0] in EXACT_SUITES


def presets_of(suite: str) -> tuple[str, ...]:
    return EXACT_SUITES.get(suite) or (EXACT_PARTS[suite],)


def exact_game(preset: str) -> Game:
    return load(_GAME, preset=preset)


class ExactSuite:
    def __init__(self, suite: str, name: str, agent: AgentLike, is_trial: bool) -> None:
        self.suite, self._is_standard = suite, suite in EXACT_PARTS or not is_trial
        presets = presets_of(suite)[: 1 if is_trial else None]
        entries = {}
        for preset in presets:
            try:
                entries[preset] = entered(name, agent, exact_game(preset), False)
            except InputError as error:
                parts = ", ".join(f"{suite}/{each}" for each in entries)
                raise InputError(f"{error}" + f"; or ask for {parts} alone" * bool(parts)) from None
        self._entrants = {preset: entrant for preset, (entrant, _) in entries.items()}
        self._games = {preset: game for preset, (_, game) in entries.items()}
        self._found: dict[str, float] = {}
        self._errors: dict[str, str] = {}

    def _path(self, folder: Path, preset: str) -> Path:
        return folder / f"{self.suite.partition('/')[0]}-{preset}.json"

    def _stamp(self, preset: str) -> dict[str, Any]:
        return {**stamp(_FORMAT), "identity": self._entrants[preset].identity}

    def outdated_in(self, folder: Path) -> dict[Path, str]:
        """The saved figures that are not certain to be this agent's."""
        return {
            self._path(folder, preset): entrant.name
            for preset, entrant in self._entrants.items()
            if (saved := _saved(self._path(folder, preset)))
            and not (entrant.identity and self._stamp(preset).items() <= saved.items())
        }

    def measure(self, folder: Path, workers: Workers) -> None:
        """Each game's figure is saved as it comes, and is not worked out again."""

        def task_for(preset: str) -> Callable[[], float | str]:
            game = self._games[preset]
            return partial(
                _exploitability_or_error, game, self._entrants[preset].packed_for(workers, game)
            )

        for preset in self._games:
            if saved := _saved(self._path(folder, preset)):
                self._found[preset] = saved["exploitability"]
        missing = [preset for preset in self._games if preset not in self._found]
        for preset, found in workers.run(missing, task_for):
            if isinstance(found, str):
                self._errors[preset] = found
            else:
                self._found[preset] = found
                write_json(
                    self._path(folder, preset), self._stamp(preset) | {"exploitability": found}
                )

    def result(self) -> dict[str, Any]:
        entrant = next(iter(self._entrants.values()))
        presets = {preset: self._found.get(preset) for preset in self._games}
        return {
            "suite": self.suite,
            "game": _GAME,
            "standard": self._is_standard,
            "name": entrant.name,
            "recall": entrant.recall,
            **entrant.marks,
            **entrant.cost,
            "score": None if self._errors else {"exploitability": mean(self._found.values())},
            "presets": presets,
            "failures": [
                {"agent": entrant.name, "preset": preset, "error": self._errors[preset]}
                for preset in presets
                if preset in self._errors
            ],
        }


def _saved(path: Path) -> dict[str, Any] | None:
    with suppress(InputError):  # missing or damaged
        return read_versioned_json(path, "a suite", _FORMAT, ["exploitability"])
    return None


def _exploitability_or_error(game: Game, entrant: Entrant) -> float | str:
    try:
        with global_randomness(0):
            return float(exploitability(game, entrant.build(game)))
    except GhostGamesError as error:
        return str(error)
