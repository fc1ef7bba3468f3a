"""A tournament: every line-up of some agents plays a match, all on the same dice."""

import os
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations
from math import comb
from pathlib import Path
from typing import Any, TypeAlias

from ghostgames_agents.appraisal import require_appraisable
from ghostgames_env import Game, load
from ghostgames_env.core import checks
from ghostgames_env.core.agent_loading import AgentLike, name_of
from ghostgames_env.core.errors import InputError
from ghostgames_experiments.duplicate.luck import measures_luck
from ghostgames_experiments.duplicate.rounds import checked_record, require_folder
from ghostgames_experiments.entrants import Entrant
from ghostgames_experiments.tournaments.files import save_results
from ghostgames_experiments.tournaments.folder import Plan, folder_for
from ghostgames_experiments.tournaments.playing import Contest, LineUp, Progress, Terms, counting
from ghostgames_experiments.tournaments.standings import Standings
from ghostgames_experiments.workers import check_workers, workers_for

RESULT_FORMAT = 1
MAX_AGENTS = 100
MAX_LINEUPS = 20_000
MAX_GAMES = 1_000_000_000

Agents: TypeAlias = Sequence[AgentLike] | Mapping[str, AgentLike]


def tournament(
    game: Game | str,
    agents: Agents,
    games: int = 1000,
    seed: int = 0,
    *,
    luck: bool | None = None,
    record: Sequence[int] = (),
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Play every line-up of `agents`, and return what `ghostgames tournament --json` prints.

    game: a `Game`, or a name for its two-player game.
    agents: a list, or a dict from the names to show.
    games: for each line-up, rounded up to whole blocks.
    luck: as for `match`.
    record: the numbers of games, from 0, to save from each line-up.
    out: a folder for the reports, and for going on after a stop.
    jobs, ray: how many local processes to use, or the address of a Ray cluster.

    An agent that fails during play raises nothing: see the result's "failures".
    """
    return Tournament(game, agents, games, seed, luck, record).play(out, jobs, ray, progress)


class Tournament:
    def __init__(
        self,
        game: Game | str,
        agents: Agents,
        games: int = 1000,
        seed: int = 0,
        luck: object = None,
        record: object = (),
    ) -> None:
        game = game if isinstance(game, Game) else load(game, players=2)
        self._agents = _named(agents)
        self._lineups = _lineups(len(self._agents), game.players)
        games = checks.whole("games", games, 1, MAX_GAMES)
        in_all = games * len(self._lineups)
        if in_all > MAX_GAMES:
            raise InputError(
                f"{len(self._lineups):,} line-ups of {games:,} games make {in_all:,}; "
                f"the limit is {MAX_GAMES:,}"
            )
        luck, chosen = measures_luck(game, in_all, luck), checked_record(record, games)
        self._terms = Terms(game, games, checks.seed(seed), luck, chosen)
        if self._terms.luck:
            require_appraisable(game)
        self.plan: Plan = {
            "kind": "tournament",
            "game": game.id,
            "options": game.options,
            "seed": self._terms.seed,
            "games": games,
            "luck": self._terms.luck,
            "agents": list(self._agents),
        }

    def play(
        self,
        out: str | os.PathLike[str] | None,
        jobs: int,
        ray: str | None,
        progress: Progress | None,
    ) -> dict[str, Any]:
        check_workers(jobs, ray)
        require_folder(self._terms.record, out)
        game = self._terms.game
        entrants = [Entrant.of(name, agent, game) for name, agent in self._agents.items()]
        _require_separate(entrants, game)
        with (
            workers_for(jobs, ray) as workers,
            folder_for(self.plan, None if out is None else Path(out)) as folder,
        ):
            contest = Contest(self._terms, entrants, self._lineups, folder)
            contest.play(workers, counting(contest.games, progress))
            result = _result(contest)
            if out is not None:
                save_results(result, folder)
        return result


def _named(agents: Agents) -> dict[str, AgentLike]:
    if not isinstance(agents, list | tuple | Mapping) or not 2 <= len(agents) <= MAX_AGENTS:
        raise checks.refuse("agents", f"a list or dict of 2 to {MAX_AGENTS} agents", agents)
    named: dict[str, AgentLike] = {}
    pairs = agents.items() if isinstance(agents, Mapping) else ((name_of(a), a) for a in agents)
    for name, agent in pairs:
        shown, copies = checks.label("an agent's name", name), 1
        while shown in named:
            copies += 1
            shown = f"{name} #{copies}"
        named[shown] = agent
    return named


def _require_separate(entrants: Sequence[Entrant], game: Game) -> None:
    built = [entrant.build(game) for entrant in entrants]
    for number, agent in enumerate(built):
        if any(agent is earlier for earlier in built[:number]):
            name = entrants[number].name
            raise InputError(f"agent {name!r} is the very object of another; give each its own")


def _lineups(agents: int, players: int) -> list[LineUp]:
    """Each agent against a table of each other one, then every table of different agents."""
    count = comb(agents, players) + agents * (agents - 1) * (players > 2)
    if count > MAX_LINEUPS:
        raise InputError(
            f"{agents} agents make {count:,} line-ups of {players}; the limit is {MAX_LINEUPS:,}"
        )
    alone = [(one, *[rival] * (players - 1)) for one, rival in permutations(range(agents), 2)]
    return [*alone * (players > 2), *combinations(range(agents), players)]


def _result(contest: Contest) -> dict[str, Any]:
    terms, names, failures = contest.terms, [e.name for e in contest.entrants], contest.failures
    failed = {failure["agent"] for failure in failures}
    # Agents are ranked only by the line-ups that all of them could complete alike.
    ranked = [name for name in names if name not in failed]
    standings = Standings(ranked, terms.game.players, terms.luck)
    lineups, payoff = [], [[None] * len(names) for _ in names]
    for lineup, tally in contest.tallies():
        schedule = contest.schedules[lineup]
        results: list[Any] = [
            tally.result(entry, schedule.block_size, terms.luck) for entry in range(len(lineup))
        ]
        seated = [names[agent] for agent in lineup]
        lineups.append(
            {
                "games": schedule.games,
                "blocks": schedule.games // schedule.block_size,
                "truncated": int(tally.truncated),
                "agents": [
                    {"name": n, **result} for n, result in zip(seated, results, strict=True)
                ],
            }
        )
        if len(set(lineup)) == 2:
            payoff[lineup[0]][lineup[1]] = results[0]
        if len(lineup) == 2:
            payoff[lineup[1]][lineup[0]] = results[1]
        if failed.isdisjoint(seated):
            standings.add(tuple(map(ranked.index, seated)), tally, schedule.games)
    return {
        "format": RESULT_FORMAT,
        "game": terms.game.id,
        "options": terms.game.options,
        "seed": terms.seed,
        "luck": terms.luck,
        "games": sum(lineup["games"] for lineup in lineups),
        "truncated": sum(lineup["truncated"] for lineup in lineups),
        "agents": [
            {"name": entrant.name, "agent": entrant.text, "recall": entrant.recall}
            for entrant in contest.entrants
        ],
        "standings": standings.table(),
        "seats": standings.seats(),
        "cycle": standings.cycle(),
        "payoff": payoff,
        "lineups": lineups,
        "failures": failures,
    }
