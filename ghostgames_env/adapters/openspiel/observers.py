"""OpenSpiel's two views of a state: what a seat sees now, and all that it has seen."""

import numpy as np

from ghostgames_env.adapters.openspiel.state import SpielState
from ghostgames_env.simulation.layout import Layout
from ghostgames_env.utils.types import Floats


class PresentView:
    def __init__(self, layout: Layout) -> None:
        self.tensor = np.zeros(layout.size, np.float32)
        self.dict = {
            name: self.tensor[block].reshape(layout.shapes[name])
            for name, block in layout.slices.items()
        }

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor[:] = state._state.observation(player)

    def string_from(self, state: SpielState, player: int) -> str:
        return state._state.to_text(player)


class PerfectRecall:
    """It has no tensor, which would need room for `max_turns` turns."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: dict[str, Floats] = {}

    def set_from(self, state: SpielState, player: int) -> None:
        """OpenSpiel calls this even where there is no tensor."""

    def string_from(self, state: SpielState, player: int) -> str:
        return state._information_state(player)
