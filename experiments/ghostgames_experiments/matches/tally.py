"""Sums over a match's blocks, whose size does not grow with the number of games."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Doubles, Ints
from ghostgames_experiments.matches.intervals import as_share, win_rate_interval

# Block b counts towards group b % GROUPS. Matches with one seed share dice only within a group,
# so groups are the independent units of any figure that spans several matches.
GROUPS = 100
_HALVES = np.arange(GROUPS) % 2
# A variance below this is rounding.
_NO_VARIANCE = 1e-12
_SUMS = ("blocks", "truncated", "wins", "luck", "returns", "products")


@dataclass(eq=False)
class Tally:
    blocks: Ints  # (groups,)
    truncated: Ints  # ()
    wins: Ints  # (groups, entries, seats)
    luck: Doubles  # (groups, entries)
    returns: Doubles  # (entries,)
    products: Doubles  # (halves, entries, 3): a block's wins², wins times luck, and luck²
    # By entry, for agents that count them. Each entry of one agent has its whole count.
    invalid_replies: dict[int, int] = field(default_factory=dict)

    @classmethod
    def empty(cls, players: int) -> "Tally":
        counts = (np.zeros(shape, np.int64) for shape in (GROUPS, (), (GROUPS, players, players)))
        sums = (np.zeros(shape) for shape in ((GROUPS, players), players, (2, players, 3)))
        return cls(*counts, *sums)  # type: ignore[arg-type]

    @classmethod
    def of_games(
        cls, blocks: Ints, entries: Ints, returns: Doubles, luck: Doubles, truncated: int
    ) -> "Tally":
        """From whole blocks: each game's block, and (games, seats) arrays. A win pays 1."""
        players, numbers = entries.shape[1], np.unique(blocks)
        tally, seats, groups = cls.empty(players), entries.argsort(axis=1), numbers % GROUPS
        returns_, luck_ = (np.take_along_axis(each, seats, axis=1) for each in (returns, luck))
        won, lucky = (
            each.reshape(len(numbers), -1, players).sum(axis=1) for each in (returns_ == 1, luck_)
        )
        np.add.at(tally.blocks, groups, 1)
        np.add.at(tally.wins, (blocks[:, None] % GROUPS, entries, np.arange(players)), returns == 1)
        np.add.at(tally.luck, groups, lucky)
        np.add.at(tally.products, _HALVES[groups], np.dstack([won**2, won * lucky, lucky**2]))
        tally.truncated += truncated
        tally.returns += returns_.sum(axis=0)
        return tally

    def add(self, other: "Tally") -> None:
        for name in _SUMS:
            getattr(self, name)[...] += getattr(other, name)
        for entry, count in other.invalid_replies.items():
            self.invalid_replies[entry] = self.invalid_replies.get(entry, 0) + count

    def agrees_with(self, other: "Tally") -> bool:
        """Another machine may round the sums of luck differently."""
        return all(np.allclose(getattr(self, n), getattr(other, n), 0, 1e-6) for n in _SUMS)

    def to_data(self) -> dict[str, Any]:
        sums = {name: getattr(self, name).tolist() for name in _SUMS}
        return sums | {"invalid_replies": list(self.invalid_replies.items())}

    @classmethod
    def from_data(cls, data: Mapping[str, Any], players: int) -> "Tally":
        tally = cls.empty(players)
        checks.mapping("a tally", data, _SUMS, ["invalid_replies"])
        tally.invalid_replies = dict(data.get("invalid_replies", ()))
        for name in _SUMS:
            sums = getattr(tally, name)
            sums[...] = checks.array(name, data[name], sums.shape, "i" + sums.dtype.kind, "numbers")
        return tally

    def _luck_weights(self) -> Doubles:
        """How much of its luck each half of the blocks gives up: the slope in the other half.

        A slope from the same blocks would bias the result, and a fixed one would add noise where
        the agents play unlike the analyst. All entries share it, so their rates still sum to 1.
        """
        slopes = np.zeros(2)
        for half in range(2):
            own = half == _HALVES
            blocks = max(self.blocks[own].sum(), 1)
            wins, luck = self.wins[own].sum(axis=(0, 2)), self.luck[own].sum(axis=0)
            covariance = (self.products[half, :, 1] - wins * luck / blocks).sum()
            variance = (self.products[half, :, 2] - luck**2 / blocks).sum()
            slopes[half] = covariance / variance if variance > _NO_VARIANCE else 0
        weights: Doubles = slopes[::-1].clip(0, 1)
        return weights

    def corrected_wins(self) -> Doubles:
        """(groups, entries). Without measured luck, these are the plain wins."""
        wins: Doubles = self.wins.sum(axis=2) - self._luck_weights()[_HALVES, None] * self.luck
        return wins

    def result(self, entry: int, block_size: int, luck: bool) -> dict[str, Any]:
        blocks, wins = int(self.blocks.sum()), int(self.wins[:, entry].sum())
        games = blocks * block_size

        def variance_of(total: float, squares: float) -> float:
            spread = max(blocks * squares - total**2, 0)
            return spread / (blocks * (blocks - 1) * block_size**2) if blocks > 1 else 0

        variance = variance_of(wins, int(self.products[:, entry, 0].sum()))
        corrected = None
        if luck:
            weights, total = self._luck_weights(), float(self.corrected_wins()[:, entry].sum())
            terms = np.column_stack([np.ones(2), -2 * weights, weights**2])
            left = variance_of(total, float((terms * self.products[:, entry]).sum()))
            corrected = {
                "win_rate": as_share(total / games),
                "ci95": list(win_rate_interval(blocks, total / games, left)),
                "variance_ratio": variance / left if min(variance, left) > _NO_VARIANCE else None,
            }
        result = {
            "wins": wins,
            "win_rate": wins / games,
            "ci95": list(win_rate_interval(blocks, wins / games, variance)),
            "corrected": corrected,
            "mean_return": float(self.returns[entry]) / games,
            "truncated": int(self.truncated),
        }
        if entry in self.invalid_replies:
            result["invalid_replies"] = self.invalid_replies[entry]
        return result
