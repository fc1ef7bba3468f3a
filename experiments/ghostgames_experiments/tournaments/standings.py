"""Each agent's results over all its line-ups, its rating, and who beats whom."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import permutations
from typing import Any

import numpy as np

from ghostgames_env.utils.types import Doubles
from ghostgames_experiments.matches.intervals import unseen_share
from ghostgames_experiments.matches.tally import Tally
from ghostgames_experiments.reporting.estimate import Estimate, estimate
from ghostgames_experiments.tournaments.playing import LineUp
from ghostgames_experiments.tournaments.pooling import Pooled

_ELO_PER_LOGIT = 400 / np.log(10)
# Each agent is given this many wins over each other, so that no rating is infinite.
_PRIOR_WINS = 0.5


class Standings:
    def __init__(self, names: list[str], players: int, luck: bool) -> None:
        self._names, self._players, self._luck = names, players, luck
        self._games = np.zeros(len(names), np.int64)  # a game counts once for each seat taken
        self._by_seat = [Pooled(players) for _ in names]
        self._corrected = [Pooled() for _ in names]
        self._all_by_seat = Pooled(players)
        # [winner, loser]: a win counts once against each other seat.
        self._beaten = Pooled(len(names), len(names))
        self._plainly_beaten = np.zeros((len(names), len(names)))
        self._meetings = np.zeros((len(names), len(names)), np.int64)
        self._invalid_replies = Counter[int]()

    def add(self, lineup: LineUp, tally: Tally, games: int) -> None:
        corrected = tally.corrected_wins()
        self._all_by_seat.add((), tally.wins.sum(axis=1), tally.blocks, games)
        self._invalid_replies.update({lineup[e]: n for e, n in tally.invalid_replies.items()})
        for entry, agent in enumerate(lineup):
            self._games[agent] += games
            self._by_seat[agent].add((), tally.wins[:, entry], tally.blocks, games)
            self._corrected[agent].add((), corrected[:, entry], tally.blocks, games)
            for rival in lineup:
                if rival != agent:
                    self._beaten.add((agent, rival), corrected[:, entry], tally.blocks, games)
                    self._plainly_beaten[agent, rival] += tally.wins[:, entry].sum()
                    self._meetings[agent, rival] += games

    def _seat_rates(self, wins: Pooled, games: int) -> list[Estimate]:
        return [
            wins.rate(lambda totals, seat=seat: totals[seat] / games)  # type: ignore[misc]
            for seat in range(self._players)
        ]

    def seats(self) -> list[Estimate]:
        games = int(self._games.sum()) // self._players
        return self._seat_rates(self._all_by_seat, games) if games else []

    def table(self) -> list[dict[str, Any]]:
        """Best first."""
        if not self._games.any():
            return []
        ratings = _ratings(self._beaten.totals)
        # If some agents never beat the rest, the prior alone decides how far apart they are.
        beats = self._plainly_beaten + np.eye(len(ratings)) > 0
        is_connected = np.linalg.matrix_power(beats, len(beats)).all()
        margins = self._beaten.margins(_ratings) if is_connected else None
        return [
            self._standing(agent, ratings[agent], None if margins is None else margins[agent])
            for agent in np.argsort(-ratings, kind="stable")
        ]

    def _rating_interval(self, agent: int, rating: float, margin: float) -> list[float]:
        """Like a win rate's, it allows for unseen blocks that this agent would all win or lose."""
        beaten, unseen = self._beaten.totals, unseen_share(self._beaten.blocks)
        lead = np.zeros_like(beaten)
        lead[agent], lead[:, agent] = beaten[:, agent], -beaten[:, agent]
        lag = np.zeros_like(beaten)
        lag[agent], lag[:, agent] = -beaten[agent], beaten[agent]
        low, high = (_ratings(beaten + unseen * shift)[agent] for shift in (lag, lead))
        return [_rounded(min(low, rating - margin)), _rounded(max(high, rating + margin))]

    def _standing(self, agent: int, rating: float, margin: float | None) -> dict[str, Any]:
        games = int(self._games[agent])

        def per_game(wins: Doubles) -> float:
            return float(wins.sum() / games)

        standing = {
            "name": self._names[agent],
            "games": games,
            "rating": _rounded(rating),
            "rating_ci95": None if margin is None else self._rating_interval(agent, rating, margin),
            **self._by_seat[agent].rate(per_game),
            "corrected": self._corrected[agent].rate(per_game) if self._luck else None,
            "seats": self._seat_rates(self._by_seat[agent], games // self._players),
        }
        if agent in self._invalid_replies:
            standing["invalid_replies"] = self._invalid_replies[agent]
        return standing

    def lead(self, agent: str, rival: str) -> Estimate:
        """How much more often `agent` wins than `rival`, seat for seat, in the games of both."""
        one, other = self._names.index(agent), self._names.index(rival)
        meetings, pair = self._meetings[one, other], self._beaten.part(([one, other], [other, one]))
        # From -1 to 1, and so a share once it is moved and halved.
        share = pair.rate(lambda wins: (1 + (wins[0] - wins[1]) / meetings) / 2)
        value, *ends = (round(2 * each - 1, 12) for each in (share["win_rate"], *share["ci95"]))
        return estimate(value, ends)

    def cycle(self) -> list[str] | None:
        """Agents of whom each beats the next, and the last the first, all beyond doubt."""
        order = TopologicalSorter[int]()
        for winner, loser in permutations(range(len(self._names)), 2):
            if self._beats(winner, loser):
                order.add(loser, winner)
        try:
            order.prepare()
        except CycleError as error:
            return [self._names[agent] for agent in error.args[1][:-1]]
        return None

    def _beats(self, winner: int, loser: int) -> bool:
        pair = self._beaten.part(([winner, loser], [loser, winner]))
        if pair.totals[0] <= max(pair.totals[1], 0):
            return False
        share = pair.rate(lambda wins: wins[0] / (wins.sum() + _PRIOR_WINS))
        return bool(share["ci95"][0] > 0.5)


def _ratings(beaten: Doubles) -> Doubles:
    """Bradley and Terry's strengths, on Elo's scale, with a mean of 0."""
    import choix  # which takes a second

    counts = beaten.clip(0) + _PRIOR_WINS * (1 - np.eye(len(beaten)))
    ratings: Doubles = _ELO_PER_LOGIT * choix.ilsr_pairwise_dense(counts, max_iter=10_000)
    return ratings


def _rounded(rating: float) -> float:
    """The last digits depend on the linear algebra library."""
    return round(float(rating), 3) + 0.0
