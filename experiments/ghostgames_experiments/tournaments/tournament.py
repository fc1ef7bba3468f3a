"""A tournament: every line-up of some agents plays a match, all on the same dice."""

import os
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations
from math import comb
from typing import Any, TypeAlias

from ghostgames_agents.analysis import analyst_for
from ghostgames_env import Game, load
from ghostgames_env.play.agent_loading import AgentLike, name_of
from ghostgames_env.simulation.ruleset import find_ruleset
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.matches.entrants import Entrant
from ghostgames_experiments.matches.luck import measures_luck
from ghostgames_experiments.matches.match import MAX_GAMES
from ghostgames_experiments.matches.rounds import checked_record, require_folder
from ghostgames_experiments.tournaments.competition import Competition
from ghostgames_experiments.tournaments.playing import Contest, LineUp, Terms
from ghostgames_experiments.tournaments.result import result_of

MAX_AGENTS = 100
MAX_LINEUPS = 20_000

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
    competition = Tournament(game, agents, games, seed, luck, record)
    require_folder(competition.contests[0].terms.record, out)
    return competition.play(out, jobs, ray, progress)


class Tournament(Competition):
    def __init__(
        self,
        game: Game | str,
        agents: Agents,
        games: int = 1000,
        seed: int = 0,
        luck: object = None,
        record: object = (),
    ) -> None:
        ruleset = find_ruleset(game.id if isinstance(game, Game) else game)
        ruleset.require_rivals("tournaments; use match or benchmark")
        game = game if isinstance(game, Game) else load(game, players=2)
        named = _named(agents)
        lineups = _lineups(len(named), game.players)
        games = checks.integer("games", games, 1, MAX_GAMES)
        in_all = games * len(lineups)
        if in_all > MAX_GAMES:
            raise InputError(
                f"{len(lineups):,} line-ups of {games:,} games make {in_all:,}; "
                f"the limit is {MAX_GAMES:,}"
            )
        luck, chosen = measures_luck(game, in_all, luck), checked_record(record, games)
        terms = Terms(game, games, checks.seed(seed), luck, chosen)
        if luck:
            analyst_for(game).require_luck()
        entrants = [Entrant.of(name, agent, game) for name, agent in named.items()]
        _require_separate(entrants, game)
        self.contests = [Contest(terms, entrants, lineups)]
        self.plan = {
            "kind": "tournament",
            "game": game.id,
            "options": game.options,
            "seed": terms.seed,
            "games": games,
            "luck": luck,
            "agents": list(named),
        }

    def _result(self) -> dict[str, Any]:
        return result_of(*self.contests)


def _named(agents: Agents) -> dict[str, AgentLike]:
    if not isinstance(agents, list | tuple | Mapping):
        raise checks.refuse("agents", f"a list or dict of 2 to {MAX_AGENTS} agents", agents)
    if not 2 <= len(agents) <= MAX_AGENTS:
        raise InputError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {len(agents):,}")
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
