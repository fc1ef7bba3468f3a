"""How an agent plays, in a few bytes: saved results hold only while this stays the same.

Its play tells of new code and new weights alike, wherever they are kept.
"""

import hashlib
import secrets
import warnings

import numpy as np

from ghostgames_env import Game
from ghostgames_env.engine import AgentRunner, GhostGamesError, Ints, StateBatch
from ghostgames_experiments.matches.entrants import Entrant, global_randomness

_TRIAL_GAMES = 24
_TRIAL_SEED = 7_919_000


class _Listening(AgentRunner):
    def __init__(self, tables: StateBatch) -> None:
        super().__init__(tables)
        self.digest = hashlib.sha256()

    def move(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        self.digest.update(actions.astype(np.uint8).tobytes())
        super().move(rows, seats, actions)


def _trial(entrant: Entrant, game: Game, games: int) -> str:
    tables = StateBatch(game, games)
    tables.restart(_TRIAL_SEED)
    runner = _Listening(tables)
    is_own = tables.rows[:, None] % game.players == np.arange(game.players)
    try:
        own, rival = runner.admit([entrant.build(game), "random"])
        with global_randomness(_TRIAL_SEED):
            runner.start(_TRIAL_SEED)
            runner.deal(tables.rows, tables.rows, np.where(is_own, own, rival))
    except GhostGamesError:
        return "fails"  # the games that count will tell how
    return runner.digest.hexdigest()[:16]


def fingerprint(entrant: Entrant, game: Game, games: int) -> str:
    """From a few games against `random`, and no more than the `games` of one line-up."""
    first, second = (_trial(entrant, game, min(games, _TRIAL_GAMES)) for _ in range(2))
    if first == second or "fails" in (first, second):
        return first
    warnings.warn(
        f"agent {entrant.name!r} played the same games differently, so its results cannot be "
        "reproduced, and saved ones are not used again; take its randomness from the seed of "
        "start(), or from np.random's functions",
        stacklevel=1,
    )
    return secrets.token_hex(8)  # nothing shows that it is still the same agent
