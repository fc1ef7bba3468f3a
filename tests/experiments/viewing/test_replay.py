"""Replays in words and as GIFs, and what `replay` refuses."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

import ghostgames_env as gg
from casper_helpers import S, spun
from ghostgames_env.engine import Text
from ghostgames_env.render.scene import X_RAY, Move
from ghostgames_env.simulation.ruleset import find_ruleset
from ghostgames_env.simulation.simulator import structs_of
from ghostgames_experiments import replay
from ghostgames_experiments.viewing.frames import Transition, frame_of, name_tags
from helpers import (
    command,
    played,
    walk,
)
from spooky_helpers import ALL, DISKS, FEINT, GHOST, SWAP, at, stairs
from viewing_helpers import (
    SAMPLE,
    elsewhere,  # noqa: F401
)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out x.png", "'.gif' or '.html'"),
        ("--out nowhere/x.gif", "there is no folder 'nowhere'"),
        ("--out x.gif --width 5", "width must be"),
        ("--out x.html --moves 1-4", "takes no moves"),
        ("--out x.html --observer seer", "observer must be"),
        ("--observer reader", "observer is for an .html page"),
        ("--out x.html --width 400", "width is for a .gif"),
        ("--view 2", "a seat from 0 to 1"),
        ("--moves 60-70", "only 50 moves"),
        ("--moves 1,5", "one stretch"),
    ],
)
def test_a_bad_request_for_a_replay_writes_nothing(flags, message):
    assert message in command(f"replay {SAMPLE} {flags}", code=1).stderr
    assert not any(Path().iterdir())


def test_an_observer_is_refused_for_a_game_without_beliefs():
    with pytest.raises(ValueError, match="a game with beliefs, which casper-v0 is not"):
        replay(spun((2, 3), [S] * 4).record(), "x.html", observer="reader")
    assert not any(Path().iterdir())


@pytest.mark.parametrize("default", [{"observer": "coin_toss"}, {"width": 832}])
def test_an_argument_that_would_have_no_effect_is_refused(default):
    with pytest.raises(ValueError, match="is for a"):
        replay(SAMPLE, **default)


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    gg.GameRecord.load(SAMPLE).save("~/game.json")
    replay("~/game.json", "~/game.GIF", moves=range(1, 2), width=104, view="X-Ray")
    assert {path.name for path in tmp_path.iterdir()} == {"game.json", "game.GIF"}


def test_a_game_with_no_picture_is_told_in_words_and_not_drawn():
    class Plain(Text):
        def describe(self, state, number):
            return f"step {number}"

        def board(self, state, seat):
            return ""

    ruleset = replace(find_ruleset("spooky_stairs"), name="plain", picture=None, text=Plain())
    *_, end = walk(gg.Game(ruleset, {"players": 2, "steps": 3}), random.Random(0))
    record = end.record(["Ada", "Ada"])
    lines = replay(record).splitlines()[1:]
    assert lines[:-1] == [f"{n:>4}. step {number}" for n, number in enumerate(end.history, 1)]
    assert lines[-1] == f"Seat {end.returns().index(1)} (Ada) wins."
    for out in ("x.html", "x.gif"):
        with pytest.raises(ValueError, match="plain-v0 has no picture"):
            replay(record, out)
    assert not any(Path().iterdir())


def test_words_tell_each_view_only_what_it_sees():
    state = played(at(stairs(2, secret_swaps=True), [2, 5, 9, 9], ALL), GHOST, FEINT)
    feint = "Blue feints with the ghosts in lanes 0{} and 1{}, which stay as they were."
    assert f"2. {feint.format(' (A)', ' (B)')}  [feint]" in replay(state.record())
    assert f"{feint.format('', '')}\n" in replay(state.record(), view=0)
    for view in (1, "spectators"):
        words = replay(state.record(), view=view)
        assert "Blue handles the ghosts in lanes 0 and 1: a swap, or a feint.\n" in words

    state = played(spun((1, 2), [33, S, S, S], [2, S, S, S], sight=3), 8)
    assert "Blue moves A0 by 3, capturing B0." in replay(state.record())
    assert replay(state.record(), view=1).splitlines()[1:-1] == ["Blue spins, out of sight."]


def test_the_ending_gives_every_place_by_the_disks_held_then():
    state = at(stairs(3, play_on=True, disk_swap=True), [20, 20, 0, 0], ALL)
    played(state, GHOST, DISKS + 1, 0, 0, 0, 1)
    assert replay(state.record(["x", "y", "z"])).splitlines()[-1] == (
        "Blue (z) wins. Yellow (y) comes second. Red (x) comes third."
    )


def test_a_gif_shows_swaps_in_motion_and_only_the_view_asked_for():
    def gif(action, **more):
        state = played(at(stairs(2, secret_swaps=True), [2, 5, 9, 9], ALL), GHOST, action)
        replay(state.record(), "game.gif", width=208, **more)
        with Image.open("game.gif") as image:
            assert (image.size, image.n_frames > 5) == ((208, 152), True)
        return Path("game.gif").read_bytes()

    assert gif(SWAP) == gif(FEINT)
    assert gif(SWAP, view=0) != gif(FEINT, view=0)


def test_long_names_that_end_alike_stay_distinct_on_the_board():
    tags = name_tags(
        [f"runs/{cell}_hidden256_lr0.0003_entropy0.01_seed0" for cell in ("gru", "lstm")]
    )
    assert "gru" in tags.art
    assert "lstm" in tags.art


def test_a_swap_of_disks_is_shown_as_the_turn_of_the_seat_that_made_it():
    position = {"steps": [1, 2, 3, 4], "covered": [True] * 4, "figures": [0, 1, 2, 3]}
    game = gg.load("spooky_stairs", players=2, disk_swap=True)
    state = game.state_from(position | {"mover": 0, "roll": "ghost"})
    before = structs_of(state).copy()[0]
    state.apply(14)
    frame = frame_of(
        game, Transition(Move(before, 14), structs_of(state)[0]), X_RAY, name_tags("ab")
    )
    assert [is_mover for *_, is_mover in frame.seats] == [True, False]
