"""A match: one agent for each seat, in duplicate blocks."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ghostgames_env import Game
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.simulation.ruleset import Ruleset, find_ruleset
from ghostgames_env.simulation.state_struct import MAX_PLAYERS
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import claimed, stamp, user_path
from ghostgames_env.utils.progress import Progress
from ghostgames_experiments.matches.luck import measures_luck
from ghostgames_experiments.matches.rounds import Rounds, checked_record, require_folder
from ghostgames_experiments.matches.tally import Tally

RESULT_FORMAT = 1
MAX_GAMES = 1_000_000_000
LUCK_THREADS = min(os.cpu_count() or 1, 4)


def match(
    game: Game | str,
    agents: Sequence[AgentLike],
    games: int = 1000,
    seed: int = 0,
    *,
    luck: bool | None = None,
    record: Sequence[int] = (),
    out: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Play `agents`, one for each seat, and return what `ghostgames match --json` prints.

    `games` is rounded up to whole blocks. A block is every distinct seating, on the same dice.
    `luck`: whether to add win rates corrected for the dice; by default, wherever that is quick.
    `record`: the numbers of games, from 0, to save as game-N.json in the new or empty folder `out`.
    `progress` is called now and then with the games played and the games in all.
    """
    game = game_for(game, agents)
    games = checks.integer("games", games, 1, MAX_GAMES)
    seed = checks.seed(seed)
    luck = measures_luck(game, games, luck)

    rounds, tally = Rounds(game, agents, games, seed, luck, LUCK_THREADS), Tally.empty(game.players)
    schedule = rounds.schedule
    chosen = checked_record(record, schedule.games)
    require_folder(chosen, out)
    if out is not None and not chosen:
        raise InputError("`out` is for the games of `record`; name some, or leave it out")
    folder = Path() if out is None else user_path(out)
    with claimed(folder) if chosen else nullcontext():
        for round_ in range(schedule.rounds):
            played = rounds.play(round_, chosen)
            tally.add(played.tally)
            for number, game_record in played.records.items():
                game_record.save(folder / f"game-{number}.json")
            if progress:
                progress(schedule.games_in(round_).stop, schedule.games)
    return {
        **stamp(RESULT_FORMAT, "match"),
        "game": game.id,
        "options": game.options,
        "seed": seed,
        "games": schedule.games,
        "blocks": schedule.games // schedule.block_size,
        "truncated": int(tally.truncated),
        "agents": [
            {
                "name": m.name,
                "recall": m.recall,
                **m.marks,
                **tally.result(entry, schedule.block_size, luck),
            }
            for entry, m in enumerate(rounds.handles)
        ],
    }


def game_for(game: Game | str, agents: Sequence[AgentLike]) -> Game:
    """With one seat for each agent."""
    ruleset = find_ruleset(game.id if isinstance(game, Game) else game)
    seats = seats_for(ruleset, agents)
    game = game if isinstance(game, Game) else Game(ruleset, seats)
    if game.players != len(agents):
        raise InputError(
            f"{game!r} has {game.players} players but there are {len(agents)} agents; "
            f"give one agent for each seat, or players={len(agents)}"
        )
    return game


def seats_for(ruleset: Ruleset[Any], agents: object) -> dict[str, int]:
    """The options that give each of these agents a seat."""
    if ruleset.is_solo:
        counts, allowed = range(1, 2), f"a list of one agent, since {ruleset.id} is for one player"
    else:
        counts, allowed = range(2, MAX_PLAYERS + 1), f"2 to {MAX_PLAYERS} agents, one for each seat"
    if not isinstance(agents, list | tuple) or len(agents) not in counts:
        raise checks.refuse("agents", allowed, agents)
    return ruleset.seats(len(agents))
