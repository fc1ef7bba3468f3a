"""One game as plain data, which replays exactly."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ghostgames_env.simulation.ruleset import Position
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import TERMINAL, forfeit_returns
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import read_versioned_json, user_path, write_atomically

if TYPE_CHECKING:
    from ghostgames_env.api.game import Game
    from ghostgames_env.api.state import State

FORMAT = 2  # which adds "thoughts". A record without any is written in format 1
MAX_BYTES = 100_000_000
MAX_STEPS = 1_000_000
_REQUIRED = ("game", "options", "agents", "history")
_OPTIONAL = ("start", "forfeited", "returns")


class GameRecord:
    """Get one from a `State`, an environment, a match, or `GameRecord.load`. It is always legal.

    history: every outcome and action.
    agents: a name for each seat.
    start: the position that the history begins at, or None for a new game.
    forfeited: the seat to move at its end lost by an illegal action.
    thoughts: by the number of a move, counted from 1, what its agent offered as it chose: its
        "probabilities" for the legal actions in order, its "belief", or both.
    returns: by seat, or None if the game is not over.
    """

    def __init__(
        self,
        game: "Game",
        history: Sequence[int],
        agents: Sequence[str] | None = None,
        start: Position | None = None,
        forfeited: bool = False,
        thoughts: Mapping[int, Mapping[str, Any]] | None = None,
    ) -> None:
        if not isinstance(history, list | tuple) or len(history) > MAX_STEPS:
            raise checks.refuse("history", f"a list of at most {MAX_STEPS:,} numbers", history)
        names = [f"player_{seat}" for seat in range(game.players)] if agents is None else agents
        self.game = game
        self.agents = tuple(checks.listed("agents", names, game.players, checks.label))
        self.start = None if start is None else game.state_from(start).position()
        self.forfeited = checks.flag("forfeited", forfeited)
        self.history = tuple(history)
        end = self.state()
        self.history = tuple(end.history)
        self.returns = end.returns() if end.current_player == TERMINAL else None
        if forfeited:
            if not end.legal_actions():
                raise InputError("it is marked as forfeited, but no seat is to move at its end")
            self.returns = forfeit_returns(game.players, np.array([end.current_player]))[0].tolist()
        self.thoughts = {move: dict(thought) for move, thought in (thoughts or {}).items()}
        if self.thoughts:
            self._check_thoughts()

    def _check_thoughts(self) -> None:
        unchecked, label_shape = set(self.thoughts), simulator_of(self.game).ruleset.label_shape
        for move, state in zip(range(1, len(self.history) + 1), states_along(self), strict=False):
            if move in unchecked and (legal := state.legal_actions()):
                unchecked.remove(move)
                thought, name = self.thoughts[move], f"the thought at move {move}"
                shapes = {"probabilities": (len(legal),), "belief": label_shape or (0,)}
                for key, values in checks.mapping(name, thought, [], list(shapes)).items():
                    thought[key] = rounded_probabilities(f"{name}: its {key}", values, shapes[key])
        if unchecked:
            raise InputError(f"it has a thought at move {unchecked.pop()!r}, which is no action")

    def state(self, moves: int | None = None) -> "State":
        """The game after this many outcomes and actions; by default, after all."""
        moves = checks.optional_integer("moves", moves, 0, len(self.history))
        state = self.game.new_state() if self.start is None else self.game.state_from(self.start)
        for count, number in enumerate(self.history[:moves], 1):
            try:
                state.apply(number)
            except InputError as error:
                raise InputError(f"move {count:,} of its history: {error}") from None
        return state

    def to_json(self) -> str:
        """The text that `save` writes."""
        lines = (f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in self._data().items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def _data(self) -> dict[str, Any]:
        data = {"format": 1, "game": self.game.id, "options": self.game.options}
        data |= {key: getattr(self, key) for key in ("agents", *_OPTIONAL, "history")}
        return data | {"format": FORMAT, "thoughts": self.thoughts} if self.thoughts else data

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a JSON file, replacing any file at `path`."""
        write_atomically(user_path(path), self.to_json().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "GameRecord":
        """Read a saved record. One that is damaged or has an illegal move raises ValueError."""
        from ghostgames_env.api.game import as_game  # which imports this module

        try:
            data = read_versioned_json(
                user_path(path), "a game record", FORMAT, _REQUIRED, MAX_BYTES
            )
            checks.mapping("record", data, ["format", *_REQUIRED], [*_OPTIONAL, "thoughts"])
            game = as_game(data["game"], checks.dictionary("options", data["options"]))
            more = data.get("start"), data.get("forfeited", False)
            listed = checks.dictionary("thoughts", data.get("thoughts", {})).items()
            thoughts: Any = {
                move.isdecimal() and int(move[:9]): checks.dictionary(move, x) for move, x in listed
            }
            record = cls(game, data["history"], data["agents"], *more, thoughts)
            record._require_returns(data.get("returns"))
        except InputError as error:
            raise InputError(f"cannot load the record {os.fspath(path)!r}: {error}") from error
        return record

    def _require_returns(self, stated: object) -> None:
        if stated is None:
            return
        numbers = checks.listed("returns", stated, self.game.players, _return)
        if self.returns is None:
            raise InputError(
                f"its history is cut short: play goes on after move {len(self.history):,}"
            )
        if not np.allclose(numbers, self.returns, atol=1e-3):
            raise InputError(f"it states the returns {numbers}, but its moves give {self.returns}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GameRecord) and self._data() == other._data()

    def __repr__(self) -> str:
        return f"<GameRecord of {self.game!r}: {', '.join(self.agents)}; {len(self.history)} moves>"


def states_along(record: GameRecord) -> Iterator["State"]:
    """One and the same `State`, at the start and after each move."""
    state = record.state(0)
    yield state
    for number in record.history:
        state.apply(number)
        yield state


def rounded_probabilities(name: str, values: object, shape: tuple[int, ...]) -> list[Any]:
    probabilities = np.array(
        checks.array(name, values, shape, "biuf", "probabilities"), np.float64
    ).round(4)
    if not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise InputError(f"{name} must be chances, from 0 to 1")
    return list(probabilities.tolist())


def _return(name: str, value: object) -> float:
    return checks.number(name, value, -1, 1)
