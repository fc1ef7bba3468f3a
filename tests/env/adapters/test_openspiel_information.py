"""Information-state tensors, and states resampled from what a seat knows."""

import random
from collections import Counter, defaultdict

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, rl_environment

import ghostgames_env as gg
from ghostgames_env.openspiel import load
from helpers import walk
from openspiel_helpers import STAIRS, every_staircase, state_after

GHOST = 4


def every_state(state):
    yield state
    for number in state.legal_actions():
        yield from every_state(state.child(number))


def random_states(options, games):
    game, rng = load("spooky_stairs", **options), random.Random(0)
    for _ in range(games):
        for state in walk(gg.load("spooky_stairs", **options), rng):
            yield state_after(game, state.history)


def assert_tensors_match_strings(views):
    pairs = {
        (s.information_state_string(seat), np.float32(s.information_state_tensor(seat)).tobytes())
        for s, seat in views
    }
    strings, tensors = map(set, zip(*pairs, strict=True))
    assert len(strings) == len(tensors) == len(pairs)
    return len(pairs)


@pytest.mark.slow
def test_tensors_are_equal_exactly_when_strings_are_in_a_whole_game():
    game = load("spooky_stairs", preset="tiny", steps=3, max_turns=4, first_player=None)
    views = [(state, seat) for state in every_state(game.new_initial_state()) for seat in (0, 1)]
    assert 500 < assert_tensors_match_strings(views) < len(views)


@every_staircase
def test_resampling_keeps_what_a_seat_knows_and_uses_nothing_else(options):
    rng, views, changed = random.Random(1), [], 0
    for state in random_states(options, games=3):
        seat = rng.randrange(options["players"])
        twin = state.resample_from_infostate(seat, rng.random)
        assert twin.information_state_string(seat) == state.information_state_string(seat)
        assert twin.current_player() == state.current_player()
        assert (twin.legal_actions(), twin.returns()) == (state.legal_actions(), state.returns())
        for sampler in (lambda: 0.0, lambda: 0.6, lambda: 1.0):
            one, other = (s.resample_from_infostate(seat, sampler) for s in (state, twin))
            assert one.history() == other.history()
        changed += twin.history() != state.history()
        views += [(state, seat), (twin, seat), (twin, 0), (state, 0)]
    assert_tensors_match_strings(views)
    assert (changed > 0) == ("secret_swaps" in options)


def test_every_history_that_fits_is_drawn_equally_often():
    game = load("spooky_stairs", players=2, steps=3, secret_swaps=True, first_player=0)
    states = defaultdict(list)
    # Seat 0 handles lane 2 three times. Seat 1 swaps twice, then takes it to the top.
    for line_up in (0, 1):
        for feints in np.ndindex(2, 2, 2):
            first, second, third = (np.array([9, 11, 9]) + 12 * np.array(feints)).tolist()
            actions = 4, 5, first, 10, second, 10, third
            history = [line_up, *(n for action in actions for n in (GHOST, action)), 1, 2]
            state = state_after(game, history)
            states[state.information_state_string(1)].append(state)
    assert sorted(map(len, states.values())) == [4, 6, 6]
    rng = random.Random(0)
    for alike in states.values():
        drawn = Counter(
            tuple(alike[0].resample_from_infostate(1, rng.random).history())
            for _ in range(150 * len(alike))
        )
        assert drawn.keys() == {tuple(state.history()) for state in alike}
        assert 110 < min(drawn.values()) <= max(drawn.values()) < 190


def test_the_tensor_is_sized_by_max_turns_and_starts_with_the_observation():
    game = load("spooky_stairs", **STAIRS[0])
    state = state_after(game, [0, 0, GHOST, 4])
    assert game.information_state_tensor_size() == 185 + 37 * STAIRS[0]["max_turns"]
    assert state.information_state_tensor(1)[:157] == state.observation_tensor(1)
    view = observation.make_observation(game, observation.INFO_STATE_OBS_TYPE)
    view.set_from(state, 1)
    assert np.argwhere(view.dict["actions"]).tolist() == [[0, 4]]
    with pytest.raises(ValueError, match="seat must be"):
        view.set_from(state, 2)


def test_the_rl_environment_gives_the_tensor_where_the_type_announces_it():
    name, size = "ghostgames_spooky_stairs_v0", 185 + 37 * 1000
    for game, expected in [
        (load("spooky_stairs"), size),
        (pyspiel.load_game(name, {"provides_information_state_tensor": True}), size),
        (pyspiel.load_game(name), 157),
    ]:
        step = rl_environment.Environment(game).reset()
        assert np.shape(step.observations["info_state"]) == (4, expected)
        assert len(game.new_initial_state().information_state_tensor(0)) == size


def test_casper_has_no_tensor_and_resamples_only_what_hides_nothing():
    game = load("casper", players=2, first_player=0)
    state = state_after(game, [3, 8])
    assert not game.get_type().provides_information_state_tensor
    for ask in (lambda: state.information_state_tensor(0), game.information_state_tensor_size):
        with pytest.raises(ValueError, match=r"casper-v0 .* no information-state tensor"):
            ask()
    sampler = pyspiel.UniformProbabilitySampler(0.0, 1.0)
    assert str(state.resample_from_infostate(1, sampler)) == str(state)
    with pytest.raises(ValueError, match="cannot be resampled"):
        load("casper", sight=6).new_initial_state().resample_from_infostate(1, sampler)


@pytest.mark.parametrize("preset", ["tiny", "medium", "large"])
def test_the_small_games_conform(preset):
    game = load("spooky_stairs", preset=preset)
    assert str(pyspiel.load_game(str(game))) == str(game)
    assert game.get_parameters()["cover_first"]
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)


@every_staircase
def test_conformance_with_every_option(options):
    pyspiel.random_sim_test(load("spooky_stairs", **options), 2, serialize=True, verbose=False)
