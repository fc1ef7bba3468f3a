"""Which entry of a list of agents sits where, in each game of a match."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from ghostgames_env.utils.types import Ints

# Games played side by side: a multiple of every block size. Agents are seeded anew each round.
GAMES_PER_ROUND = 4800


class Schedule:
    def __init__(self, agents: Sequence[int], games: int) -> None:
        """`agents`: a number for each entry, the same for entries of one agent."""
        players = len(agents)
        self._agents = np.array(agents)
        # Entries of one agent are interchangeable, so only their first order counts as a seating.
        distinct: dict[tuple[int, ...], tuple[int, ...]] = {}
        for order in permutations(range(players)):
            distinct.setdefault(tuple(agents[entry] for entry in order), order)
        self._seatings = np.array(list(distinct.values()))
        self.block_size = max(len(distinct), players)
        self.games = -(-games // self.block_size) * self.block_size
        self.rounds = -(-self.games // GAMES_PER_ROUND)

    def games_in(self, round_: int) -> range:
        start = round_ * GAMES_PER_ROUND
        return range(start, min(start + GAMES_PER_ROUND, self.games))

    def entries(self, game_numbers: Ints) -> Ints:
        """(games, players). An agent's entries take its seats in turn, so none is favoured."""
        turns, seatings = np.divmod(game_numbers, len(self._seatings))
        stand_ins = np.empty((len(game_numbers), len(self._agents)), np.int64)
        for agent in set(self._agents.tolist()):
            twins = np.flatnonzero(self._agents == agent)
            stand_ins[:, twins] = twins[(np.arange(len(twins)) + turns[:, None]) % len(twins)]
        return np.take_along_axis(stand_ins, self._seatings[seatings], axis=1)
