"""From a table's log, which has only the actions, to a record with the dice too."""

from collections.abc import Sequence

import numpy as np

from ghostgames_env.api.game import Game, load
from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.api.state import State
from ghostgames_env.simulation.options import RECALLS
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import ActionLog, SteppedBatch
from ghostgames_env.utils.types import Ints


class _HistoryBatch(SteppedBatch):
    def __init__(self, game: Game) -> None:
        super().__init__(game, 1)
        self.history: list[int] = []

    def act(self, rows: Ints, actions: Ints) -> None:
        self.history += actions.tolist()
        super().act(rows, actions)

    def roll(self, rows: Ints) -> Ints:
        outcomes = super().roll(rows)
        self.history += outcomes.tolist()
        return outcomes


def record_of(game: Game, log: ActionLog, agents: Sequence[str] | None) -> GameRecord:
    table = _HistoryBatch(game)
    table.restart(log.seed)
    table.deal(table.rows, np.array([log.game_id]), log.start)
    thoughts = {}
    for place, action in enumerate(log.actions):
        if place in log.thoughts:
            thoughts[len(table.history) + 1] = log.thoughts[place]
        table.play(table.rows, np.array([action]))
    start = State(game, log.start).position() if log.is_from_position else None
    return GameRecord(_as_played(game, log), table.history, agents, start, log.forfeited, thoughts)


def _as_played(game: Game, log: ActionLog) -> Game:
    """With the recall that each seat's agent asked for, so that observations replay too."""
    if (
        "recall" not in game.options
        or (log.start["recall"] == simulator_of(game).blank["recall"]).all()
    ):
        return game
    recalls = [RECALLS[index] for index in log.start["recall"][0, : game.players]]
    # Without rivals, "rivals_only" shows what "none" does.
    recall = recalls if game.players > 1 else recalls[0].replace("rivals_only", "none")
    return load(game.id, **game.options | {"recall": recall})
