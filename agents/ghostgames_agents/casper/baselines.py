"""The plain baselines of Casper."""

import numpy as np

from ghostgames_agents.casper.search import HUNCH, best_spin, best_spins
from ghostgames_env import Agent
from ghostgames_env.games.casper.board import ACTIONS, DISCS, TRACK_LENGTH
from ghostgames_env.play.agent import checked_rows
from ghostgames_env.simulation.jit.compiler import inlined
from ghostgames_env.simulation.jit.structs import Int8s
from ghostgames_env.simulation.seating import CompiledPolicy
from ghostgames_env.utils.types import Bools, Floats, Ints, Structs

_NO_HUNCH = np.zeros(1, HUNCH)


class Runner(Agent):
    """Always moves its leading disc that can move, and as far as it can."""

    recall = "none"
    games = ("casper-v0",)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        progress = rows.observation[:, self.game.observation_layout["progress"]][:, :DISCS]
        kinds, discs = np.divmod(np.arange(ACTIONS), DISCS)
        # The kind only breaks ties: it never outweighs one square of progress.
        appeal = progress[:, discs] + kinds / (ACTIONS * TRACK_LENGTH)
        actions: Ints = np.where(rows.mask, appeal, -1).argmax(axis=1)
        return actions


@inlined
def _best_without_hunch(view: Floats, legal: int, _: Int8s, first: bool, blank: Structs) -> int:
    return best_spin(view, legal, _NO_HUNCH[0], blank)


class Heuristic(Agent):
    """Judges each way to play the whole spin by progress, captures and danger."""

    compiled_policy = CompiledPolicy(_best_without_hunch, remembers=False)
    recall = "none"
    games = ("casper-v0",)

    def act(self, observation: Floats, mask: Bools, slot: Ints, first: Bools) -> Ints:
        rows = checked_rows(self.game, observation, mask)
        return best_spins(self.game, *rows, _NO_HUNCH)
