"""A record as one page, with every view and the coach's remarks."""

from typing import Any

from ghostgames_agents.analysis import analyst_for
from ghostgames_env import Game, GameRecord
from ghostgames_env.engine import NOBODY, InputError, name_of_viewer, simulator_of
from ghostgames_experiments.reporting.pages import render_page
from ghostgames_experiments.viewing.analysis import FORFEIT, MOST_ANALYSED, Moment, analyse
from ghostgames_experiments.viewing.coach import better_move_drawn, remark_on, verdicts
from ghostgames_experiments.viewing.frames import Album, ending_of, frame_of, steps_of, viewers_of


def replay_page(
    record: GameRecord, viewer: int, observer: str | None = None, you: int = NOBODY
) -> str:
    """`you`: the seat of one who has just played this game."""
    game, analyst = record.game, analyst_for(record.game)
    picture = simulator_of(game).require_picture()
    if len(record.history) > MOST_ANALYSED:
        raise InputError(f"a page takes at most {MOST_ANALYSED:,} moves, and this has more")
    album, steps, moments = Album(), list(steps_of(record)), analyse(record, observer)
    meanings = {**analyst.marks, FORFEIT: "the game was lost by an illegal action"}
    marks = {moment.mark for moment in moments}
    data = {
        "names": record.agents,
        "views": {
            name_of_viewer(each): [
                album.frame(frame_of(game, step, each, record.agents, you)) for step in steps
            ]
            for each in viewers_of(game)
        },
        "moments": [_moment_data(game, moment, album) for moment in moments],
        "marks": [(mark, meaning) for mark, meaning in meanings.items() if mark in marks],
        "beliefTable": analyst.belief_table()._asdict() if analyst.observers else None,
    }
    return render_page(
        "replay.html",
        game=game,
        ending=ending_of(record, you),
        verdicts=verdicts(record, moments, you),
        view=name_of_viewer(viewer),
        analyst=analyst,
        observer=observer,
        legend=picture.legend,
        data=data | album.contents(),
    )


def _moment_data(game: Game, moment: Moment, album: Album) -> dict[str, Any]:
    mistake = moment.mistake
    return {
        "actor": moment.actor,
        "mark": moment.mark,
        "beliefs": moment.beliefs,
        "chances": moment.chances,
        "remark": remark_on(game, moment),
        "cost": mistake and mistake.cost,
        "better": mistake and album.piece(better_move_drawn(game, mistake)),
    }
