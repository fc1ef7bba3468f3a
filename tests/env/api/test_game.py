"""Loading games, their options, and a single State."""

import copy
import json
import pickle
import re

import numpy as np
import pytest

import ghostgames_env as gg
from helpers import every_game, every_option_set, played


@every_game
def test_a_bare_name_means_v0(name):
    assert gg.load(name) == gg.load(f"{name}-v0")
    assert (gg.load(name).name, gg.load(name).id) == (name, f"{name}-v0")


@every_option_set
def test_a_game_survives_json_and_pickle(name, options):
    game = gg.load(name, **options)
    assert game.options | options == game.options
    twins = [
        gg.load(game.id, **json.loads(json.dumps(game.options))),
        pickle.loads(pickle.dumps(game)),
    ]
    assert len({game, *twins, eval(repr(game), {"load": gg.load})}) == 1
    assert game != gg.load(name, **options | {"max_turns": 7})


def test_a_game_cannot_be_changed_through_what_it_was_given_or_gives():
    spinner = [[5, 1]]
    game = gg.load("casper", spinner=spinner)
    spinner[0][0] = 2
    game.options["spinner"].clear()
    game.observation_layout.clear()
    assert game.options["spinner"] == [[5, 1]]
    assert game.observation_layout


def test_numpy_values_serve_as_options():
    game = gg.load("casper", players=np.int8(2), strict_finish=np.True_, spinner=np.array([[5, 1]]))
    assert game == gg.load("casper", players=2, strict_finish=True, spinner=[(5, 1)])
    assert json.dumps(game.options)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("caspar", {}, "unknown game 'caspar'. Did you mean 'casper'?"),
        ("Spooky Stairs", {}, "Did you mean 'spooky_stairs'?"),
        ("casper-v1", {}, "Did you mean 'casper-v0'?"),
        (None, {}, "unknown game None"),
        ("casper", {"player": 2}, "unknown casper option 'player'. Did you mean 'players'?"),
        ("casper", {"name": 2}, "unknown casper option 'name'"),
        ("casper", {"recall": "none"}, "Choose from: players, strict_finish, sight"),
        ("casper", {"players": 1}, "players must be a whole number from 2 to 4, not 1"),
        ("casper", {"players": 5}, "not 5"),
        ("casper", {"players": 2.0}, "not 2.0"),
        ("casper", {"players": "2"}, "not '2'"),
        ("casper", {"sight": -1}, "sight must be a whole number from 0 to 34, not -1"),
        ("casper", {"sight": 35}, "not 35"),
        ("casper", {"sight": True}, "not True"),
        ("casper", {"strict_finish": 1}, "strict_finish must be True or False, not 1"),
        ("casper", {"spinner": []}, "spinner must be a list of 1 to 10,000 items, not []"),
        ("casper", {"spinner": [[5, 1]] * 10_001}, "1 to 10,000"),
        ("casper", {"spinner": [5, 1]}, "spinner[0] must be a list of 2 items, not 5"),
        (
            "casper",
            {"spinner": [[5, 7]]},
            "spinner[0][1] must be a whole number from 1 to 6, not 7",
        ),
        ("casper", {"spinner": [[1, 1]]}, "spinner [[1, 1]] can never enter a disc"),
        ("casper", {"max_turns": 0}, "from 1 to 1,000,000, not 0"),
        ("casper", {"max_turns": 10**6 + 1}, "not 1000001"),
        ("casper", {"max_turns": 10**5000}, "max_turns must be"),
        ("casper", {"players": 2, "first_player": 2}, "from 0 to 1, not 2"),
        ("spooky_stairs", {"steps": 2}, "steps must be a whole number from 3 to 100, not 2"),
        ("spooky_stairs", {"steps": 101}, "not 101"),
        ("spooky_stairs", {"play_on": "yes"}, "True or False, not 'yes'"),
        (
            "spooky_stairs",
            {"recall": None},
            "recall must be 'none' or 'perfect' or 'rivals_only', not None",
        ),
        ("spooky_stairs", {"recall": ["none"]}, "a list of 4 items, not ['none']"),
        ("spooky_stairs", {"players": 2, "recall": ["none", "full"]}, "not 'full'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_game_or_option_is_named(name, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        gg.load(name, **options)


def first_decision(name):
    return played(gg.load(name, first_player=0).new_state(), *([3] if name == "casper" else [0, 0]))


@every_game
@pytest.mark.parametrize(
    "number", [15, -1, 99, 2**70, 0.0, 0.5, "0", None, False, [0], np.array([0])]
)
def test_a_bad_action_raises_and_changes_nothing(name, number):
    state = first_decision(name)
    before = state.position(), state.history
    with pytest.raises(ValueError, match=re.escape(f"legal actions are {state.legal_actions()}")):
        state.apply(number)
    assert (state.position(), state.history) == before


def test_an_outcome_that_is_not_on_the_spinner_raises():
    state = gg.load("casper", first_player=0, spinner=[(5, 1)]).new_state()
    with pytest.raises(
        ValueError, match=re.escape("illegal outcome 4; the legal outcomes are [24]")
    ):
        state.apply(4)


def test_nothing_can_be_applied_after_the_end():
    state = played(gg.load("casper", first_player=0, max_turns=1).new_state(), 0)
    with pytest.raises(ValueError, match="the game is over"):
        state.apply(0)


@every_game
@pytest.mark.parametrize("seat", [-1, 4, 1.0, gg.TERMINAL])
def test_only_a_seat_can_observe(name, seat):
    for look in (first_decision(name).observation, first_decision(name).to_text):
        with pytest.raises(ValueError, match="seat must be a whole number from 0 to 3"):
            look(seat)


@every_game
def test_numpy_integers_serve_as_actions_and_history_stays_plain(name):
    state = first_decision(name)
    state.apply(np.uint8(state.legal_actions()[0]))
    state.history.clear()
    assert {type(number) for number in state.history} == {int}


@every_game
@pytest.mark.parametrize("duplicate", [gg.State.clone, copy.copy, copy.deepcopy])
def test_a_clone_is_independent(name, duplicate):
    state = first_decision(name)
    twin, before = duplicate(state), (state.position(), state.history)
    assert (twin.position(), twin.history) == before
    twin.apply(twin.legal_actions()[0])
    assert (state.position(), state.history) == before


def test_a_deep_copy_keeps_what_a_user_has_put_on_a_state():
    state = gg.load("casper").new_state()
    state.notes = [state]
    twin = copy.deepcopy(state)
    assert twin.notes[0] is twin is not state
