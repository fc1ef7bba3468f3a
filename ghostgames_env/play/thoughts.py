"""What an agent offers of its own probabilities and beliefs, for the games that are recorded."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ghostgames_env.api.game import Game
from ghostgames_env.api.game_record import rounded_probabilities
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import ActionLog
from ghostgames_env.utils.types import Ints


class Thinking:
    """Built just before an agent's `act` on the arguments in `turn`, and logged just after it."""

    def __init__(
        self,
        handle: AgentHandle,
        game: Game,
        logs: Mapping[int, ActionLog],
        rows: Ints,
        turn: Sequence[Any],
    ) -> None:
        is_logged = np.isin(rows, list(logs))
        self._handle, self._logs = handle, [logs[row] for row in rows[is_logged].tolist()]
        self._observation, self._mask, self._slots, first = (each[is_logged] for each in turn)
        self._label_shape = simulator_of(game).ruleset.label_shape
        asked = self._observation.copy(), self._mask.copy(), self._slots, first
        self._probabilities = self._ask("probabilities", (game.num_actions,), *asked)

    def _ask(self, method: str, shape: Sequence[int] | None, *arguments: object) -> list[Any]:
        if not (self._logs and shape and hasattr(self._handle.agent, method)):
            return []
        name = f"{method}() of agent {self._handle.name!r}"
        answer = self._handle.call(method, *arguments)
        return rounded_probabilities(name, answer, (len(self._logs), *shape))

    def log(self) -> None:
        beliefs = self._ask("believes", self._label_shape, self._observation, self._slots)
        legal = (
            np.compress(*row).tolist() for row in zip(self._mask, self._probabilities, strict=False)
        )
        for key, by_row in (("probabilities", legal), ("belief", beliefs)):
            for log, values in zip(self._logs, by_row, strict=False):
                log.thoughts.setdefault(len(log.actions), {})[key] = values
