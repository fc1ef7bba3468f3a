"""A record in words, as a GIF, or as a page."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from ghostgames_env import GameRecord
from ghostgames_env.engine import (
    WIDTH,
    X_RAY,
    InputError,
    Scene,
    View,
    art,
    atomic_file,
    checks,
    name_of_viewer,
    simulator_of,
    viewer_of,
    write_atomically,
)
from ghostgames_experiments.reporting.pages import render_page
from ghostgames_experiments.viewing.analysis import analyse, remark_on
from ghostgames_experiments.viewing.frames import (
    Album,
    ending_of,
    frame_of,
    steps_of,
    viewers_of,
    words_for,
)

MOST_ANALYSED, MOST_IN_A_GIF = 20_000, 3000


def replay(
    record: GameRecord | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    view: View = None,
    moves: range | None = None,
    observer: str = "coin_toss",
    width: int = WIDTH,
) -> str | None:
    """Return a record in words or, given `out`, write it as a .gif or an .html page.

    view: a seat, "spectators" or "x-ray". By default words tell the whole truth, and pictures
        show what the spectators see.
    moves: those to show in words or a GIF, counted from 1.
    observer: the model behind the page's beliefs: "coin_toss", "reader" or "credulous".
    width: of a GIF, in pixels.
    """
    record = record if isinstance(record, GameRecord) else GameRecord.load(record)
    viewer = X_RAY if view is None and out is None else viewer_of(view, record.game.players)
    shown = _checked_moves(record, moves)
    suffix = "" if out is None else Path(out).suffix.lower()
    if (observer != "coin_toss" and suffix != ".html") or (width != WIDTH and suffix != ".gif"):
        raise InputError("observer is for an .html page, and width for a .gif")
    if out is None:
        return "\n".join(_lines(record, viewer, shown))
    path = Path(out)
    kind = checks.choice("the suffix of out", suffix, [".gif", ".html"])
    if kind == ".gif":
        _write_gif(record, viewer, shown, checks.integer("width", width, 104, 2 * WIDTH), path)
    elif moves is not None:
        raise InputError("a page always has the whole game, so it takes no moves")
    else:
        write_atomically(path, replay_page(record, viewer, observer).encode())
    return None


def _checked_moves(record: GameRecord, moves: object) -> range:
    """As places in `steps_of`, where 0 is the start."""
    count = len(record.history)
    if moves is None:
        return range(count + 1)
    if not isinstance(moves, range) or moves.step != 1 or not 0 <= moves.start < moves.stop:
        raise checks.refuse("moves", "a rising range, such as range(1, 41)", moves)
    if moves.start > count:
        raise InputError(f"the record has only {count:,} moves")
    return range(moves.start, min(moves.stop, count + 1))


def _lines(record: GameRecord, viewer: int, shown: range) -> Iterator[str]:
    seats = (f"seat {seat} is {name}" for seat, name in enumerate(record.agents))
    yield f"{record.game!r}, {name_of_viewer(viewer)}: {', '.join(seats)}"
    is_analysed = viewer == X_RAY and len(record.history) <= MOST_ANALYSED
    analysis = analyse(record) if is_analysed else None
    # Gaps in the numbers would tell how many moves went unseen.
    simulator = simulator_of(record.game)
    is_numbered = viewer == X_RAY or not simulator.ruleset.text.hides_steps(simulator.blank[0])
    for number, step in islice(enumerate(steps_of(record)), shown.start, shown.stop):
        if words := words_for(record.game, step, viewer):
            remark = analysis and remark_on(analysis.moments[number], analysis.pricing)
            yield f"{number:>4}. " * is_numbered + words + (f"  [{remark}]" if remark else "")
    if len(record.history) in shown:
        yield ending_of(record)


def _scenes(record: GameRecord, viewer: int, shown: range) -> Iterator[Scene]:
    for step in islice(steps_of(record), shown.start, shown.stop):
        if scene := frame_of(record.game, step, viewer, record.agents).scene:
            yield scene


def _write_gif(record: GameRecord, viewer: int, shown: range, width: int, path: Path) -> None:
    from ghostgames_experiments.viewing.gif import write_gif

    if len(shown) > MOST_IN_A_GIF + 1:
        raise InputError(f"a GIF takes at most {MOST_IN_A_GIF:,} moves; choose some with --moves")
    if not (scenes := list(_scenes(record, viewer, shown))):
        raise InputError(f"{name_of_viewer(viewer)} shows nothing during those moves")
    with atomic_file(path) as file:
        write_gif(scenes, width, file)


def replay_page(
    record: GameRecord, viewer: int, observer: str = "coin_toss", person: int | None = None
) -> str:
    """`person`: the seat of one who has just played this game."""
    if len(record.history) > MOST_ANALYSED:
        raise InputError(f"a page takes at most {MOST_ANALYSED:,} moves, and this has more")
    game, album, steps = record.game, Album(), list(steps_of(record))
    analysis = analyse(record, observer)
    views = {
        name_of_viewer(each): [album.frame(frame_of(game, s, each, record.agents)) for s in steps]
        for each in viewers_of(game)
    }
    moments = [asdict(m) | {"remark": remark_on(m, analysis.pricing)} for m in analysis.moments]
    colours = list(zip(art.LETTERS, art.COLOURS, art.LETTER_COLOURS, strict=True))[: game.players]
    data = {"views": views, "moments": moments, "colours": colours}
    return render_page(
        "replay.html",
        record=record,
        ending=ending_of(record),
        view=name_of_viewer(viewer),
        pricing=analysis.pricing,
        observer=observer,
        person=person,
        costs=[m.cost for m in analysis.moments if m.cost and m.actor == person],
        data=data | album.contents(),
    )
