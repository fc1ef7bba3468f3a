"""What must hold at every step of every game, under any options."""

import json
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import ghostgames_env as gg
from helpers import OPTION_SETS, played, walk

pytestmark = pytest.mark.boundscheck


@st.composite
def games(draw):
    players = draw(st.integers(2, 4))
    recall = st.sampled_from(["none", "perfect"])
    number = st.integers(1, 6)
    own_options = {
        "spooky_stairs": {
            "steps": st.integers(3, 100),
            "disk_swap": st.booleans(),
            "play_on": st.booleans(),
            "secret_swaps": st.booleans(),
            "recall": recall | st.lists(recall, min_size=players, max_size=players),
        },
        "casper": {
            "strict_finish": st.booleans(),
            "sight": st.none() | st.integers(0, 34),
            "spinner": st.none()
            | st.lists(st.tuples(number, number), max_size=5).map(lambda pairs: [*pairs, (5, 2)]),
        },
    }
    name = draw(st.sampled_from(sorted(own_options)))
    shared = {
        "first_player": st.none() | st.integers(0, players - 1),
        "max_turns": st.integers(1, 40) | st.just(300),
    }
    return gg.load(name, players=players, **draw(st.fixed_dictionaries(own_options[name] | shared)))


def views(state):
    return np.stack([state.observation(seat) for seat in range(state.game.players)])


def check_turn(state):
    player, outcomes, actions = state.current_player, state.chance_outcomes(), state.legal_actions()
    assert gg.TERMINAL <= player < state.game.players
    assert bool(outcomes) == (player == gg.CHANCE)
    assert bool(actions) == (player >= 0)
    assert outcomes == sorted(outcomes)
    assert actions == sorted(set(actions))
    assert not outcomes or sum(chance for _, chance in outcomes) == pytest.approx(1)
    assert sum(state.returns()) == pytest.approx(0, abs=1e-12)
    assert any(state.returns()) == (player == gg.TERMINAL and not state.truncated)
    if state.truncated:
        assert state.position()["turns"] == state.game.options["max_turns"]


def check_views(state):
    seen = views(state)
    assert (seen.dtype, seen.shape[1]) == (np.float32, state.game.observation_size)
    assert seen.min() >= 0
    assert seen.max() <= 1


def check_position_round_trip(state):
    position = state.position()
    twin = state.game.state_from(json.loads(json.dumps(position)))
    assert twin.position() == position
    assert np.array_equal(views(twin), views(state))
    for ask in ("legal_actions", "chance_outcomes", "returns"):
        assert getattr(twin, ask)() == getattr(state, ask)()
    assert (twin.current_player, twin.truncated) == (state.current_player, state.truncated)
    return twin


def check_pieces(game, before, after):
    if game.name == "spooky_stairs":
        assert all(b <= a for b, a in zip(before["steps"], after["steps"], strict=True))
        assert sum(after["steps"]) - sum(before["steps"]) <= 4
        assert all(b <= a for b, a in zip(before["covered"], after["covered"], strict=True))
        return
    for seat, (old, new) in enumerate(zip(before["discs"], after["discs"], strict=True)):
        changes = [(b, a) for b, a in zip(old, new, strict=True) if a != b]
        assert all(a == -1 or (seat == before["mover"] and a > b) for b, a in changes)
        assert all(b != 71 for b, _ in changes)
        assert max(Counter(p for p in new if p not in (-1, 71)).values(), default=0) <= 2


def with_every_option_set(test):
    for name, options in OPTION_SETS:
        test = example(gg.load(name, **options), 0)(test)
    return test


@pytest.mark.slow
@settings(max_examples=70)
@with_every_option_set
@given(games(), st.integers(0, 2**32))
def test_every_step_of_a_random_game(game, seed):
    twin = None
    for state in walk(game, random.Random(seed)):
        check_turn(state)
        check_views(state)
        if twin:
            before = twin.position()
            assert twin.describe(state.history[-1])
            assert played(twin, state.history[-1]).position() == state.position()
            check_pieces(game, before, state.position())
        twin = check_position_round_trip(state)
    assert played(game.new_state(), *state.history).position() == state.position()
    assert "Game over" in str(state)


@pytest.mark.parametrize("name", ["spooky_stairs", "casper"])
def test_layouts_cover_their_vectors_without_gaps(name):
    game = gg.load(name)
    for layout, size in (
        (game.observation_layout, game.observation_size),
        (game.truth_layout, game.truth_size),
    ):
        assert [index for part in layout.values() for index in range(size)[part]] == [*range(size)]
