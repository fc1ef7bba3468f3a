"""Plays line-ups round by round on the workers, and saves each round as it comes."""

import json
import logging
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypedDict

from threadpoolctl import threadpool_limits

from ghostgames_agents.analysis import analyst_for
from ghostgames_env import Game
from ghostgames_env.simulation.chance import derive_seed
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils.errors import GhostGamesError
from ghostgames_experiments.matches.entrants import Entrant, global_randomness
from ghostgames_experiments.matches.match import LUCK_THREADS
from ghostgames_experiments.matches.rounds import Played, Rounds
from ghostgames_experiments.matches.schedule import GAMES_PER_ROUND, Schedule
from ghostgames_experiments.matches.tally import Tally
from ghostgames_experiments.tournaments.saved_rounds import SavedRounds
from ghostgames_experiments.workers.pool import Workers

# Numbers of entrants, one for each seat.
LineUp = tuple[int, ...]
_GAMES_AS_PROOF = 1000  # in fewer, two different agents may well end alike


class Failure(TypedDict):
    agent: str
    lineup: list[str]
    error: str
    seed: int
    games: int
    command: str | None


@dataclass(frozen=True)
class Terms:
    """What the matches of all line-ups have in common."""

    game: Game
    games: int
    seed: int
    luck: bool
    record: frozenset[int] = frozenset()


class _Round(NamedTuple):
    lineup: LineUp
    number: int
    names: str

    def __str__(self) -> str:
        return f"the line-up {self.names}"


class Contest:
    def __init__(
        self,
        terms: Terms,
        entrants: Sequence[Entrant],
        lineups: Sequence[LineUp],
        prefix: str = "",
    ) -> None:
        self.terms, self.entrants, self.lineups = terms, entrants, lineups
        self.schedules = {lineup: Schedule(lineup, terms.games) for lineup in lineups}
        self.games = sum(schedule.games for schedule in self.schedules.values())
        self._prefix = prefix
        self._saved: dict[LineUp, SavedRounds] = {}
        # Each line-up's earliest, which is the same however the work is split.
        self._failures: dict[LineUp, tuple[int, Failure]] = {}

    @property
    def failures(self) -> list[Failure]:
        return [self._failures[lineup][1] for lineup in self.lineups if lineup in self._failures]

    @property
    def identities(self) -> list[str | None]:
        return [entrant.identity for entrant in self.entrants]

    def saved_in(self, folder: Path) -> dict[LineUp, SavedRounds]:
        return {
            lineup: SavedRounds(
                folder,
                self._prefix + "v".join(map(str, lineup)),
                [self.entrants[number].identity for number in lineup],
            )
            for lineup in self.lineups
        }

    def _rounds(self) -> Iterator[_Round]:
        for lineup, schedule in self.schedules.items():
            yield from (_Round(lineup, n, self.names(lineup)) for n in range(schedule.rounds))

    def is_of_others_in(self, folder: Path) -> bool:
        saved = self.saved_in(folder)
        return any(saved[lineup].is_of_others(number) for lineup, number, _ in self._rounds())

    def outdated_in(self, folder: Path, is_finished: bool, workers: Workers) -> dict[Path, str]:
        """The saved rounds that these agents cannot be shown to have played, with their names.

        An agent in doubt plays its first rounds again, and keeps them all if those end alike.
        But once the run is finished, an agent with no identity keeps none.
        """
        self._saved = saved = self.saved_in(folder)
        outdated, doubts = set[_Round](), dict[int, list[_Round]]()
        for round_ in self._rounds():
            lineup, number, _ = round_
            agents = {lineup[seat] for seat in saved[lineup].in_doubt(number)}
            is_unknown = not all(self.entrants[agent].identity for agent in agents)
            if saved[lineup].is_of_others(number) or (is_finished and is_unknown):
                outdated.add(round_)
            else:
                for agent in agents:
                    doubts.setdefault(agent, []).append(round_)
        enough = -(-_GAMES_AS_PROOF // min(self.terms.games, GAMES_PER_ROUND))
        proofs = dict.fromkeys(each for rounds in doubts.values() for each in rounds[:enough])
        for round_, played in self._played(proofs, workers) if proofs else ():
            tally = saved[round_.lineup].read(round_.number)
            if not (isinstance(played, Played) and tally and played.tally.agrees_with(tally)):
                outdated.update(*(rounds for rounds in doubts.values() if round_ in rounds))
        return {saved[lineup].path(number): names for lineup, number, names in sorted(outdated)}

    def _played(
        self, rounds: Iterable[_Round], workers: Workers
    ) -> Iterator[tuple[_Round, Played | Failure]]:
        terms = self.terms
        packed = [entrant.packed_for(workers, terms.game) for entrant in self.entrants]
        threads = 1 if workers.is_elsewhere else LUCK_THREADS
        # Solved once and kept, not by every worker or for every round.
        dice_values = analyst_for(terms.game).dice_values() if terms.luck else None
        recorded = cache(SavedRounds.recorded)

        def task_for(round_: _Round) -> Callable[[], Played | Failure]:
            entrants = [packed[number] for number in round_.lineup]
            # Records from an earlier run are made anew with their round, so that they agree.
            record = terms.record | recorded(self._saved[round_.lineup])
            return partial(
                _play_round, replace(terms, record=record), entrants, round_.number, threads
            )

        yield from workers.run(rounds, task_for)
        del dice_values

    def play(self, folder: Path, workers: Workers, advance: Callable[[int], None]) -> None:
        """Play what is not saved yet. `advance` is told of the games of each round."""
        self._saved = self.saved_in(folder)
        for (lineup, number, _), result in self._played(self._missing(advance), workers):
            if isinstance(result, Played):
                self._saved[lineup].write(number, result)
            elif not self._failed_before(lineup, number):
                self._failures[lineup] = number, result
            advance(len(self.schedules[lineup].games_in(number)))

    def _failed_before(self, lineup: LineUp, number: int) -> bool:
        return lineup in self._failures and self._failures[lineup][0] < number

    def _missing(self, advance: Callable[[int], None]) -> Iterator[_Round]:
        for lineup, schedule in self.schedules.items():
            saved, names = self._saved[lineup], self.names(lineup)
            for number in range(schedule.rounds):
                games, is_saved = schedule.games_in(number), saved.read(number) is not None
                wanted = (saved.record_path(n) for n in self.terms.record if n in games)
                if self._failed_before(lineup, number) or (
                    is_saved and all(map(Path.exists, wanted))
                ):
                    advance(len(games))
                    continue
                if not is_saved and saved.path(number).exists():
                    logging.getLogger(__name__).warning(
                        "Playing %s again: %s is damaged", names, saved.path(number)
                    )
                yield _Round(lineup, number, names)

    def names(self, lineup: LineUp) -> str:
        return ", ".join(self.entrants[number].name for number in lineup)

    def tallies(self) -> Iterator[tuple[LineUp, Tally]]:
        """Those without a failure. Rounds are added in order, so that sums round alike."""
        for lineup, schedule in self.schedules.items():
            if lineup not in self._failures:
                tally = Tally.empty(len(lineup))
                for number in range(schedule.rounds):
                    if (part := self._saved[lineup].read(number)) is None:
                        raise OSError(f"{self._saved[lineup].path(number)} has vanished; run again")
                    tally.add(part)
                yield lineup, tally


def _play_round(
    terms: Terms, entrants: Sequence[Entrant], number: int, threads: int
) -> Played | Failure:
    built, names = {}, [entrant.name for entrant in entrants]
    for entrant in dict.fromkeys(entrants):
        try:
            built[entrant] = entrant.build(terms.game)
        except GhostGamesError as error:
            return _failure(terms, entrants, number, entrant, error)
    agents = [built[entrant] for entrant in entrants]
    rounds = Rounds(terms.game, agents, terms.games, terms.seed, terms.luck, threads, names)
    try:
        # Threads may round a network's sums differently.
        with threadpool_limits(1), global_randomness(derive_seed(terms.seed, number)):
            return rounds.play(number, terms.record)
    except GhostGamesError as error:
        return _failure(terms, entrants, number, entrants[rounds.last_called], error)


def _failure(
    terms: Terms, entrants: Sequence[Entrant], number: int, culprit: Entrant, error: Exception
) -> Failure:
    games = min(terms.games, (number + 1) * GAMES_PER_ROUND)
    texts = [entrant.text or "" for entrant in dict.fromkeys(entrants)]
    simulator = simulator_of(terms.game)
    words = ["ghostgames", "match" if len(entrants) == 1 else "tournament", terms.game.id, *texts]
    options = simulator.ruleset.seats(terms.game.players) | simulator.changed_options()
    for name, value in options.items():
        words += ["-o", f"{name}={json.dumps(value)}"]
    words += ["--games", str(games), "--seed", str(terms.seed), "--no-luck"]
    return {
        "agent": culprit.name,
        "lineup": [entrant.name for entrant in entrants],
        "error": str(error),
        "seed": terms.seed,
        "games": games,
        "command": shlex.join(words) if all(texts) else None,
    }
