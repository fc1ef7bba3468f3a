"""What an illegal action leads to in an environment."""

import warnings

import numpy as np

from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.utils import checks


class IllegalActions:
    """`on_illegal` covers actions that the mask forbids; what is no action at all always raises."""

    def __init__(self, on_illegal: object) -> None:
        self.choose(on_illegal)
        self._warned = False

    def choose(self, on_illegal: object) -> None:
        self.outcome = checks.choice("on_illegal", on_illegal, ("raise", "lose"))

    def raise_or_warn(self, tables: StateBatch, row: int, action: int) -> None:
        if self.outcome == "raise":
            tables.check(np.array([row]), np.array([action]))
        # Later warnings are all alike, so that Python shows only one of them.
        cause = "another illegal action" if self._warned else tables.why_illegal(row, action)
        self._warned = True
        warnings.warn(
            f"{cause}. That seat loses the game: use the action mask, or on_illegal='raise'.",
            stacklevel=4,
        )
