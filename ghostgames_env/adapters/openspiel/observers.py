"""OpenSpiel's two views of a state: what a seat sees now, and all that it has seen."""

from typing import Any

import numpy as np

from ghostgames_env.adapters.openspiel.state import SpielState
from ghostgames_env.simulation.information_sets import InformationSets
from ghostgames_env.simulation.layout import Layout
from ghostgames_env.utils.types import Floats


def _blocks(tensor: Floats, layout: Layout) -> dict[str, Floats]:
    return {name: tensor[part].reshape(layout.shapes[name]) for name, part in layout.slices.items()}


class PresentView:
    def __init__(self, layout: Layout) -> None:
        self.tensor = np.zeros(layout.size, np.float32)
        self.dict = _blocks(self.tensor, layout)

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor[:] = state._state.observation(player)

    def string_from(self, state: SpielState, player: int) -> str:
        return state._state.to_text(player)


class PerfectRecall:
    """Its tensor is the observation, and then all that the seat knows."""

    def __init__(self, present: Layout, sets: InformationSets[Any] | None) -> None:
        self.tensor: Floats | None = None
        self.dict: dict[str, Floats] = {}
        if sets is not None:
            self.tensor = np.zeros(present.size + sets.layout.size, np.float32)
            self._present, self._past = np.split(self.tensor, [present.size])
            self.dict = {"observation": self._present, **_blocks(self._past, sets.layout)}

    def set_from(self, state: SpielState, player: int) -> None:
        sets = state.get_game()._require_sets(
            "it has no information-state tensor; use its information-state string, "
            "or its observation tensor"
        )
        self._present[:] = state._state.observation(player)
        self._past[:] = 0
        sets.write(state._knowledge(sets, player), self._past)

    def string_from(self, state: SpielState, player: int) -> str:
        return state._information_state(player)
