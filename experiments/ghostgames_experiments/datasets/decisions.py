"""A match's decisions, a few games at a time.

Agents play thousands of games side by side, and a return is known only at the end. So a round keeps
nothing but its actions, a byte each, and its games are then played again in small groups.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ghostgames_env import Game
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.simulation.state_batch import ActionLog, StateBatch
from ghostgames_env.utils.types import Ints
from ghostgames_experiments.datasets.columns import (
    COMMON,
    TRUTH,
    Arrays,
    Column,
    Decisions,
    columns_for,
)
from ghostgames_experiments.matches.rounds import Rounds

ROWS_PER_GROUP = 32_768
_INVALID_REPLY = Column("the agent gave no valid reply, so the action was drawn at random")


class MatchDecisions:
    """Those of the games that `match` plays with the same arguments."""

    def __init__(self, game: Game, agents: Sequence[AgentLike], games: int, seed: int) -> None:
        self._game, self._seed = game, seed
        self.rounds = Rounds(game, agents, games, seed, luck=False)
        self._own = columns_for(game)
        self.columns = COMMON | ({"truth": TRUTH} if game.truth_size else {}) | self._own.columns
        if any(hasattr(handle.agent, "was_invalid") for handle in self.rounds.handles):
            self.columns["invalid_reply"] = _INVALID_REPLY

    def groups(self) -> Iterator[Arrays]:
        """The columns of whole games, in order. "agent" is an index into the list of agents."""
        schedule = self.rounds.schedule
        for round_ in range(schedule.rounds):
            games = np.array(schedule.games_in(round_))
            logs = self.rounds.logs(round_)
            lengths = np.array([len(log.actions) for log in logs])
            played = np.flatnonzero(lengths)
            groups = lengths[played].cumsum() // ROWS_PER_GROUP
            for group in np.unique(groups):
                rows = played[groups == group]
                arrays = self._replayed(games[rows], [logs[row] for row in rows])
                if "invalid_reply" in self.columns:
                    moves = zip(arrays["game"] - games[0], arrays["step"], strict=True)
                    arrays["invalid_reply"] = np.array(
                        [m in self.rounds.invalid_moves for m in moves]
                    )
                yield arrays

    def _replayed(self, games: Ints, logs: Sequence[ActionLog]) -> Arrays:
        game, tables = self._game, StateBatch(self._game, len(games))
        lengths = np.array([len(log.actions) for log in logs])
        blocks = np.array([log.game_id for log in logs])
        actions = np.frombuffer(b"".join(log.actions for log in logs), np.uint8).astype(np.int64)
        tables.restart(self._seed)
        starts = np.concatenate([log.start for log in logs], dtype=tables.states.dtype)
        tables.deal(tables.rows, blocks, starts)
        self._own.start(len(games) * game.players)

        arrays: Arrays = {}
        offsets = lengths.cumsum() - lengths
        for step in range(lengths.max()):
            rows = np.flatnonzero(lengths > step)
            states, places = tables.states[rows], offsets[rows] + step
            seats = states["player"].astype(np.int64)
            view, slots = tables.view(rows, seats), rows * game.players + seats
            values = {"step": np.full(len(rows), step), "seat": seats, **view._asdict()}
            if game.truth_size:
                values["truth"] = tables.truth()[rows]
            values |= self._own.values(
                Decisions(states, view.observation, slots, view.first, actions[places])
            )
            for name, value in values.items():
                if name not in arrays:
                    arrays[name] = np.empty((len(actions), *value.shape[1:]), value.dtype)
                arrays[name][places] = value
            tables.play(rows, actions[places])

        table, seat = tables.rows.repeat(lengths), arrays["seat"]
        return arrays | {
            "game": games[table],
            "block": blocks[table],
            "agent": self.rounds.schedule.entries(games)[table, seat],
            "action": actions,
            "return": tables.returns()[table, seat],
            "truncated": tables.states["truncated"][table].astype(np.bool_),
        }
