"""The games in OpenSpiel. Whole games and its algorithms are in tests/ecosystem."""

import copy
import pickle
import random
import sys
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, rl_environment

import ghostgames_env as gg
from ghostgames_env.openspiel import load
from helpers import every_game, every_option_set, played, random_number, run_python, walk
from openspiel_helpers import state_after

PERFECT = pyspiel.GameType.Information.PERFECT_INFORMATION
GHOST = 4


def spin(outer, inner):
    return 6 * (outer - 1) + inner - 1


def short(options, turns):
    return options | {"max_turns": min(turns, options.get("max_turns", turns))}


@every_option_set
def test_conformance(name, options):
    game = load(name, **short(options, 12))
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


@every_option_set
def test_it_is_the_same_game_under_every_option(name, options):
    options = short(options, 25)
    game, ours = load(name, **options), gg.load(name, **options)
    state = pyspiel.load_game(str(game)).new_initial_state()
    for twin in walk(ours, random.Random(0)):
        for number in twin.history[-1:]:
            state.apply_action(number)
        seat = len(twin.history) % ours.players
        assert state.is_chance_node() == (twin.current_player == gg.CHANCE)
        assert state.chance_outcomes() == twin.chance_outcomes()
        if twin.current_player >= 0:
            assert state.legal_actions(twin.current_player) == twin.legal_actions()
        assert state.observation_tensor(seat) == twin.observation(seat).tolist()
    assert state.is_terminal()
    assert state.returns() == twin.returns()
    assert state.observation_string(1) == twin.to_text(1)


@pytest.mark.parametrize(
    ("text", "perfect", "lowest", "outcomes", "decisions", "chance_nodes"),
    [
        ("spooky_stairs_v0", True, -1 / 3, 24, 1000, 1002),
        ("spooky_stairs_v0(players=3,play_on=True,first_player=0)", True, -1, 24, 1000, 1001),
        ("spooky_stairs_v0(players=2,max_turns=9)", False, -1, 24, 9, 11),
        ("spooky_stairs_v0(secret_swaps=True)", False, -1 / 3, 24, 1000, 1002),
        ("casper_v0", True, -1 / 3, 36, 32_000, 2001),
        ("casper_v0(players=2,sight=0,first_player=1)", False, -1, 36, 16_000, 2000),
        ("casper_v0(players=3,spinner=1:4;2:3,sight=-1)", True, -1 / 2, 9, 24_000, 2001),
    ],
)
def test_facts_follow_the_options(text, perfect, lowest, outcomes, decisions, chance_nodes):
    game = pyspiel.load_game(f"ghostgames_{text}")
    assert (game.get_type().information == PERFECT) == perfect
    assert (game.min_utility(), game.max_utility(), game.utility_sum()) == (lowest, 1, 0)
    assert game.max_chance_outcomes() == outcomes
    assert game.max_game_length() == decisions
    assert game.max_history_length() == decisions + chance_nodes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("casper_v0(players=5)", "players must be a whole number from 2 to 4, not 5"),
        ("casper_v0(sight=-2)", "sight must be a whole number from 0 to 34, not -2"),
        ("casper_v0(max_turns=-1)", "max_turns must be .* not -1"),
        ("casper_v0(spinner=1:1)", "can never enter a disc"),
        ("casper_v0(spinner=1:4;2:x)", r"spinner\[1\]\[1\] must be .* not 'x'"),
        ("casper_v0(spinner=1:4;5)", r"spinner\[1\] must be a list of 2 items"),
        (
            "spooky_stairs_v0(recall=some)",
            "recall must be 'none' or 'perfect' or 'rivals_only', not 'some'",
        ),
        ("spooky_stairs_v0(recall=none;perfect)", "recall by seat must be a list of 4 items"),
    ],
)
def test_bad_values_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        pyspiel.load_game(f"ghostgames_{text}")


def test_an_illegal_action_raises_and_changes_nothing_but_has_a_name():
    state = state_after(load("casper", first_player=0), [spin(1, 4)])
    before = str(state), state.history(), state.information_state_string(0)
    with pytest.raises(ValueError, match="illegal action 15"):
        state.apply_action(15)
    assert (str(state), state.history(), state.information_state_string(0)) == before
    assert state.action_to_string(8) == "8: seat 0 moves disc 0 by 5, from start to 0"
    assert (state.action_to_string(0, 15), state.action_to_string(1, 8)) == ("15", "8")


@every_game
@pytest.mark.parametrize(
    "duplicate",
    [
        lambda state: state.clone(),
        copy.copy,
        copy.deepcopy,
        lambda state: pickle.loads(pickle.dumps(state)),
        lambda state: state.get_game().deserialize_state(state.serialize()),
    ],
    ids=["clone", "copy", "deepcopy", "pickle", "serialize"],
)
def test_a_copy_goes_on_identically_and_independently(name, duplicate):
    *_, end = walk(gg.load(name, players=3, max_turns=12), random.Random(1))
    game = load(name, players=3, max_turns=12)
    state = state_after(game, end.history[:8])
    before = str(state), state.information_state_string(0)
    twin = duplicate(state)
    for number in end.history[8:]:
        twin.apply_action(number)
    whole = state_after(game, end.history)
    assert (str(twin), twin.history()) == (str(whole), end.history)
    assert twin.information_state_string(0) == whole.information_state_string(0)
    assert (str(state), state.information_state_string(0)) == before


def test_a_pickle_opens_in_a_new_process_which_then_exits_cleanly(tmp_path):
    state = state_after(load("casper", players=2, sight=3), [0, spin(1, 4), 8])
    (tmp_path / "state").write_bytes(pickle.dumps(state))
    code = "import pickle; print(pickle.load(open('state', 'rb')).information_state_string(1))"
    printed = run_python("-c", code, cwd=tmp_path).stdout
    assert printed == state.information_state_string(1) + "\n"


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setattr("ghostgames_env.utils.extras.find_spec", lambda module: None)
    monkeypatch.delitem(sys.modules, "ghostgames_env.openspiel")
    monkeypatch.delattr(gg, "openspiel")
    with pytest.raises(ImportError, match=r"needs the \[openspiel\] extra"):
        _ = gg.openspiel


@every_game
def test_observers_and_the_rl_environment(name):
    game, ours = pyspiel.load_game(f"ghostgames_{name}_v0(players=2,max_turns=20)"), gg.load(name)
    assert list(observation.make_observation(game).dict) == list(ours.observation_layout)
    public = pyspiel.IIGObservationType(True, False, pyspiel.PrivateInfoType.NONE)
    assert observation.make_observation(game, public) is None
    with pytest.raises(ValueError, match="takes no parameters"):
        game.make_observer({"colour": 1})
    env = rl_environment.Environment(game)
    env.seed(0)
    step = env.reset()
    while not step.last():
        assert np.shape(step.observations["info_state"]) == (2, ours.observation_size)
        step = env.step(step.observations["legal_actions"][step.current_player()][:1])
    assert step.rewards == env.get_state.returns()


def seats_that_can_tell(game, one, other):
    states = state_after(game, one), state_after(game, other)
    return [
        seat
        for seat in range(game.num_players())
        if len({state.information_state_string(seat) for state in states}) == 2
    ]


@pytest.mark.parametrize("recall", ["none", "perfect"])
def test_what_each_seat_knows_in_spooky_stairs(recall):
    options = {"players": 2, "first_player": 0, "steps": 3, "recall": recall}
    game = load("spooky_stairs", secret_swaps=True, **options)
    # Line-ups 0 and 1 differ only in their neutrals, and 6 exchanges the players' figures.
    assert seats_that_can_tell(game, [0], [1]) == []
    assert str(state_after(game, [0])) != str(state_after(game, [1]))
    covers = [GHOST, 4, GHOST, 5]
    assert seats_that_can_tell(game, [0, *covers], [6, *covers]) == [0, 1]
    # Seat 0 swaps lanes 0 and 2, or feints; then seat 1 takes a ghost to the top.
    swap, feint = [0, *covers, GHOST, 9], [0, *covers, GHOST, 21]
    assert seats_that_can_tell(game, swap, feint) == [0]
    assert seats_that_can_tell(game, [*swap, 1, 3], [*feint, 1, 3]) == [0]
    assert seats_that_can_tell(game, [*swap, 1, 2], [*feint, 1, 2]) == [0, 1]
    assert seats_that_can_tell(game, swap, [*swap[:-1], 10]) == [0, 1]
    assert seats_that_can_tell(game, [*swap, 1, 3], [1, *swap[1:], 1, 3]) == []


def test_what_each_seat_knows_in_casper():
    limited, full = (load("casper", players=2, first_player=0, sight=k) for k in (2, None))
    entered = [spin(1, 4), 8, spin(1, 2)]
    for one, other, can_tell in [
        ([spin(1, 2)], [spin(1, 3)], [0]),  # forfeited
        ([spin(1, 4), 8], [spin(2, 3), 8], [0]),
        ([spin(1, 4), 8], [spin(1, 4), 9], [0, 1]),  # another disc enters
        ([*entered, spin(1, 2), 0, 4], [*entered, spin(1, 2), 8], [0]),  # two moves or one
        ([*entered, spin(3, 4), 0, 4], [*entered, spin(3, 4), 8], [0]),  # to a star
        ([*entered, spin(1, 2), 8], [*entered, spin(2, 6), 8], [0]),  # out of sight
        ([*entered, spin(1, 2), 8], [*entered, spin(3, 4), 8], [0, 1]),
        ([*entered, spin(1, 1), 8, spin(1, 3), 8], [*entered, spin(2, 6), 8], [0, 1]),  # two spins
    ]:
        assert seats_that_can_tell(limited, one, other) == can_tell
        assert seats_that_can_tell(full, one, other) == [0, 1]
    # A disc that was seen on its star and has left is not forgotten.
    onwards = [spin(1, 2), spin(1, 2), 8]
    seen, unseen = ([*entered, spin(3, n), 8, *onwards] for n in (4, 5))
    ours = gg.load("casper", players=2, first_player=0, sight=2)
    assert len({played(ours.new_state(), *h).observation(1).tobytes() for h in (seen, unseen)}) == 1
    assert seats_that_can_tell(limited, seen, unseen) == [0, 1]


def experience(game, history, seat):
    """What a seat has lived through, from observation vectors and the games' pages alone."""
    state, events = game.new_state(), []
    limited = game.options.get("sight") is not None
    for number in history:
        player, mover = state.current_player, state.position()["mover"]
        state.apply(number)
        if player == seat or (game.name == "casper" and (mover == seat or not limited)):
            events.append(number)
        if limited and player == gg.CHANCE:
            events.append(("chance", mover))
        looks = seat in (mover, state.position()["mover"]) or state.current_player == gg.TERMINAL
        if looks or not limited:
            events.append(state.observation(seat).tobytes())
    return events


def changed_in_one_step(game, history, rng):
    """Another outcome or action at one step, and then the same as far as they are legal."""
    index = rng.randrange(len(history))
    state = played(game.new_state(), *history[:index])
    state.apply(random_number(state, rng))
    for number in history[index + 1 :]:
        if number not in (state.legal_actions() or dict(state.chance_outcomes())):
            break
        state.apply(number)
    return state.history


@pytest.mark.parametrize(
    ("name", "options", "hides"),
    [
        ("spooky_stairs", {"players": 2, "secret_swaps": True, "recall": "perfect"}, True),
        ("spooky_stairs", {"players": 3, "disk_swap": True, "play_on": True, "steps": 6}, False),
        ("casper", {"players": 2}, False),
        ("casper", {"players": 3, "sight": 20, "spinner": [[5, 6], [1, 4], [2, 3], [6, 6]]}, True),
    ],
)
def test_strings_are_equal_exactly_when_a_seat_cannot_tell_histories_apart(name, options, hides):
    options = options | {"max_turns": 10}
    game, ours, rng = load(name, **options), gg.load(name, **options), random.Random(0)
    verdicts = Counter()
    for _ in range(60):
        *_, end = walk(ours, rng)
        other = changed_in_one_step(ours, end.history, rng)
        one, seat = end.history[: len(other)], rng.randrange(ours.players)
        if one == other:
            continue
        texts = [state_after(game, h).information_state_string(seat) for h in (one, other)]
        alike = experience(ours, one, seat) == experience(ours, other, seat)
        assert (texts[0] == texts[1]) == alike
        assert state_after(game, end.history).information_state_string(seat).startswith(texts[0])
        verdicts[alike] += 1
    assert verdicts[False] > 10
    assert (verdicts[True] > 0) == hides
    assert (game.get_type().information != PERFECT) == hides
