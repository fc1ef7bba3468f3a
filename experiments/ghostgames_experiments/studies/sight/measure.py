"""What limited sight costs in Casper, with and without memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ghostgames_env import Game, load
from ghostgames_env.games.casper.board import FULL_SIGHT
from ghostgames_env.games.casper.options import MAX_SIGHT
from ghostgames_env.play.agent_loading import AgentLike, name_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Ints, Structs
from ghostgames_experiments.studies.arena import Arena, Wiped, require_game_id
from ghostgames_experiments.studies.estimates import mean_of, win_rate

_RIVAL = "heuristic"


def study_sight(
    game: Game,
    agent: AgentLike = "tracker",
    games: int = 4000,
    seed: int = 0,
    *,
    sights: Sequence[int] = (0, 2, 4, 8),
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Measure what limited sight costs `agent` in Casper, against rivals that see everything.

    agent: a name or a class, since it is built anew for each of `sights`.
    games: how many to play under each condition.
    sights: the values of the option `sight` to try.

    Returns what `ghostgames study sight --json` prints; docs/memory.md defines each figure.
    """
    require_game_id(game, "sight", "casper-v0")
    if game.options["sight"] is not None:
        raise InputError(
            "the sight study sets `sight` itself: give the values to try as its sights"
        )
    sights = sorted(set(checks.integers("sights", sights, range(1, MAX_SIGHT + 2), 0, MAX_SIGHT)))
    limited = [load(game.id, **game.options | {"sight": sight}) for sight in sights]
    wiped = [Wiped(each, agent) for each in limited]
    arena = Arena(game, games, seed, 1 + 2 * len(sights), progress)

    in_full, rows = arena.wins(agent, _RIVAL), []
    for sight, each, without_memory in zip(sights, limited, wiped, strict=True):
        wins = {
            "agent": arena.wins(agent, _RIVAL, each, prepare=_let_rivals_see),
            "wiped": arena.wins(without_memory, _RIVAL, each, prepare=_let_rivals_see),
        }
        rows.append(
            {
                "sight": sight,
                "win_rate": {who: win_rate(won) for who, won in wins.items()},
                "cost": {who: mean_of(in_full - won) for who, won in wins.items()},
                "memory_gain": mean_of(wins["agent"] - wins["wiped"]),
            }
        )
    return arena.heading("sight") | {
        "agent": name_of(agent),
        "against": _RIVAL,
        "full_sight": win_rate(in_full),
        "by_sight": rows,
    }


def _let_rivals_see(starts: Structs, subject: Ints) -> None:
    sight = starts["sight"]
    sight[np.arange(sight.shape[1]) != subject[:, None]] = FULL_SIGHT
