"""Duplicate matches: every seating of the agents meets the same dice."""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Any, TypedDict

import numpy as np

from ghostgames_env import Game, load
from ghostgames_env.core import checks
from ghostgames_env.core.agent_loading import AgentLike, name_of
from ghostgames_env.core.arrays import Doubles, Ints
from ghostgames_env.core.dice import derive_seed
from ghostgames_env.core.errors import InputError
from ghostgames_env.core.record import MAX_PLAYERS
from ghostgames_env.core.seating import Seating
from ghostgames_env.core.tables import Tables
from ghostgames_experiments.intervals import win_rate_interval

RESULT_FORMAT = 1
MAX_GAMES = 1_000_000_000
# Games played side by side: a multiple of every block size. Agents are seeded anew each round.
GAMES_PER_ROUND = 4800


class AgentResult(TypedDict):
    name: str
    recall: str | None
    wins: int
    win_rate: float
    ci95: list[float]
    mean_return: float
    truncated: int


class MatchResult(TypedDict):
    format: int
    game: str
    options: dict[str, Any]
    seed: int
    games: int
    blocks: int
    truncated: int
    agents: list[AgentResult]


def match(
    game: Game | str,
    agents: Sequence[AgentLike],
    games: int = 1000,
    seed: int = 0,
    *,
    progress: Callable[[int, int], None] | None = None,
) -> MatchResult:
    """Play `agents`, one for each seat, and return what `ghostgames match --json` prints.

    `games` is rounded up to whole blocks. A block is every distinct seating, on the same dice.
    `progress` is called now and then with the games played and the games in all.
    """
    check_agent_count(agents)
    game = game if isinstance(game, Game) else load(game, players=len(agents))
    if game.players != len(agents):
        raise InputError(
            f"{game!r} has {game.players} players but there are {len(agents)} agents; "
            f"give one agent for each seat, or players={len(agents)}"
        )
    games = checks.whole("games", games, 1, MAX_GAMES)
    seed = checks.seed(seed)

    # No block has more seatings than the agents have orders.
    most_seatings = len(list(permutations(agents)))
    tables = Tables(game, min(games + most_seatings, GAMES_PER_ROUND))
    tables.restart(seed)
    seating = Seating(tables)
    numbers = np.array(seating.admit(agents))
    schedule = _Schedule(numbers)
    tally = _Tally(game.players, schedule.block_size)
    total = -(-games // schedule.block_size) * schedule.block_size

    for round_, start in enumerate(range(0, total, GAMES_PER_ROUND)):
        game_numbers = np.arange(start, min(start + GAMES_PER_ROUND, total))
        rows, entries = game_numbers - start, schedule.entries(game_numbers)
        seating.start(derive_seed(seed, round_))
        seating.deal(rows, game_numbers // schedule.block_size, numbers[entries])
        returns = np.take_along_axis(tables.returns()[rows], entries.argsort(axis=1), axis=1)
        tally.add(returns, int(tables.states["truncated"][rows].sum()))
        if progress:
            progress(start + len(rows), total)

    return {
        "format": RESULT_FORMAT,
        "game": game.id,
        "options": game.options,
        "seed": seed,
        "games": total,
        "blocks": tally.blocks,
        "truncated": tally.truncated,
        "agents": [
            tally.result(entry, name_of(agent), seating.recall_of(numbers[entry]))
            for entry, agent in enumerate(agents)
        ],
    }


def check_agent_count(agents: object) -> None:
    if not isinstance(agents, list | tuple) or not 2 <= len(agents) <= MAX_PLAYERS:
        raise checks.refuse("agents", f"2 to {MAX_PLAYERS} agents, one for each seat", agents)


class _Schedule:
    """Which entry of the agent list sits where, in each game."""

    def __init__(self, numbers: Ints) -> None:
        players = len(numbers)
        self._numbers = numbers
        # Entries of one agent are interchangeable, so only their first order counts as a seating.
        distinct: dict[tuple[int, ...], tuple[int, ...]] = {}
        for order in permutations(range(players)):
            distinct.setdefault(tuple(numbers[list(order)]), order)
        self._seatings = np.array(list(distinct.values()))
        self.block_size = max(len(distinct), players)

    def entries(self, game_numbers: Ints) -> Ints:
        """(games, players). An agent's entries take its seats in turn, so none is favoured."""
        turns, seatings = np.divmod(game_numbers, len(self._seatings))
        stand_ins = np.empty((len(game_numbers), len(self._numbers)), np.int64)
        for number in set(self._numbers.tolist()):
            twins = np.flatnonzero(self._numbers == number)
            stand_ins[:, twins] = twins[(np.arange(len(twins)) + turns[:, None]) % len(twins)]
        return np.take_along_axis(stand_ins, self._seatings[seatings], axis=1)


class _Tally:
    """Running sums by entry, so that memory does not grow with the number of games."""

    def __init__(self, players: int, block_size: int) -> None:
        self.blocks = self.truncated = 0
        self._block_size = block_size
        self._wins = np.zeros(players, np.int64)
        self._squared_wins = np.zeros(players, np.int64)
        self._returns = np.zeros(players)

    def add(self, returns: Doubles, truncated: int) -> None:
        """`returns`: (games, entries), in whole blocks. Only a first place pays 1."""
        wins = (returns == 1).reshape(-1, self._block_size, returns.shape[1]).sum(axis=1)
        self.blocks += len(wins)
        self.truncated += truncated
        self._wins += wins.sum(axis=0)
        self._squared_wins += (wins**2).sum(axis=0)
        self._returns += returns.sum(axis=0)

    def result(self, entry: int, name: str, recall: str | None) -> AgentResult:
        blocks, games = self.blocks, self.blocks * self._block_size
        wins = int(self._wins[entry])
        spread = blocks * int(self._squared_wins[entry]) - wins**2
        variance = spread and spread / (blocks * (blocks - 1) * self._block_size**2)
        return {
            "name": name,
            "recall": recall,
            "wins": wins,
            "win_rate": wins / games,
            "ci95": list(win_rate_interval(blocks, wins / games, variance)),
            "mean_return": float(self._returns[entry]) / games,
            "truncated": self.truncated,
        }
