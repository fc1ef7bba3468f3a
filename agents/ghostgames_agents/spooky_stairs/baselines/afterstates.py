"""What each legal action would lead to, and how good that looks under a belief."""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs import events, inference
from ghostgames_agents.spooky_stairs.beliefs.events import KINDS, SELF
from ghostgames_env import Game
from ghostgames_env.games.spooky_stairs.board import COVER, FEINT, SWAP
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints

# Steps' worth of reaching the top: enough to decide the race.
_ARRIVAL = 40
# So small a doubt must not even break a tie, or `credulous` would not be quite credulous.
_NEGLIGIBLE = 1e-4


class Afterstates:
    """One row for each legal action of each view; `rows` says which view it is."""

    def __init__(self, game: Game, observation: Floats, mask: Bools) -> None:
        self.top, self._players, self._shape = game.options["steps"] - 1, game.players, mask.shape
        self.rows, self.actions = mask.nonzero()
        self.entry = events.own_entries(observation[self.rows], self.actions)
        self.before = events.select(
            events.board_seen(observation, game.players, self.top), self.rows
        )
        self.after = events.after(self.before, self.entry)
        self.in_play = self.before.steps < self.top
        self._heights = self.after.steps + _ARRIVAL * (self.after.steps >= self.top)

    def worth(self, belief: Doubles, head_start: Doubles | int = 0) -> Doubles:
        """(views, actions) rough chances of winning, with lanes credited extra steps."""
        belief = belief[self.rows]
        swaps = self.entry.kind == SWAP
        belief[swaps] = inference.swapped(belief[swaps], events.select(self.entry, swaps))
        own = self.after.disks[:, SELF]
        strength = inference.strengths(self._heights + head_start, self.in_play)
        chances = (belief * inference.standing(strength, own, self._players)).sum(axis=1)

        # Covers change no chances at once. As greedy does, it covers the leading rival first.
        lanes, covers = self.entry.one, np.flatnonzero(self.entry.kind == COVER)
        is_own = inference.lane_probabilities(belief[covers], own[covers])[
            range(len(covers)), lanes[covers]
        ]
        chances[covers] = self.before.steps[covers, lanes[covers]] / self.top - is_own
        worth = np.full(self._shape, -np.inf)
        worth[self.rows, self.actions] = chances
        return worth

    def honest_choice(self, belief: Doubles) -> Ints:
        belief = inference.normalised(np.where(belief > _NEGLIGIBLE, belief, 0))
        return best(np.where(KINDS == FEINT, -1e9, 0) + self.worth(belief))


def best(worth: Doubles) -> Ints:
    """Rounded, so that of equal actions the lowest wins on every machine."""
    actions: Ints = worth.round(10).argmax(axis=1)
    return actions
