"""A record in words, as a GIF, or as a page."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ghostgames_agents.analysis import analyst_for
from ghostgames_env import Game, GameRecord
from ghostgames_env.render.scene import WIDTH, X_RAY, Scene, View, name_of_viewer, viewer_of
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.simulation.state_struct import NOBODY
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import atomic_file, user_path, write_atomically
from ghostgames_experiments.viewing.analysis import MOST_ANALYSED, analyse
from ghostgames_experiments.viewing.coach import remark_on, verdicts
from ghostgames_experiments.viewing.frames import (
    ending_of,
    frame_of,
    introduced,
    name_tags,
    news_for,
    steps_of,
    words_for,
)
from ghostgames_experiments.viewing.replay_page import replay_page

MOST_IN_A_GIF = 3000


def replay(
    record: GameRecord | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    view: View = None,
    moves: range | None = None,
    observer: str | None = None,
    width: int | None = None,
) -> str | None:
    """Return a record in words or, given `out`, write it as a .gif or an .html page.

    view: a seat, "spectators" or "x-ray". By default words tell the whole truth, and pictures
        show what the spectators see; a page opens on the x-ray if they would miss moves.
    moves: those to show in words or a GIF, counted from 1.
    observer: the model of what each seat could know that a page opens on, if the game has any.
        In Spooky Stairs it is "coin_toss" (the default), "reader" or "credulous".
    width: of a GIF, in pixels; 832 by default.
    """
    record = record if isinstance(record, GameRecord) else GameRecord.load(record)
    game, path = record.game, None if out is None else user_path(out)
    kind = path and checks.choice("the suffix of out", path.suffix, [".gif", ".html"])
    prefers_truth = path is None or (kind == ".html" and _hides_steps(game))
    viewer = X_RAY if view is None and prefers_truth else viewer_of(view, game.players)
    shown = _checked_moves(record, moves)
    if kind != ".gif" and width is not None:
        raise InputError("width is for a .gif")
    observer = _checked_observer(game, observer, is_for_a_page=kind == ".html")
    if path is None:
        return "\n".join(_lines(record, viewer, shown))
    if kind == ".gif":
        pixels = checks.optional_integer("width", width, 104, 2 * WIDTH) or WIDTH
        _write_gif(record, viewer, shown, pixels, path)
    elif moves is not None:
        raise InputError("a page always has the whole game, so it takes no moves")
    else:
        write_atomically(path, replay_page(record, viewer, observer).encode())
    return None


def _hides_steps(game: Game) -> bool:
    simulator = simulator_of(game)
    return simulator.ruleset.text.hides_steps(simulator.blank[0])


def _checked_observer(game: Game, observer: str | None, is_for_a_page: bool) -> str | None:
    observers = analyst_for(game).observers
    if is_for_a_page and observers:
        return None if observer is None else checks.choice("observer", observer, observers)
    use = "an .html page" if observers else f"a game with beliefs, which {game.id} is not"
    if observer is not None:
        raise InputError(f"observer is for {use}")
    return None


def _checked_moves(record: GameRecord, moves: object) -> range:
    """As places in `steps_of`, where 0 is the start."""
    count = len(record.history) + record.forfeited
    if moves is None:
        return range(count + 1)
    if not isinstance(moves, range) or moves.step != 1 or not 0 <= moves.start < moves.stop:
        raise checks.refuse("moves", "a rising range, such as range(1, 41)", moves)
    if moves.start > count:
        raise InputError(f"the record has only {count:,} moves")
    return range(moves.start, min(moves.stop, count + 1))


def _lines(record: GameRecord, viewer: int, shown: range) -> Iterator[str]:
    game = record.game
    voice = simulator_of(game).ruleset.text.voice(structs_of(record.state(0))[0])
    seats = (f"seat {seat} is {introduced(record, voice, seat)}" for seat in range(game.players))
    yield f"{game!r}, {name_of_viewer(viewer)}: {', '.join(seats)}"
    moments = analyse(record) if viewer == X_RAY and len(record.history) <= MOST_ANALYSED else []
    # Gaps in the numbers would tell how many moves went unseen.
    is_numbered = viewer == X_RAY or not _hides_steps(game)
    for number, step in islice(enumerate(steps_of(record, viewer)), shown.start, shown.stop):
        if words := f"{words_for(game, step, viewer)} {news_for(game, step, viewer)}".strip():
            remark = remark_on(game, moments[number]) if moments else ""
            yield f"{number:>4}. " * is_numbered + words + f"  [{remark}]" * bool(remark)
    if len(record.history) in shown:
        yield from verdicts(record, moments, NOBODY) if moments else []
        yield ending_of(record)


def _scenes(record: GameRecord, viewer: int, shown: range) -> Iterator[Scene]:
    tags = name_tags(record.agents)
    for step in islice(steps_of(record), shown.start, shown.stop):
        if scene := frame_of(record.game, step, viewer, tags).scene:
            yield scene


def _write_gif(record: GameRecord, viewer: int, shown: range, width: int, path: Path) -> None:
    from ghostgames_experiments.viewing.gif import write_gif

    if len(shown) > MOST_IN_A_GIF + 1:
        raise InputError(f"a GIF takes at most {MOST_IN_A_GIF:,} moves; choose some with --moves")
    if not (scenes := list(_scenes(record, viewer, shown))):
        raise InputError(f"{name_of_viewer(viewer)} shows nothing during those moves")
    with atomic_file(path) as file:
        write_gif(scenes, width, file)
