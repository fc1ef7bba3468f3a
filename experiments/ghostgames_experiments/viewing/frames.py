"""A game as one viewer sees it, move by move."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ghostgames_env import Game, GameRecord
from ghostgames_env.api.game_record import states_along
from ghostgames_env.render import art
from ghostgames_env.render.scene import X_RAY, Move, Piece, Scene
from ghostgames_env.render.voice import Voice
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.simulation.state_struct import NOBODY, TERMINAL, StateStruct
from ghostgames_experiments.reporting.labels import short_labels


class Transition(NamedTuple):
    move: Move | None  # None at the start, and for a forfeit
    state: StateStruct
    forfeiter: int = NOBODY
    last_seen: StateStruct | None = None  # where this step brings the board back into view


class Frame(NamedTuple):
    words: str
    scene: Scene | None = None  # None while the viewer may not look, and the last one stays
    # Each seat's (name, colour, whether the scene is about it), for a page to show by itself.
    seats: tuple[tuple[str, int, bool], ...] = ()
    news: str = ""  # what the viewer finds changed, when the board comes back into view


def steps_of(record: GameRecord, viewer: int = X_RAY) -> Iterator[Transition]:
    """The start, each move and, since the history ends before it, a forfeit."""
    before, last_seen, text = None, None, simulator_of(record.game).ruleset.text
    for state, number in zip(states_along(record), (0, *record.history), strict=True):
        now = structs_of(state).copy()[0]
        step = Transition(None if before is None else Move(before, number), now)
        if before is None or viewer == X_RAY or text.is_looking(before, now, viewer):
            if (
                before is not None
                and viewer != X_RAY
                and not text.is_looking(before, before, viewer)
            ):
                step = step._replace(last_seen=last_seen)
            last_seen = now
        yield step
        before = now
    if record.forfeited:
        end = structs_of(state).copy()[0]
        end.player, end.legal, end.returns[: end.players] = TERMINAL, 0, record.returns
        yield Transition(None, end, state.current_player)


def words_for(game: Game, step: Transition, viewer: int, you: int = NOBODY) -> str:
    text = simulator_of(game).ruleset.text
    if step.forfeiter != NOBODY:
        return f"{text.voice(step.state, you).does(step.forfeiter, 'choose')} an illegal action."
    return text.narrate(*step.move, step.state, viewer, you) if step.move else ""


def news_for(game: Game, step: Transition, viewer: int, you: int = NOBODY) -> str:
    text = simulator_of(game).ruleset.text
    return "" if step.last_seen is None else text.news(step.last_seen, step.state, viewer, you)


def name_tags(names: Sequence[str]) -> Piece:
    return art.name_tags([*map(short_labels(names, art.NAME_LENGTH).__getitem__, names)])


def frame_of(game: Game, step: Transition, viewer: int, tags: Piece, you: int = NOBODY) -> Frame:
    simulator, words = simulator_of(game), words_for(game, step, viewer, you)
    text = simulator.ruleset.text
    if step.move and viewer != X_RAY and not text.is_looking(step.move.before, step.state, viewer):
        return Frame(words)
    scene = simulator.require_picture().scene(step.state, viewer, step.move)
    is_mover = (seat == art.mover_shown(step.state, step.move) for seat in range(game.players))
    colours = text.colours(step.state) or range(game.players)
    seats = tuple(zip(text.voice(step.state).names, colours, is_mover, strict=True))
    scene = scene._replace(pieces=[*scene.pieces, tags])
    return Frame(words, scene, seats, news_for(game, step, viewer, you))


def introduced(record: GameRecord, voice: Voice, seat: int) -> str:
    return f"{voice.names[seat]} ({record.agents[seat]})"


def ending_of(record: GameRecord, you: int = NOBODY) -> str:
    end, returns = record.state(), record.returns
    if returns is None:
        return "The game is not over."
    plain = simulator_of(record.game).ruleset.text.voice(structs_of(end)[0])
    seats = range(record.game.players)
    voice = Voice([introduced(record, plain, seat) for seat in seats], you)
    if record.forfeited:
        return f"{voice.does(end.current_player, 'lose')} by an illegal action."
    if end.truncated:
        return "The game is out of turns, and nobody wins."
    if 1 not in returns:
        is_alone = record.game.players == 1
        return f"{voice.does(0, 'lose')}." if is_alone else "The game is over, and nobody wins."
    winner, *others = sorted(seats, key=lambda seat: -returns[seat])
    sentences = [f"{voice.does(winner, 'win')}."]
    if len(set(returns)) == len(returns) > 2:
        sentences += [f"{voice.does(s, 'come')} {voice.place(n)}." for n, s in enumerate(others, 2)]
    return " ".join(sentences)


def viewers_of(game: Game) -> list[int]:
    return [NOBODY, *range(game.players), X_RAY]


def _number(numbers: dict[Any, int], item: object) -> int:
    return numbers.setdefault(item, len(numbers))


class Album:
    """Frames as data for the pages. Pieces, their art and the seats recur: each is listed once."""

    def __init__(self) -> None:
        self._art: dict[str, int] = {}
        self._pieces: dict[tuple[Any, ...], int] = {}
        self._seats: dict[tuple[Any, ...], int] = {}

    def piece(self, piece: Piece) -> int:
        way = tuple((round(x, 1), round(y, 1)) for x, y in (*piece.path, piece.at))
        entry = _number(self._art, piece.art), way, piece.key, piece.fleeting
        return _number(self._pieces, entry)

    def frame(self, frame: Frame) -> dict[str, Any]:
        if frame.scene is None:
            return {"words": frame.words}
        return {
            "words": f"{frame.words} {frame.news}".strip(),
            "backdrop": _number(self._art, frame.scene.backdrop),
            "pieces": [self.piece(piece) for piece in frame.scene.pieces],
            "seats": _number(self._seats, frame.seats),
            "slow": bool(frame.scene.must_be_watched),
        }

    def contents(self) -> dict[str, Any]:
        return {
            "art": list(self._art),
            "pieces": list(self._pieces),
            "seats": list(self._seats),
            "colours": list(zip(art.LETTERS, art.COLOURS, art.LETTER_COLOURS, strict=True)),
        }
