"""A record as one page, with every view and the coach's remarks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ghostgames_agents.analysis import analyst_for, labels_of
from ghostgames_env import Game, GameRecord, State
from ghostgames_env.api.game_record import states_along
from ghostgames_env.render.scene import X_RAY, name_of_viewer
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.simulation.state_struct import NOBODY
from ghostgames_env.utils.errors import InputError
from ghostgames_experiments.reporting.pages import render_page
from ghostgames_experiments.viewing.analysis import FORFEIT, MOST_ANALYSED, Moment, analyse
from ghostgames_experiments.viewing.coach import better_move_drawn, remark_on, verdicts
from ghostgames_experiments.viewing.frames import (
    Album,
    ending_of,
    frame_of,
    name_tags,
    steps_of,
    viewers_of,
)


def replay_page(
    record: GameRecord, viewer: int, observer: str | None = None, you: int = NOBODY
) -> str:
    """`you`: the seat of one who has just played this game."""
    game, analyst = record.game, analyst_for(record.game)
    picture = simulator_of(game).require_picture()
    if len(record.history) > MOST_ANALYSED:
        raise InputError(f"a page takes at most {MOST_ANALYSED:,} moves, and this has more")
    album, moments, tags = Album(), analyse(record), name_tags(record.agents)
    meanings = {**analyst.marks, FORFEIT: "the game was lost by an illegal action"}
    marks = {moment.mark for moment in moments}
    data: dict[str, Any] = {
        "names": record.agents,
        "views": {
            name_of_viewer(each): [
                album.frame(frame_of(game, step, each, tags, you))
                for step in steps_of(record, each)
            ]
            for each in viewers_of(game)
        },
        "moments": [_moment_data(game, moment, album) for moment in moments],
        "marks": [(mark, meaning) for mark, meaning in meanings.items() if mark in marks],
    }
    for move, state in enumerate(states_along(record)):
        if moments[move].beliefs:
            table = analyst.belief_table(state, 0, labels_of(state, 0))
            data["beliefTable"] = {"rows": table.rows, "columns": table.columns}
            data["moments"][move]["truth"] = table.truth
        if thought := record.thoughts.get(move + 1):
            data["moments"][move + 1]["thought"] = _thought(state, record.history[move], thought)
    return render_page(
        "replay.html",
        game=game,
        ending=ending_of(record, you),
        verdicts=verdicts(record, moments, you),
        view=name_of_viewer(viewer),
        analyst=analyst,
        observer=observer,
        has_thoughts=bool(record.thoughts),
        legend=picture.legend,
        data=data | album.contents(),
    )


def _thought(state: State, action: int, thought: Mapping[str, Any]) -> dict[str, Any]:
    """`state` is the one in which the agent chose."""
    text, belief = simulator_of(state.game).ruleset.text, thought.get("belief")
    choices = [
        (text.label(structs_of(state)[0], each, X_RAY), probability, each == action)
        for each, probability in zip(
            state.legal_actions(), thought.get("probabilities", ()), strict=False
        )
    ]
    table = belief and analyst_for(state.game).belief_table(
        state, state.current_player, np.array(belief)
    )
    return {
        "choices": sorted(choices, key=lambda each: -each[1]),
        "belief": table and table._asdict(),
    }


def _moment_data(game: Game, moment: Moment, album: Album) -> dict[str, Any]:
    mistake = moment.mistake
    return {
        "actor": moment.actor,
        "mark": moment.mark,
        "beliefs": moment.beliefs,
        "chances": moment.win_chances,
        "remark": remark_on(game, moment),
        "cost": mistake and mistake.cost,
        "better": mistake and album.piece(better_move_drawn(game, mistake)),
    }
