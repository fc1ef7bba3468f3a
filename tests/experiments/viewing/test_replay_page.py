"""What a replay's page holds."""

import random
from pathlib import Path

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_experiments import replay
from helpers import (
    every_option_set,
    played,
    walk,
)
from spooky_helpers import FEINT, GHOST, SWAP, stairs
from viewing_helpers import (
    elsewhere,  # noqa: F401
    page_data,
)


def test_with_limited_sight_spectators_see_the_board_only_between_turns():
    game = gg.load("casper", players=2, sight=0)
    start = game.state_from({"discs": [[6, -1, -1, -1], [2, -1, -1, -1]], "mover": 0})
    frames = page_data(played(start, 1, 0, 4).record())["views"]["spectators' view"]
    assert ["pieces" in frame for frame in frames] == [True, False, False, True]


@pytest.mark.parametrize(("sight", "view"), [(None, "spectators&#39; view"), (2, "x-ray")])
def test_a_page_opens_on_a_view_that_shows_every_move(sight, view):
    replay(played(gg.load("casper", sight=sight).new_state(), 0).record(), "page.html")
    assert f"<option selected>{view}</option>" in Path("page.html").read_text(encoding="utf-8")


def test_the_page_has_what_every_seat_could_know_and_calls_no_unexplained_move_a_decoy():
    state = played(stairs(3, secret_swaps=True, disk_swap=True, first_player=0).new_state(), 0)
    for lane in range(3):
        played(state, GHOST, 4 + lane)
    played(state, GHOST, FEINT, GHOST, 14, 0, 3, GHOST, SWAP + 5)
    moments = page_data(state.record())["moments"]
    assert [moment["mark"] for moment in moments if moment["mark"]] == ["feint", "other ghost"]
    feinter, *rivals = moments[9]["beliefs"]["coin_toss"]
    assert moments[9]["truth"] == [0, 1, 2, 3]
    assert feinter == np.eye(4).tolist()
    assert rivals == [[[0.5, 0.5, 0, 0], [0.5, 0.5, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]] * 2
    assert moments[11]["beliefs"]["coin_toss"] == [feinter, *rivals]  # disks move no figure
    credulous = moments[9]["beliefs"]["credulous"]
    assert credulous[1][0] == [0, 1, 0, 0]


@pytest.mark.slow
@every_option_set
def test_any_game_makes_a_page_whose_beliefs_never_rule_out_the_truth(name, options):
    short = {"max_turns": min(options.get("max_turns", 60), 60 if name != "casper" else 20)}
    *_, state = walk(gg.load(name, **options | short), random.Random(1))
    record = state.record()
    data = page_data(record)
    assert {len(frames) for frames in data["views"].values()} == {len(record.history) + 1}
    assert len(data["views"]) == record.game.players + 2
    for count, moment in enumerate(data["moments"]):
        for belief in filter(None, (moment["beliefs"] or {}).get("coin_toss", ())):
            figures = np.minimum(record.state(count).position()["figures"], record.game.players)
            lanes = range(record.game.options["ghosts"])
            assert np.array(belief)[lanes, figures[lanes]].min() > 0


@pytest.mark.parametrize(("ghosts", "columns"), [(2, ["A", "B"]), (3, ["A", "B", "n"])])
def test_beliefs_leave_out_the_lanes_and_figures_that_are_not_in_play(ghosts, columns):
    data = page_data(played(stairs(2, preset="tiny", ghosts=ghosts).new_state(), 0).record())
    assert (len(data["beliefTable"]["rows"]), data["beliefTable"]["columns"]) == (ghosts, columns)
    assert data["moments"][-1]["beliefs"]["reader"] == [np.eye(ghosts).tolist()] * 2
