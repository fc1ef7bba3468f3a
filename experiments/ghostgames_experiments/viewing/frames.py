"""A game as one viewer sees it, move by move."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ghostgames_env import Game, GameRecord
from ghostgames_env.engine import (
    NOBODY,
    X_RAY,
    Move,
    Piece,
    Scene,
    StateStruct,
    art,
    simulator_of,
    states_along,
    structs_of,
)


class Transition(NamedTuple):
    move: Move | None  # None at the start
    state: StateStruct


class Frame(NamedTuple):
    scene: Scene | None  # None while the viewer may not look, and the last one stays
    words: str


def steps_of(record: GameRecord) -> Iterator[Transition]:
    before = None
    for state, number in zip(states_along(record), (0, *record.history), strict=True):
        now = structs_of(state).copy()[0]
        yield Transition(None if before is None else Move(before, number), now)
        before = now


def words_for(game: Game, step: Transition, viewer: int) -> str:
    return (
        simulator_of(game).ruleset.text.narrate(*step.move, step.state, viewer) if step.move else ""
    )


def frame_of(game: Game, step: Transition, viewer: int, names: Sequence[str]) -> Frame:
    simulator, words = simulator_of(game), words_for(game, step, viewer)
    text = simulator.ruleset.text
    if step.move and viewer != X_RAY and not text.is_looking(step.move.before, step.state, viewer):
        return Frame(None, words)
    scene = simulator.require_picture().scene(step.state, viewer, step.move)
    return Frame(scene._replace(pieces=[*scene.pieces, art.name_tags(names)]), words)


def ending_of(record: GameRecord) -> str:
    end = record.state()
    if record.returns is None:
        return "The game is not over."
    if record.forfeited:
        loser = end.current_player
        return f"Seat {loser} ({record.agents[loser]}) loses by an illegal action."
    if end.truncated:
        return "The game is out of turns, and nobody wins."
    if 1 not in record.returns:
        return "The game is over, and nobody wins."
    winner = record.returns.index(1)
    return f"Seat {winner} ({record.agents[winner]}) wins."


def viewers_of(game: Game) -> list[int]:
    return [NOBODY, *range(game.players), X_RAY]


class Album:
    """Frames as data for the pages. Pieces and their art recur, so each is listed once."""

    def __init__(self) -> None:
        self._art: dict[str, int] = {}
        self._pieces: dict[tuple[Any, ...], int] = {}

    def _art_number(self, art: str) -> int:
        return self._art.setdefault(art, len(self._art))

    def piece(self, piece: Piece) -> int:
        way = tuple((round(x, 1), round(y, 1)) for x, y in (*piece.path, piece.at))
        entry = self._art_number(piece.art), way, piece.key, piece.fleeting
        return self._pieces.setdefault(entry, len(self._pieces))

    def frame(self, frame: Frame) -> dict[str, Any]:
        if frame.scene is None:
            return {"words": frame.words}
        return {
            "words": frame.words,
            "backdrop": self._art_number(frame.scene.backdrop),
            "pieces": [self.piece(piece) for piece in frame.scene.pieces],
            "slow": bool(frame.scene.must_be_watched),
        }

    def contents(self) -> dict[str, Any]:
        return {"art": list(self._art), "pieces": list(self._pieces)}
