"""A game from outside the library works through every interface, and beside its next version."""

import json
import os
import pickle
import runpy
from dataclasses import replace

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test

import ghostgames_env as gg
from ghostgames_env import engine
from ghostgames_env.simulation import ruleset as registry
from ghostgames_experiments import match, replay, tournament, train
from helpers import ROOT, command, played, run_python

SUPPORT = ROOT / "tests/support"


@pytest.fixture(autouse=True, scope="module")
def toy():
    """Registered for these tests only, since others go through all the games."""
    before = set(registry.RULESETS)
    yield runpy.run_path(str(SUPPORT / "toy_game.py"), run_name="toy_game")
    for game_id in registry.RULESETS.keys() - before:
        del registry.RULESETS[game_id], registry.HOME_MODULES[game_id]


def echo(observation, mask):
    return observation[:, :36].argmax(axis=1)


def test_a_state_has_all_36_actions():
    state = played(gg.load("echo", players=2).new_state(), 1, 35)
    assert state.legal_actions() == list(range(36))
    assert state.describe(35) == "seat 1 says 35"
    played(state, 35, 0, 1, 33, 33)
    assert (state.returns(), str(state)) == (
        [-1, 1],
        "Game over: returns -1.00, +1.00; hits: [0, 2]",
    )
    assert pickle.loads(pickle.dumps(state.record())).returns == [-1, 1]


@pytest.mark.boundscheck
def test_a_batch_offers_draws_and_takes_all_36_actions():
    batch = gg.load("echo", players=2).batch(7200)
    step = batch.reset()
    assert step.action_mask.all()
    assert np.bincount(batch.random_actions(), minlength=36) == pytest.approx(200, abs=60)
    for _ in range(3):
        step = batch.step(echo(step.observation, step.action_mask))
    assert step.terminated.all()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_pettingzoos_test():
    api_test(pettingzoo.make("aec", "ghostgames/echo-v0", players=3), num_cycles=200)


def test_it_plays_matches_and_tournaments_and_replays_in_words(tmp_path):
    result = match("echo", [echo, "random"], games=200, record=[0], out=tmp_path / "match")
    assert result["agents"][0]["win_rate"] > 0.98
    assert tournament("echo", ["random", echo], games=100)["standings"][0]["name"] == "echo"
    words = replay(tmp_path / "match/game-0.json")
    assert "the die shows" in words
    assert words.endswith("(echo) wins.")


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["ppo", None])
def test_it_trains(algorithm, tmp_path):
    linear = {"tables": 128, "batch_size": 512, "hidden": [], "optimizer": "adam"}
    keys = {"algorithm": "ppo", "steps": 60_000, "settings": linear | {"learning_rate": 0.1}}
    game = gg.load("echo", players=2)
    train(game, tmp_path, evaluations=1, **keys if algorithm else {"steps": 300_000})
    assert match(game, [tmp_path, "random"], games=400)["agents"][0]["win_rate"] > 0.9


@pytest.mark.slow
def test_an_algorithm_from_outside_learns_resumes_and_reaches_the_workers(tmp_path):
    def ghostgames(line):
        words = "-m", "ghostgames_experiments", "--import", "toy_game", "--import", "my_algorithm"
        return run_python(*words, *line.split(), cwd=SUPPORT).stdout

    flags = "--algorithm reinforce -s discount=0 -s optimizer=adam -s learning_rate=0.3"
    flags += " -s tables=128 -s batch_size=256 -o players=2 --evaluations 1"
    ghostgames(f"train echo --out {tmp_path} {flags} --steps 200000 --seeds 1,2 --jobs 2")
    ghostgames(f"train --out {tmp_path} --resume --steps 250000")
    assert "discount" in ghostgames("list")
    game = gg.load("echo", players=2)
    assert match(game, [tmp_path, "random"], games=400)["agents"][0]["win_rate"] > 0.7


@pytest.mark.slow
def test_the_command_and_its_workers_import_it(tmp_path):
    line = "--import toy_game tournament echo random user_agents:highest --games 20 --json --jobs 2"
    arguments = "-m", "ghostgames_experiments", *line.split(), "--out", tmp_path
    result = json.loads(run_python(*arguments, cwd=SUPPORT).stdout)
    assert (result["game"], result["failures"]) == ("echo-v0", [])


def test_what_it_lacks_is_refused_by_name(tmp_path):
    game = gg.load("echo", players=2)
    batch, state = game.batch(1), game.new_state()
    batch.reset()
    for call, message in (
        (state.to_svg, "echo-v0 has no picture"),
        (lambda: replay(state.record(), tmp_path / "game.html"), "echo-v0 has no picture"),
        (state.position, "echo-v0 has no positions"),
        (batch.truth, "echo-v0 gives no vector of the truth"),
        (lambda: match(game, ["random"] * 2, luck=True), "luck is measured in Casper and in two"),
    ):
        with pytest.raises(ValueError, match=message):
            call()
    assert "has no picture" in command("play echo --against random --no-browser", code=1).output


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actions": 65}, "actions of echo-v7 must be a whole number from 1 to 64, not 65"),
        ({"options": [engine.PLAYERS, engine.FIRST_PLAYER]}, "needs the option 'max_turns'"),
        ({"is_solo": True}, "cannot have the option 'players'"),
        ({"observe": lambda state, seat, out: None}, "must be decorated with @compiled"),
        ({"name": "casper", "version": 0}, "casper-v0 is taken"),
    ],
)
def test_a_game_that_would_play_wrongly_is_refused_when_it_is_registered(toy, changes, message):
    with pytest.raises(ValueError, match=message):
        engine.register_game(replace(toy["RULESET"], **{"version": 7} | changes))


def test_the_last_of_64_actions_is_drawn_and_played(toy):
    @engine.compiled
    def apply_chance(state, outcome):
        state.turns += 1
        engine.await_action(state, engine.bit(63) | engine.bit(31))

    engine.register_game(replace(toy["RULESET"], version=64, actions=64, apply_chance=apply_chance))
    game = gg.load("echo-v64", first_player=0)
    assert played(game.new_state(), 0).legal_actions() == [31, 63]
    batch = game.batch(100)
    assert batch.reset().action_mask[0].nonzero()[0].tolist() == [31, 63]
    assert set(batch.random_actions()) == {31, 63}
    assert (batch.step(batch.random_actions()).seat == 1).all()


VERSIONS = """
import dataclasses, sys
import ghostgames_env as gg, toy_game
from ghostgames_env import engine

@engine.compiled
def at_once(state, action):
    engine.end_with_winner(state, state.mover)

engine.register_game(dataclasses.replace(toy_game.RULESET, version=1, apply_action=at_once))
for name in sys.argv[1:]:
    print(gg.load(name).playouts(50).decisions.sum())
"""


@pytest.mark.slow
def test_two_versions_with_one_state_type_keep_their_rules_wherever_each_was_compiled(tmp_path):
    def decisions(*names):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return run_python("-c", VERSIONS, *names, cwd=SUPPORT, env=env).stdout.split()

    (old,), (new,) = decisions("echo-v0"), decisions("echo-v1")
    assert int(old) > int(new) == 50
    assert decisions("echo", "echo-v1") == [old, new]


def test_a_v1_of_a_shipped_game_leaves_its_v0_alone(monkeypatch):
    from ghostgames_env.games.spooky_stairs import RULESET

    # Gymnasium would warn every later test that v0 is out of date.
    monkeypatch.setattr("gymnasium.register", lambda *_, **__: None)

    @engine.compiled
    def at_once(state, action):
        engine.end_with_winner(state, state.mover)

    engine.register_game(replace(RULESET, version=1, apply_action=at_once))
    names = "spooky_stairs-v1", "spooky_stairs"
    new, old = (played(gg.load(name, first_player=0).new_state(), 0, 0, 0) for name in names)
    assert (new.returns()[0], old.current_player) == (1, gg.CHANCE)
