"""A shell game observation in words."""

import numpy as np

from ghostgames_agents.text.narrator import Narrator, Turn, register_narrator
from ghostgames_env.games.shell_game.rules import LANES, WAIT
from ghostgames_env.games.shell_game.text import LETTERS
from ghostgames_env.utils.types import Bools, Floats


class ShellNarrator(Narrator):
    def legend(self) -> str:
        return "You are asked only once, at the end."

    def board(self, observation: Floats) -> list[str]:
        asked = self._marked(observation, "asked")
        return [f"In which lane is figure {LETTERS[figure]}?" for figure in asked]

    def moves(self, observation: Floats, mask: Bools) -> dict[int, str]:
        actions = np.flatnonzero(mask).tolist()
        return {n: "wait" if n == WAIT else f"point at lane {n}" for n in actions}

    def events(self, last: Turn | None, observation: Floats) -> list[str]:
        if swapped := self._marked(observation, "swapped"):
            return ["The ghosts in lanes {} and {} were swapped.".format(*swapped)]
        places = (divmod(index, LANES) for index in self._marked(observation, "line_up"))
        return [f"Figure {LETTERS[figure]} started in lane {lane}." for figure, lane in places]

    def _marked(self, observation: Floats, block: str) -> list[int]:
        return list(np.flatnonzero(observation[self.game.observation_layout[block]]).tolist())


register_narrator("shell_game-v0", ShellNarrator)
